// Loading from the disk, from memory and through callbacks; diagnostics; hot reload.

#include "check.h"

#include <sys/stat.h>
#include <time.h>

#define SAY(words) "{\"root\": {\"type\": \"Log\", \"config\": {\"message\": \"" words "\"}}}"

static const char *const project[][2] = {
    {"ai/bt.project.json", JSON({"version": 1, "globals": "globals.json"})},
     {"ai/globals.json", JSON({"greeting": "hello"})},
      {"ai/guard.bt.json",
       JSON({"root": {"type": "SubTree", "config": {"treeAssetId": "parts/greet"}}})},
       // As Notepad saves it.
       {"ai/parts/greet.bt.json", "\xEF\xBB\xBF{\r\n\"root\": {\"type\": \"Log\", \"bindings\": "
                                  "{\"message\": \"greeting\"}}}\r\n"},
};

static void write_project(void) {
    mkdir("ai", 0777);
    mkdir("ai/parts", 0777);
    for (size_t index = 0; index < COUNT(project); index++) {
        write_file(project[index][0], project[index][1]);
    }
}

static void run_guard(void) {
    OK(bt_agent_new(game.manager, game.tree, NULL, &game.agent));
    CHECK(frame() == BT_SUCCESS);
    NOTES("log: hello");
}

TEST(a_file_is_loaded_with_its_subtrees_and_its_project) {
    write_project();
    OK(bt_library_load(game.library, "ai/guard.bt.json", &game.tree));
    run_guard();
}

TEST(a_folder_is_loaded_and_its_trees_are_found_by_name) {
    write_project();
    write_file("ai/parts/guard.bt.json", SAY("another"));
    write_file("ai/orc.bt.json", JSON({"name": "chief", "root": {"type": "Idle"}}));
    OK(bt_library_load_folder(game.library, "ai"));
    for (int by_path = 0; by_path < 2; by_path++) {
        bt_tree orc;
        OK(bt_library_find(game.library, by_path ? "ai/orc.bt.json" : "chief", &orc));
        bt_free(orc);
    }
    FAILS(bt_library_find(game.library, "uard", &game.tree), BT_ERROR_NOT_FOUND, "guard");
    FAILS(bt_library_find(game.library, "guard", &game.tree), BT_ERROR_ARGUMENT, "parts/guard");
    OK(bt_library_find(game.library, "ai/guard", &game.tree));
    run_guard();
}

TEST(what_is_missing_is_named) {
    FAILS(bt_library_load(game.library, "nowhere.bt.json", &game.tree), BT_ERROR_LOAD, "nowhere");
    FAILS(bt_library_load_folder(game.library, "nowhere"), BT_ERROR_LOAD, "nowhere");
    NOTES_HAVE("diagnostic: ");
}

// The project is served below "pak/", which is not on the disk.
static bt_result read_packed(void *user, const char *path, bt_sink sink) {
    for (size_t index = 0; index < COUNT(project); index++) {
        const char *text = project[index][1];
        if (strncmp(path, "pak/", 4) == 0 && strcmp(path + 4, project[index][0]) == 0) {
            if (*(bool *)user && strstr(path, "greet")) {
                return bt_error("the archive is damaged");
            }
            bt_write(sink, text, 1);
            return bt_write(sink, text + 1, strlen(text + 1));
        }
    }
    return BT_ERROR_NOT_FOUND;
}

static bt_result list_packed(void *user, const char *folder, bt_sink sink) {
    (void)user, (void)folder;
    for (size_t index = 0; index < COUNT(project); index++) {
        char path[64];
        bt_write(sink, path, (size_t)snprintf(path, sizeof path, "pak/%s", project[index][0]));
    }
    return BT_OK;
}

static void note_release(void *user) {
    (void)user;
    note("release");
}

static void use_library(const bt_library_options *options) {
    const bt_manager_options manager = {.size = sizeof manager, .on_message = note_message};
    end_game();
    OK(bt_library_new(options, &game.library));
    OK(bt_manager_new(game.library, &manager, &game.manager));
}

TEST(files_come_from_the_games_callbacks) {
    bool is_damaged = true;
    use_library(&(bt_library_options){.size = sizeof(bt_library_options),
                                      .user = &is_damaged,
                                      .release = note_release,
                                      .read_file = read_packed,
                                      .list_files = list_packed});
    FAILS(bt_library_load_folder(game.library, "pak/ai"), BT_ERROR_LOAD, "the archive is damaged");
    is_damaged = false;
    OK(bt_library_load_folder(game.library, "pak/ai"));
    OK(bt_library_find(game.library, "guard", &game.tree));
    run_guard();
    end_game();
    NOTES("release");
}

TEST(trees_in_memory_find_each_other) {
    OK(bt_library_add(game.library, "parts/greet", SAY("hello"), strlen(SAY("hello"))));
    OK(load(project[2][1]));
    run_guard();
}

static void note_details(void *user, const bt_message *message) {
    (void)user;
    CHECK(message->size == sizeof *message && strstr(message->text, message->summary));
    note("%d %s %s:%u:%u %s [%s]", message->level, message->code, message->file, message->line,
         message->column, message->node, message->help);
}

TEST(diagnostics_come_as_data_and_as_text) {
    use_library(
        &(bt_library_options){.size = sizeof(bt_library_options), .on_message = note_details});
    FAILS(load("{\"root\": {\"type\": \"Sequence\", \"children\": [\n"
               "  {\"type\": \"Wiat\"},\n"
               "  {\"type\": \"Wait\", \"config\": {\"duration\": \"é\"}}]}}"),
          BT_ERROR_LOAD, "main:2:12");
    CHECK(game.tree == 0 && strstr(bt_last_error(), "main:3:43"));
    NOTES("2 unknown-node main:2:12 Sequence > Wiat [did you mean `Wait`?]; "
          "2 wrong-type main:3:43 Sequence > Wait [write a number here]");
}

TEST(a_file_that_is_not_text_is_a_diagnostic) {
    RETURNS(bt_library_add(game.library, "main", "{\"root\": \"\xFF\"}", 13), BT_ERROR_LOAD);
    NOTES_HAVE("UTF-8");
}

#define ROOT(type) "{\"blackboard\": {\"hp\": 9}, \"root\": {\"type\": \"" type "\"}}"

TEST(a_reload_reaches_running_agents_and_handles_and_keeps_a_broken_tree_as_it_was) {
    bt_variable hp;
    bt_value value;
    bt_agent later;
    write_file("guard.bt.json", ROOT("Idle"));
    OK(bt_library_load(game.library, "guard.bt.json", &game.tree));
    OK(bt_tree_variable(game.tree, "hp", &hp));
    OK(bt_agent_new(game.manager, game.tree, NULL, &game.agent));
    OK(bt_agent_set(game.agent, hp, NUMBER(4)));
    CHECK(frame() == BT_RUNNING);
    RETURNS(bt_library_reload(game.library), BT_NO_VALUE);

    write_file("guard.bt.json", "{\"root\": ");
    FAILS(bt_library_reload(game.library), BT_ERROR_LOAD, "guard.bt.json");
    NOTES_HAVE("diagnostic: ");
    CHECK(frame() == BT_RUNNING);

    write_file("guard.bt.json", ROOT("Succeed"));
    OK(bt_library_reload(game.library));
    NOTES_HAVE("Idle");
    OK(bt_agent_new(game.manager, game.tree, NULL, &later));
    CHECK(frame() == BT_SUCCESS && info_of(later).status == BT_SUCCESS);
    OK(bt_agent_get(game.agent, hp, &value));
    CHECK(value.as.number == 4);
    OK(bt_free(hp));
}

TEST(editor_feature_reloads_a_watched_folder) {
    mkdir("watched", 0777);
    write_file("watched/say.bt.json", SAY("before"));
    OK(bt_library_load(game.library, "watched/say.bt.json", &game.tree));
    OK(bt_agent_new(game.manager, game.tree, NULL, &game.agent));
    FAILS(bt_library_watch(game.library, "nowhere"), BT_ERROR_SYSTEM, "");
    OK(bt_library_watch(game.library, "watched"));
    write_file("watched/say.bt.json", SAY("after"));
    for (int tries = 0; bt_library_reload(game.library) != BT_OK; tries++) {
        CHECK(tries < 6000);
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    }
    frame();
    NOTES("log: after");
}

TEST(editor_feature_serves_on_loopback) {
    bt_editor editor;
    bt_text url;
    int32_t is_at_breakpoint = 1;
    write_project();
    FAILS(bt_editor_start(game.library, "ai", 70000, &editor), BT_ERROR_ARGUMENT, "port");
    FAILS(bt_editor_start(game.library, "nowhere", 0, &editor), BT_ERROR_SYSTEM, "nowhere");
    OK(bt_editor_start(game.library, "ai", 0, &editor));
    OK(bt_editor_url(editor, &url));
    OK(bt_editor_sync(editor, &is_at_breakpoint));
    CHECK(strstr(url.data, "http://127.0.0.1:") == url.data && !is_at_breakpoint);
    OK(bt_free(editor));
}

TEST(the_version_is_the_workspaces) { CHECK(strcmp(bt_version(), VERSION) == 0); }
