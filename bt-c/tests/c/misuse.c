// Each mistake of a caller's returns an error code and a message.

#include "check.h"

#include <math.h>

#define IDLE JSON({"blackboard": {"n": 0}, "root": {"type": "Idle"}})
#define ACTION JSON({"name": "Act", "kind": "action"})

static bt_status succeed(bt_context context, const bt_call *call) {
    (void)context, (void)call;
    return BT_SUCCESS;
}

// Passes `bad` for each handle of each function, with valid arguments otherwise.
static void every_function_rejects(bt_handle bad, bt_result code) {
    bt_handle out;
    bt_variable n;
    bt_value value;
    bt_text text;
    bt_agent agent = {bad, game.agent.id};
    bt_agent created;
    bt_event event = {.size = sizeof event};
    bt_agent_info info = {.size = sizeof info};
    size_t count;
    OK(bt_tree_variable(game.tree, "n", &n));
    const bt_result results[] = {
        bt_library_add(bad, "a", "{}", 2),
        bt_library_load(bad, "main", &out),
        bt_library_load_folder(bad, "."),
        bt_library_find(bad, "main", &out),
        bt_library_declare_globals(bad, "{}", 2),
        bt_library_get_global(bad, "a", &value),
        bt_library_set_global(bad, "a", NUMBER(1)),
        bt_library_export(bad, BT_FORMAT_MANIFEST, &text),
        bt_library_reload(bad),
        bt_library_register(bad, NODE(.meta = ACTION, .tick = succeed)),
        bt_library_watch(bad, "."),
        bt_tree_variable(bad, "n", &out),
        bt_agent_new(bad, game.tree, NULL, &created),
        bt_agent_new(game.manager, bad, NULL, &created),
        bt_agent_remove(agent),
        bt_agent_tick(agent, 1, NULL),
        bt_agent_control(agent, BT_PAUSE),
        bt_agent_set_period(agent, 2),
        bt_agent_get_info(agent, &info),
        bt_agent_get(agent, n, &value),
        bt_agent_get(game.agent, bad, &value),
        bt_agent_set(agent, n, NUMBER(1)),
        bt_agent_set(game.agent, bad, NUMBER(1)),
        bt_agent_send(agent, "a", NULL),
        bt_agent_save(agent, &text),
        bt_agent_restore(agent, "{}", 2, NULL),
        bt_manager_new(bad, NULL, &out),
        bt_manager_tick(bad, 1),
        bt_manager_set_frame_cap(bad, 1),
        bt_manager_drain(bad, &event),
        bt_manager_agents(bad, NULL, 0, &count),
        bt_manager_save(bad, &text),
        bt_manager_restore(bad, "{}", 2, NULL),
        bt_manager_checkpoint(bad, &out),
        bt_manager_roll_back(game.manager, bad),
        bt_manager_hash(bad, &out),
        bt_editor_start(bad, ".", 0, &out),
        bt_editor_url(bad, &text),
        bt_editor_sync(bad, NULL),
        bt_write(bad, "a", 1),
        bt_finish(bad, BT_SUCCESS),
        bt_get(bad, 0, &value),
        bt_set(bad, 0, NUMBER(1)),
        bt_tick_child(bad, 0, &info.status),
        bt_halt_child(bad, 0),
        bt_sleep(bad, 1),
        bt_random(bad, &value.as.number),
        bt_emit(bad, "a", NULL),
        bt_received(bad, "a", NULL),
        bt_log(bad, BT_LEVEL_INFO, "a"),
        bt_fault(bad, "a"),
        bt_defer(bad, &out),
    };
    for (size_t index = 0; index < COUNT(results); index++) {
        if (results[index] != code) {
            note("call %zu returned %d", index, results[index]);
        }
    }
    NOTES("");
    OK(bt_free(n));
}

TEST(every_function_rejects_what_is_no_handle) {
    play(IDLE);
    every_function_rejects(0, BT_ERROR_NULL);
    every_function_rejects(1, BT_ERROR_FOREIGN);
    every_function_rejects(UINT64_MAX, BT_ERROR_FOREIGN);
    every_function_rejects((bt_handle)(uintptr_t)&game, BT_ERROR_FOREIGN);
    FAILS(bt_free(1), BT_ERROR_FOREIGN, "handle");
    FAILS(bt_manager_tick(game.tree, 1), BT_ERROR_FOREIGN, "tree");
    CHECK(frame() == BT_RUNNING);
}

TEST(a_freed_handle_stays_stale_when_its_place_is_used_again) {
    bt_variable n;
    bt_value value;
    play(IDLE);
    OK(bt_tree_variable(game.tree, "n", &n));
    OK(bt_free(n));
    const struct Game old = game;
    end_game();
    start_game();
    play(IDLE);
    FAILS(bt_library_reload(old.library), BT_ERROR_STALE, "library");
    FAILS(bt_tree_variable(old.tree, "n", &value.as.entity), BT_ERROR_STALE, "tree");
    FAILS(bt_manager_tick(old.manager, 1), BT_ERROR_STALE, "manager");
    FAILS(bt_agent_tick(old.agent, 1, NULL), BT_ERROR_STALE, "manager");
    FAILS(bt_agent_get(game.agent, n, &value), BT_ERROR_STALE, "variable");
    FAILS(bt_free(old.manager), BT_ERROR_STALE, "manager");
    FAILS(bt_manager_tick(game.manager + 1000000, 1), BT_ERROR_STALE, "manager");

    const bt_agent removed = game.agent;
    OK(bt_agent_remove(removed));
    OK(bt_agent_new(game.manager, game.tree, NULL, &game.agent));
    FAILS(bt_agent_remove(removed), BT_ERROR_STALE, "removed");
    FAILS(bt_agent_send(removed, "a", NULL), BT_ERROR_STALE, "removed");
}

TEST(handles_of_another_library_are_foreign) {
    bt_variable n;
    bt_agent agent;
    play(IDLE);
    OK(bt_tree_variable(game.tree, "n", &n));
    const struct Game other = game;
    game.tree = 0;
    start_game();
    play(IDLE);
    FAILS(bt_agent_new(game.manager, other.tree, NULL, &agent), BT_ERROR_FOREIGN, "library");
    FAILS(bt_agent_set(game.agent, n, NUMBER(1)), BT_ERROR_FOREIGN, "library");
    OK(bt_free(n));
    end_game();
    game = other;
}

TEST(null_pointers_and_bad_arguments_are_named_and_outputs_are_zeroed) {
    bt_handle out = 1;
    bt_text text;
    size_t count;
    play(IDLE);
    FAILS(bt_library_new(NULL, NULL), BT_ERROR_NULL, "library");
    FAILS(bt_library_load(game.library, NULL, &out), BT_ERROR_NULL, "name");
    CHECK(out == 0);
    FAILS(bt_library_add(game.library, "a", NULL, 1), BT_ERROR_NULL, "data");
    FAILS(bt_library_add(game.library, "a", "", SIZE_MAX), BT_ERROR_ARGUMENT, "length");
    FAILS(bt_library_register(game.library, NULL), BT_ERROR_NULL, "node_type");
    FAILS(bt_library_export(game.library, 9, &text), BT_ERROR_ARGUMENT, "bt_format");
    FAILS(bt_manager_drain(game.manager, NULL), BT_ERROR_NULL, "event");
    FAILS(bt_manager_agents(game.manager, NULL, 1, &count), BT_ERROR_NULL, "agents");
    FAILS(bt_manager_tick(game.manager, NAN), BT_ERROR_ARGUMENT, "dt");
    FAILS(bt_agent_tick(game.agent, -1, NULL), BT_ERROR_ARGUMENT, "dt");
    FAILS(bt_agent_control(game.agent, 9), BT_ERROR_ARGUMENT, "bt_command");
    OK(bt_free(0));
}

TEST(text_that_is_not_utf8_is_rejected) {
    bt_handle out;
    play(IDLE);
    FAILS(bt_library_load(game.library, "caf\xE9", &out), BT_ERROR_UTF8,
          "`name` is not UTF-8 at byte 3");
    FAILS(bt_library_load_folder(game.library, "\xFF"), BT_ERROR_UTF8, "folder");
    FAILS(bt_tree_variable(game.tree, "\xFF", &out), BT_ERROR_UTF8, "name");
    FAILS(bt_agent_send(game.agent, "\xFF", NULL), BT_ERROR_UTF8, "name");
    FAILS(bt_agent_send(game.agent, "a", TEXT(BT_TEXT, "\xC3")), BT_ERROR_UTF8, "text");
    FAILS(bt_manager_restore(game.manager, "\xFF", 1, NULL), BT_ERROR_UTF8, "data");
    FAILS(bt_library_register(game.library, NODE(.meta = "\xFF")), BT_ERROR_UTF8, "meta");
}

TEST(a_struct_from_a_later_header_works_unless_it_uses_a_new_field) {
    struct {
        bt_agent_options known;
        uint64_t added;
    } options = {{.size = sizeof options, .entity = 5}, 0};
    struct {
        bt_agent_info known;
        uint64_t added;
    } info = {{.size = sizeof info}, 1};
    OK(load(IDLE));
    OK(bt_agent_new(game.manager, game.tree, &options.known, &game.agent));
    OK(bt_agent_get_info(game.agent, &info.known));
    CHECK(info.known.entity == 5 && info.known.size == sizeof info && info.added == 0);
    options.added = 1;
    FAILS(bt_agent_new(game.manager, game.tree, &options.known, &game.agent), BT_ERROR_ARGUMENT,
          "this release lacks");
    options.known.size = 0;
    FAILS(bt_agent_new(game.manager, game.tree, &options.known, &game.agent), BT_ERROR_ARGUMENT,
          "`options->size` is 0");
}

static void note_release(void *user) {
    (void)user;
    note("release");
}

TEST(a_node_type_that_makes_no_sense_is_rejected_and_not_released) {
#define REJECTS(code, words, ...)                                                                  \
    FAILS(bt_library_register(game.library, NODE(.release = note_release, __VA_ARGS__)), code,     \
          words)
    REJECTS(BT_ERROR_NULL, "tick", .meta = ACTION);
    REJECTS(BT_ERROR_ARGUMENT, "16 MiB", .meta = ACTION, .tick = succeed, .state_size = UINT32_MAX);
    REJECTS(BT_ERROR_ARGUMENT, "observes", .meta = ACTION, .tick = succeed, .allows = succeed);
    REJECTS(BT_ERROR_ARGUMENT, "no state", .tick = succeed, .state_size = 1,
            .meta = JSON({"name": "Is", "kind": "condition"}));
    REJECTS(BT_ERROR_ARGUMENT, "twice", .tick = succeed,
            .meta = JSON({"name": "A", "kind": "action",
            "fields": [{"name": "a", "type": "number"}, {"name": "A", "type": "number"}]}));
    NOTES("");
    REJECTS(BT_ERROR_LOAD, "<meta>", .meta = "{", .tick = succeed);
    REJECTS(BT_ERROR_LOAD, "exactly one", .meta = "", .tick = succeed);
    REJECTS(BT_ERROR_LOAD, "feilds", .tick = succeed,
            .meta = JSON({"name": "A", "kind": "action", "feilds": []}));
    add_node(NODE(.tick = succeed,
                  .meta = JSON({"name": "A", "kind": "action",
            "fields": [{"name": "a", "type": "number", "default": "fast"}]})));
    FAILS(load(JSON({"root": {"type": "A"}})), BT_ERROR_LOAD, "not the text \"fast\"");
    NOTES_HAVE("diagnostic: ");
    add_node(NODE(.meta = ACTION, .tick = succeed));
}

static bt_status call_back(bt_context context, const bt_call *call) {
    (void)context, (void)call;
    bt_text save;
    bt_agent agent;
    FAILS(bt_agent_tick(game.agent, 1, NULL), BT_ERROR_BUSY, "manager");
    FAILS(bt_agent_remove(game.agent), BT_ERROR_BUSY, "manager");
    FAILS(bt_agent_new(game.manager, game.tree, NULL, &agent), BT_ERROR_BUSY, "manager");
    FAILS(set("n", NUMBER(1)), BT_ERROR_BUSY, "manager");
    FAILS(bt_manager_tick(game.manager, 1), BT_ERROR_BUSY, "manager");
    FAILS(bt_manager_save(game.manager, &save), BT_ERROR_BUSY, "manager");
    FAILS(bt_library_reload(game.library), BT_ERROR_BUSY, "manager");
    FAILS(bt_free(game.manager), BT_ERROR_BUSY, "manager");
    return BT_SUCCESS;
}

TEST(a_call_back_into_a_manager_that_is_ticking_is_busy) {
    add_node(NODE(.meta = ACTION, .tick = call_back));
    play(JSON({"blackboard": {"m": 0, "n": 0}, "root": {"type": "Act"}}));
    CHECK(frame() == BT_SUCCESS);
}

static bt_context outer_context;

static bt_status lend_context(bt_context context, const bt_call *call) {
    (void)call;
    bt_status status;
    if (outer_context) {
        FAILS(bt_sleep(outer_context, 1), BT_ERROR_STALE, "context");
    }
    outer_context = context;
    OK(bt_tick_child(context, 0, &status));
    return status;
}

static bt_status use_parents_context(bt_context context, const bt_call *call) {
    (void)context, (void)call;
    FAILS(bt_halt_child(outer_context, 0), BT_ERROR_STALE, "context");
    return BT_SUCCESS;
}

TEST(a_context_works_only_in_its_own_callback) {
    add_node(NODE(.meta = JSON({"name": "Lend", "kind": "decorator"}), .tick = lend_context));
    add_node(NODE(.meta = ACTION, .tick = use_parents_context));
    play(JSON({"root": {"type": "Lend", "children": [{"type": "Act"}]}}));
    CHECK(frame() == BT_SUCCESS && frame() == BT_SUCCESS);
    FAILS(bt_sleep(outer_context, 1), BT_ERROR_STALE, "context");
}

static bt_status keep_context(bt_context context, const bt_call *call) {
    outer_context = context;
    *call->numbers[0] += 1;
    return BT_SUCCESS;
}

static void use_kept_context(void *world, const bt_message *message) {
    FAILS(bt_sleep(outer_context, 1), BT_ERROR_STALE, "context");
    CHECK(bt_sleep(0, 1) < 0);
    note_message(world, message);
}

TEST(a_condition_cannot_assign_a_number_and_its_context_ends_before_the_fault_arrives) {
    const bt_manager_options options = {.size = sizeof options, .on_message = use_kept_context};
    OK(bt_free(game.manager));
    OK(bt_manager_new(game.library, &options, &game.manager));
    add_node(NODE(.tick = keep_context,
                  .meta = JSON({"name": "Is", "kind": "condition", "fields": [
        {"name": "in", "type": "variable", "holds": "number", "default": "n"}]})));
    play(JSON({"blackboard": {"n": 1}, "root": {"type": "Is"}}));
    CHECK(frame() == BT_FAILURE && get("n").as.number == 1);
    NOTES_HAVE("must change nothing");
}

static bt_status misbehave(bt_context context, const bt_call *call) {
    bt_value value;
    bt_status status;
    bt_ticket ticket;
    switch (*(const int *)call->user) {
    case 0:
        bt_get(context, 9, &value);
        break;
    case 1:
        bt_get(context, 0, NULL);
        break;
    case 2:
        *call->numbers[0] = 7;
        break;
    case 3:
        *call->numbers[1] = INFINITY;
        break;
    case 4:
        bt_set(context, 1, TEXT(BT_TEXT, "one"));
        break;
    case 5:
        bt_tick_child(context, 0, &status);
        break;
    case 6:
        bt_emit(context, "\xFF", NULL);
        break;
    case 7:
        bt_log(context, 9, "a");
        break;
    case 8:
        bt_fault(context, "first"), bt_fault(context, "second");
        break;
    case 9:
        return 42;
    case 10:
        bt_emit(context, "a", NULL);
        break;
    case 11:
        bt_defer(context, &ticket);
        break;
    default:
        return BT_RUNNING;
    }
    return BT_SUCCESS;
}

TEST(a_nodes_mistake_is_a_fault_and_the_node_fails) {
    static const char *const faults[] = {"index 9",
                                         "`value` is NULL",
                                         "writes",
                                         "finite",
                                         "number",
                                         "no child",
                                         "UTF-8",
                                         "bt_level",
                                         "fault: first",
                                         "returned 42",
                                         "must change nothing",
                                         "must change nothing",
                                         "returned 2"};
    static int mistake;
    add_node(NODE(.tick = misbehave, .user = &mistake,
                  .meta = JSON({"name": "Act", "kind": "action",
        "fields": [{"name": "in", "type": "variable", "holds": "number", "default": "m"},
                   {"name": "out", "type": "variable", "holds": "number", "default": "n", "writes": true}]})));
    add_node(NODE(.tick = misbehave, .user = &mistake,
                  .meta = JSON({"name": "Is", "kind": "condition"})));
    for (mistake = 0; mistake < (int)COUNT(faults); mistake++) {
        play(mistake < 10        ? JSON({"blackboard": {"m": 0, "n": 0}, "root": {"type": "Act"}})
                                 : JSON({"root": {"type": "Is"}}));
        CHECK(frame() == BT_FAILURE);
        NOTES_HAVE(faults[mistake]);
        OK(bt_agent_remove(game.agent));
    }
}

static bt_status free_what_runs(bt_context context, const bt_call *call) {
    (void)context;
    OK(bt_free(game.tree));
    OK(bt_free(game.library));
    game.tree = game.library = 0;
    return call->fields[0].as.text.data[0] == 'a';
}

TEST(a_node_may_free_its_own_tree_and_library) {
    add_node(
        NODE(.tick = free_what_runs,
             .meta = JSON({"name": "Act", "kind": "action",
        "fields": [{"name": "word", "type": "string", "default": "alive"}]})));
    play(JSON({"root": {"type": "Act"}}));
    CHECK(frame() == BT_SUCCESS && frame() == BT_SUCCESS);
}
