// Saves, checkpoints and hashes, with plain state and with objects as state.

#include "check.h"

typedef struct Trail {
    char *steps;
} Trail;

static int live_trails;
static bool can_save;

static bt_result new_trail(const char *steps, size_t length, void **state) {
    Trail *trail = malloc(sizeof *trail);
    trail->steps = strndup(steps, length);
    *state = trail;
    live_trails++;
    return BT_OK;
}

static bt_result create_trail(void *user, void **state) {
    (void)user;
    return new_trail("", 0, state);
}

static void drop_trail(void *user, void *state) {
    (void)user;
    free(((Trail *)state)->steps);
    free(state);
    live_trails--;
}

static bt_result save_trail(void *user, const void *state, bt_sink sink) {
    (void)user;
    const char *steps = ((const Trail *)state)->steps;
    return can_save ? bt_write(sink, steps, strlen(steps)) : bt_error("the trail is lost");
}

static bt_result load_trail(void *user, const void *data, size_t size, uint32_t version,
                            void **state) {
    (void)user;
    return version == 1 ? new_trail(data, size, state) : bt_error("the trail is too new");
}

static bt_result copy_trail(void *user, const void *state, void **copy) {
    (void)user;
    note("copy");
    return new_trail(((const Trail *)state)->steps, SIZE_MAX, copy);
}

static bt_status walk(bt_context context, const bt_call *call) {
    (void)context;
    Trail *trail = call->state;
    char steps[64];
    snprintf(steps, sizeof steps, "%s%g", trail->steps, call->time);
    free(trail->steps);
    trail->steps = strdup(steps);
    note("walk %s", steps);
    return BT_RUNNING;
}

static bt_status count(bt_context context, const bt_call *call) {
    (void)context;
    note("count %u", ++*(uint32_t *)call->state);
    return BT_RUNNING;
}

static bt_node_type walk_type(void) {
    can_save = true;
    return *NODE(.meta = JSON({"name": "Walk", "kind": "action"}), .tick = walk, .state_version = 1,
                              .create_state = create_trail, .drop_state = drop_trail,
                              .save_state = save_trail, .load_state = load_trail);
}

static bt_node_type count_type(void) {
    return *NODE(.meta = JSON({"name": "Count", "kind": "action"}), .tick = count,
                              .state_size = sizeof(uint32_t));
}

static void play_both(bt_node_type walk_node, bt_node_type count_node) {
    const char *globals = JSON({"day": 1});
    OK(bt_library_declare_globals(game.library, globals, strlen(globals)));
    add_node(&walk_node);
    add_node(&count_node);
    play(JSON({"blackboard": [{"name": "target", "type": "entity"}],
               "root": {"type": "Parallel", "children": [{"type": "Walk"}, {"type": "Count"}]}}));
}

static void play_two_frames(bt_node_type walk_node) {
    play_both(walk_node, count_type());
    OK(set("target", ENTITY(3)));
    OK(bt_library_set_global(game.library, "day", NUMBER(2)));
    frame();
    frame();
    NOTES("walk 1; count 1; walk 12; count 2");
}

// Saves the game and ends it. The caller frees the result.
static char *save_and_quit(void) {
    bt_text save;
    OK(bt_manager_save(game.manager, &save));
    end_game();
    CHECK(live_trails == 0);
    start_game();
    return strdup(save.data);
}

static void restore(char *save) {
    OK(bt_manager_restore(game.manager, save, strlen(save), NULL));
    free(save);
}

static void resume_from(const char *path) {
    play_both(walk_type(), count_type());
    restore(read_file(path));
    frame();
    NOTES("walk 123; count 3");
    bt_value day;
    OK(bt_library_get_global(game.library, "day", &day));
    CHECK(get("target").as.entity == 3 && day.as.number == 2);
}

// The script also runs these two alone, each in a process of its own.
TEST(process_one_saves) {
    play_two_frames(walk_type());
    char *save = save_and_quit();
    write_file("game.save", save);
    free(save);
}

TEST(process_two_resumes) { resume_from("game.save"); }

TEST(a_save_with_version_1_of_a_nodes_state_opens) { resume_from(FIXTURES "/version-1.save.json"); }

TEST(a_node_whose_state_has_another_version_or_size_starts_again) {
    for (int change = 0; change < 2; change++) {
        bt_node_type newer_walk = walk_type();
        bt_node_type newer_count = count_type();
        newer_walk.state_version = 2;
        newer_count.state_version += change;
        newer_count.state_size += 4 * !change;
        play_two_frames(newer_walk);
        char *save = save_and_quit();
        play_both(newer_walk, newer_count);
        restore(save);
        NOTES_HAVE(change ? "now has 4 bytes and version 1" : "now has 8 bytes and version 0");
        frame();
        NOTES("walk 3; count 1");
        free(save_and_quit());
    }
}

TEST(load_state_is_given_the_version_that_was_saved) {
    bt_node_type newer = walk_type();
    newer.state_version = 2;
    play_two_frames(walk_type());
    char *save = save_and_quit();
    play_both(newer, count_type());
    restore(save);
    frame();
    NOTES("walk 123; count 3");
}

TEST(a_node_whose_state_is_not_saved_starts_again) {
    for (int has_callbacks = 0; has_callbacks < 2; has_callbacks++) {
        bt_node_type unsaved = walk_type();
        if (!has_callbacks) {
            unsaved.save_state = NULL, unsaved.load_state = NULL;
        }
        play_two_frames(unsaved);
        can_save = false;
        char *save = save_and_quit();
        play_both(unsaved, count_type());
        restore(save);
        NOTES_HAVE(has_callbacks ? "change: " : "its state cannot be saved");
        frame();
        NOTES("walk 3; count 3");
        free(save_and_quit());
    }
}

TEST(a_rollback_repeats_the_same_frames_with_the_same_hash) {
    bt_checkpoint checkpoint;
    uint64_t hashes[3];
    play_two_frames(walk_type());
    OK(bt_manager_hash(game.manager, &hashes[2]));
    OK(bt_manager_checkpoint(game.manager, &checkpoint));
    for (int run = 0; run < 2; run++) {
        frame();
        NOTES("walk 123; count 3");
        OK(bt_manager_hash(game.manager, &hashes[run]));
        OK(bt_manager_roll_back(game.manager, checkpoint));
    }
    CHECK(hashes[0] == hashes[1] && hashes[0] != hashes[2]);
    OK(bt_free(checkpoint));
    CHECK(live_trails == 1);
}

TEST(a_rollback_discards_the_events_of_the_frames_that_it_undoes) {
    bt_checkpoint checkpoint;
    bt_event event = {.size = sizeof event};
    play(JSON({"root": {"type": "EmitEvent", "config": {"event": "died"}}}));
    OK(bt_manager_checkpoint(game.manager, &checkpoint));
    CHECK(frame() == BT_SUCCESS && frame() == BT_SUCCESS);
    OK(bt_manager_drain(game.manager, &event));
    OK(bt_manager_roll_back(game.manager, checkpoint));
    RETURNS(bt_manager_drain(game.manager, &event), BT_NO_VALUE);
    bt_free(checkpoint);
}

TEST(a_checkpoint_uses_copy_state_and_outlives_its_game) {
    bt_checkpoint checkpoint;
    bt_node_type copied = walk_type();
    copied.copy_state = copy_trail;
    play_two_frames(copied);
    OK(bt_manager_checkpoint(game.manager, &checkpoint));
    NOTES("copy");
    end_game();
    start_game();
    FAILS(bt_manager_roll_back(game.manager, checkpoint), BT_ERROR_FOREIGN, "another manager");
    OK(bt_free(checkpoint));
    CHECK(live_trails == 0);
}

TEST(a_copy_that_fails_is_an_error_and_changes_nothing) {
    bt_checkpoint checkpoint;
    bt_checkpoint failed;
    play_two_frames(walk_type());
    OK(bt_manager_checkpoint(game.manager, &checkpoint));
    frame();
    can_save = false;
    FAILS(bt_manager_checkpoint(game.manager, &failed), BT_ERROR_CALLBACK, "the trail is lost");
    FAILS(bt_manager_roll_back(game.manager, checkpoint), BT_ERROR_CALLBACK, "the trail is lost");
    frame();
    NOTES("walk 123; count 3; walk 1234; count 4");
    OK(bt_free(checkpoint));
}

static int32_t renumber(void *user, bt_entity *entity) {
    *entity += 100;
    return !user ? bt_error("no map is loaded") : *entity != *(bt_entity *)user;
}

TEST(one_agent_is_restored_into_another_with_its_entities_mapped) {
    bt_text save;
    bt_entity gone = 0;
    bt_restore_options options = {.size = sizeof options, .user = &gone, .map_entity = renumber};
    play_two_frames(walk_type());
    OK(bt_agent_save(game.agent, &save));
    OK(bt_agent_remove(game.agent));
    OK(bt_agent_new(game.manager, game.tree, NULL, &game.agent));
    OK(bt_agent_restore(game.agent, save.data, save.length, &options));
    CHECK(get("target").as.entity == 103 && info_of(game.agent).entity == 107);
    gone = 103;
    OK(bt_agent_restore(game.agent, save.data, save.length, &options));
    CHECK(get("target").type == BT_NULL);
    frame();
    NOTES("walk 123; count 3");
    options.user = NULL;
    FAILS(bt_agent_restore(game.agent, save.data, save.length, &options), BT_ERROR_CALLBACK,
          "no map");
    CHECK(info_of(game.agent).time == 3);
}

TEST(a_save_that_cannot_be_used_changes_nothing) {
    bt_text all;
    bt_text one;
    play_two_frames(walk_type());
    OK(bt_manager_save(game.manager, &all));
    OK(bt_agent_save(game.agent, &one));
    frame();
    for (size_t length = 0; length < all.length; length += 37) {
        RETURNS(bt_manager_restore(game.manager, all.data, length, NULL), BT_ERROR_SAVE);
    }
    RETURNS(bt_manager_restore(game.manager, one.data, one.length, NULL), BT_ERROR_SAVE);
    RETURNS(bt_agent_restore(game.agent, all.data, all.length, NULL), BT_ERROR_SAVE);
    frame();
    NOTES("walk 123; count 3; walk 1234; count 4");
    end_game();
    start_game();
    FAILS(bt_manager_restore(game.manager, all.data, all.length, NULL), BT_ERROR_SAVE, "main");
}
