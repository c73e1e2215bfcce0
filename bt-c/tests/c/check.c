// Runs the tests whose names contain the argument, or else all. They write into the working
// directory.

#include "check.h"

#include <stdarg.h>

static struct {
    const char *name;
    void (*run)(void);
} tests[128];
static size_t test_count;
static const char *current;
static char notes[4096];

struct Game game;

void add_test(const char *name, void (*test)(void)) {
    CHECK(test_count < COUNT(tests));
    tests[test_count].name = name;
    tests[test_count++].run = test;
}

void check(const char *file, int line, bool holds, const char *condition) {
    if (!holds) {
        fprintf(stderr, "%s:%d: %s: expected %s\nnotes: %s\nlast error: %s\n", file, line, current,
                condition, notes, bt_last_error());
        _Exit(EXIT_FAILURE);
    }
}

void check_result(const char *file, int line, bt_result result, bt_result code, const char *words) {
    char expected[64];
    snprintf(expected, sizeof expected, "the result %d, not %d", code, result);
    check(file, line, result == code, expected);
    check(file, line, !words || strstr(bt_last_error(), words), words);
}

void check_notes(const char *file, int line, const char *expected, bool is_whole) {
    const bool holds = is_whole ? strcmp(notes, expected) == 0 : strstr(notes, expected) != NULL;
    check(file, line, holds, expected);
    notes[0] = '\0';
}

void note(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const size_t length = strlen(notes);
    snprintf(notes + length, sizeof notes - length, "%s%s", length ? "; " : "", text);
}

void note_message(void *user, const bt_message *message) {
    (void)user;
    static const char *const kinds[] = {"diagnostic", "fault", "log", "change"};
    note("%s: %s", kinds[message->kind], message->summary);
}

void start_game(void) {
    const bt_library_options library = {.size = sizeof library, .on_message = note_message};
    const bt_manager_options manager = {
        .size = sizeof manager, .world = &game, .on_message = note_message};
    OK(bt_library_new(&library, &game.library));
    OK(bt_manager_new(game.library, &manager, &game.manager));
}

void end_game(void) {
    OK(bt_free(game.library));
    OK(bt_free(game.tree));
    OK(bt_free(game.manager));
    game = (struct Game){0};
}

void add_node(const bt_node_type *node_type) { OK(bt_library_register(game.library, node_type)); }

bt_result load(const char *json) {
    OK(bt_free(game.tree));
    OK(bt_library_add(game.library, "main", json, strlen(json)));
    return bt_library_load(game.library, "main", &game.tree);
}

void play(const char *json) {
    const bt_agent_options options = {.size = sizeof options, .entity = 7};
    OK(load(json));
    OK(bt_agent_new(game.manager, game.tree, &options, &game.agent));
}

bt_agent_info info_of(bt_agent agent) {
    bt_agent_info info = {.size = sizeof info};
    OK(bt_agent_get_info(agent, &info));
    return info;
}

bt_status frame(void) {
    OK(bt_manager_tick(game.manager, 1));
    return info_of(game.agent).status;
}

bt_result set(const char *name, const bt_value *value) {
    bt_variable variable;
    OK(bt_tree_variable(game.tree, name, &variable));
    const bt_result result = bt_agent_set(game.agent, variable, value);
    OK(bt_free(variable));
    return result;
}

bt_value get(const char *name) {
    bt_variable variable;
    bt_value value;
    OK(bt_tree_variable(game.tree, name, &variable));
    const bt_result result = bt_agent_get(game.agent, variable, &value);
    RETURNS(result, value.type == BT_UNSET ? BT_NO_VALUE : BT_OK);
    OK(bt_free(variable));
    return value;
}

void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

char *read_file(const char *path) {
    enum { MAX_SIZE = 1 << 16 };
    FILE *file = fopen(path, "rb");
    char *text = calloc(MAX_SIZE + 1, 1);
    CHECK(file && text && fread(text, 1, MAX_SIZE, file) < MAX_SIZE && fclose(file) == 0);
    return text;
}

int main(int argc, char **argv) {
    int passed = 0;
    for (size_t index = 0; index < test_count; index++) {
        current = tests[index].name;
        if (argc < 2 || strstr(current, argv[1])) {
            start_game();
            tests[index].run();
            NOTES("");
            end_game();
            notes[0] = '\0';
            passed++;
        }
    }
    printf("%d C tests passed\n", passed);
    return passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
