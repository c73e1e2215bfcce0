// Node types of each kind, their fields, and what they can do with a context.

#include "check.h"

#include <math.h>

static const char *const endings[] = {"none", "failure", "success", "running", "halted"};

static bt_status succeed(bt_context context, const bt_call *call) {
    (void)context, (void)call;
    return BT_SUCCESS;
}

static void note_end(bt_context context, const bt_call *call) {
    (void)context;
    note("end %s", endings[call->ending + 1]);
}

static bt_status count_to_two(bt_context context, const bt_call *call) {
    (void)context;
    unsigned char *last = (unsigned char *)call->state + *(const uint32_t *)call->user - 1;
    CHECK((uintptr_t)call->state % 8 == 0 && call->world == &game && call->entity == 7);
    note("%s %d at %g", call->is_start ? "start" : "tick", *last, call->time);
    return ++*last == 2 ? BT_SUCCESS : BT_RUNNING;
}

TEST(plain_state_of_any_size_is_zeroed_at_each_start) {
    static uint32_t sizes[] = {1, 8, 9, 32, 33, 128, 129, 100000};
    for (size_t index = 0; index < COUNT(sizes); index++) {
        add_node(NODE(.meta = JSON({"name": "Count", "kind": "action"}), .tick = count_to_two,
                                   .end = note_end, .state_size = sizes[index],
                                   .user = &sizes[index]));
        play(JSON({"root": {"type": "Count"}}));
        CHECK(frame() == BT_RUNNING && frame() == BT_SUCCESS && frame() == BT_RUNNING);
        OK(bt_agent_remove(game.agent));
        NOTES("start 0 at 1; tick 1 at 2; end success; start 0 at 3; end halted");
        end_game();
        start_game();
    }
}

static bt_status note_fields(bt_context context, const bt_call *call) {
    (void)context;
    const bt_value *field = call->fields;
    CHECK(field[3].type == BT_VECTOR3 && field[4].as.list.count == 2 && field[5].type == BT_JSON);
    note("%g %s %s#%d %g %s %s %d %d", field[0].as.number, field[1].as.text.data,
         field[2].as.text.data, field[2].option, field[3].as.vector[2],
         field[4].as.list.items[1].as.text.data, field[5].as.text.data, field[6].type == BT_NULL,
         field[7].as.boolean);
    return BT_SUCCESS;
}

static const char fields_meta[] = JSON({"name": "Fields", "kind": "action", "fields": [
    {"name": "speed", "type": "number", "default": 5, "min": 0, "max": 9, "bindable": true},
    {"name": "word", "type": "string", "default": "hi", "bindable": true},
    {"name": "gait", "type": "options", "default": "walk", "bindable": true,
     "options": [{"name": "walk"}, {"name": "run"}]},
    {"name": "place", "type": "vector3", "default": [1, 2, 3]},
    {"name": "names", "type": "list", "item": {"type": "string"}, "default": ["a", "b"]},
    {"name": "extra", "type": "any", "default": {"k": 1}},
    {"name": "limit", "type": "optional", "item": {"type": "number"}, "default": null},
    {"name": "when", "type": "expression", "gives": "boolean", "default": "1 < 2"}
]});

TEST(fields_have_their_defaults_literals_bindings_and_expressions) {
    add_node(NODE(.meta = fields_meta, .tick = note_fields));
    play(JSON({"blackboard": {"pace": 2, "say": "é", "how": "RUN"}, "root": {
        "type": "Sequence", "children": [
            {"type": "Fields"},
            {"type": "Fields", "config": {"gait": "Run", "limit": 1, "when": "pace > 2"}},
            {"type": "Fields", "bindings": {"speed": {"expr": "pace * 3"}, "word": "say", "gait": "how"}}
    ]}}));
    CHECK(frame() == BT_SUCCESS);
    NOTES("5 hi walk#0 3 b {\"k\":1} 1 1; 5 hi run#1 3 b {\"k\":1} 0 0; "
          "6 é run#1 3 b {\"k\":1} 1 1");
}

TEST(a_bound_value_that_does_not_fit_is_a_fault_and_the_node_is_not_called) {
    add_node(NODE(.meta = fields_meta, .tick = note_fields, .end = note_end));
    play(JSON({"blackboard": {"how": "fly"},
               "root": {"type": "Fields", "bindings": {"gait": "how"}}}));
    CHECK(frame() == BT_FAILURE);
    NOTES("fault: `fly` is none of the options walk, run");
}

TEST(fields_are_checked_at_load) {
    add_node(NODE(.meta = fields_meta, .tick = note_fields));
    FAILS(load(JSON({"root": {"type": "Fields", "config": {"sped": 1}}})), BT_ERROR_LOAD, "speed");
    FAILS(load(JSON({"root": {"type": "Fields", "config": {"speed": 10}}})), BT_ERROR_LOAD, "9");
    FAILS(load(JSON({"root": {"type": "Fields", "config": {"gait": "fly"}}})), BT_ERROR_LOAD,
               "walk");
    FAILS(load(JSON({"blackboard": {"name": "Ann"},
                     "root": {"type": "Fields", "bindings": {"speed": "name"}}})),
                    BT_ERROR_LOAD, "number");
    NOTES_HAVE("diagnostic: ");
}

TEST(node_types_are_in_the_manifest_and_the_schema) {
    bt_text json;
    add_node(NODE(.meta = fields_meta, .tick = note_fields));
    OK(bt_library_export(game.library, BT_FORMAT_MANIFEST, &json));
    CHECK(strstr(json.data, "\"name\": \"Fields\"") && strlen(json.data) == json.length);
    OK(bt_library_export(game.library, BT_FORMAT_JSON_SCHEMA, &json));
    CHECK(strstr(json.data, "$schema") && strstr(json.data, "\"gait\""));
}

static bt_status copy_and_count(bt_context context, const bt_call *call) {
    bt_value value;
    double *count = call->numbers[2];
    bt_get(context, 0, &value);
    bt_set(context, 1, &value);
    note("%d", isnan(*count) != 0);
    *count = isnan(*count) ? 1 : *count + 1;
    CHECK(!call->numbers[0] && !call->numbers[3]);
    RETURNS(bt_get(context, 3, &value), BT_NO_VALUE);
    OK(bt_set(context, 3, NUMBER(1)));
    return BT_SUCCESS;
}

TEST(a_node_reads_and_writes_the_variables_that_its_fields_name) {
    add_node(
        NODE(.tick = copy_and_count,
             .meta = JSON({
        "name": "Copy", "kind": "action", "fields": [
            {"name": "from", "type": "variable", "holds": "any"},
            {"name": "to", "type": "variable", "holds": "any", "writes": true},
            {"name": "count", "type": "variable", "holds": "number", "writes": true},
            {"name": "spare", "type": "optional", "default": null,
             "item": {"type": "variable", "holds": "number", "writes": true}}
    ]})));
    play(JSON({"blackboard": [{"name": "a", "type": "any", "default": "text"},
                              {"name": "b", "type": "any"}, {"name": "n", "type": "number"}],
               "root": {"type": "Copy", "config": {"from": "a", "to": "b", "count": "n"}}}));
    CHECK(frame() == BT_SUCCESS && strcmp(get("b").as.text.data, "text") == 0);
    OK(set("a", &(bt_value){.type = BT_UNSET}));
    CHECK(frame() == BT_SUCCESS && get("b").type == BT_UNSET && get("n").as.number == 2);
    NOTES("1; 0");
}

static bt_status mix_numbers(bt_context context, const bt_call *call) {
    double *read = call->numbers[0], *written = call->numbers[1];
    bt_value value;
    bt_status status;
    *written += 1;
    OK(bt_get(context, 0, &value));
    note("%g %g", *read, value.as.number);
    OK(bt_set(context, 1, NUMBER(5)));
    *written *= 2;
    OK(bt_tick_child(context, 0, &status));
    note("%g", *read);
    *written += 1;
    return status;
}

TEST(numbers_agree_with_each_other_with_bt_get_and_bt_set_and_with_children) {
    // All the fields name one variable, and only the second writes it.
    for (int extra = 0; extra <= 7; extra += 7) {
        char meta[1024];
        int length = sprintf(meta, "%s", "{\"name\":\"Mix\",\"kind\":\"decorator\",\"fields\":[");
        for (int index = 0; index < 2 + extra; index++) {
            length += sprintf(meta + length,
                              "%s{\"name\":\"f%d\",\"default\":\"n\",\"type\":\"variable\","
                              "\"holds\":\"number\",\"writes\":%s}",
                              index ? "," : "", index, index == 1 ? "true" : "false");
        }
        sprintf(meta + length, "]}");
        end_game();
        start_game();
        add_node(NODE(.meta = meta, .tick = mix_numbers));
        play(JSON({"blackboard": {"n": 1}, "root": {"type": "Mix", "children": [
            {"type": "SetBlackboardValue", "config": {"key": "n"}, "bindings": {"value": {"expr": "n * 3"}}}
        ]}}));
        CHECK(frame() == BT_SUCCESS && get("n").as.number == 31);
        NOTES("2 2; 30");
    }
}

static bt_manager inner_manager;

// Ticks the same node for another manager's agent, in the middle of its own call.
static bt_status count_around_another(bt_context context, const bt_call *call) {
    bt_value value;
    *call->numbers[0] += 1;
    if (call->world == &game) {
        OK(bt_manager_tick(inner_manager, 0.5));
        *call->numbers[0] *= 10;
    }
    OK(bt_get(context, 0, &value));
    note("%d %g %g", (int)call->entity, call->dt, value.as.number);
    return BT_SUCCESS;
}

TEST(a_node_can_be_called_from_inside_its_own_callback) {
    const bt_agent_options options = {.size = sizeof options, .entity = 8};
    bt_agent inner;
    add_node(NODE(.tick = count_around_another,
                  .meta = JSON({"name": "Count", "kind": "action", "fields": [
        {"name": "in", "type": "variable", "holds": "number", "writes": true, "default": "n"}]})));
    play(JSON({"blackboard": {"n": 1}, "root": {"type": "Count"}}));
    OK(bt_manager_new(game.library, NULL, &inner_manager));
    OK(bt_agent_new(inner_manager, game.tree, &options, &inner));
    CHECK(frame() == BT_SUCCESS && frame() == BT_SUCCESS && get("n").as.number == 210);
    NOTES("8 0.5 2; 7 1 20; 8 0.5 3; 7 1 210");
    OK(bt_free(inner_manager));
}

static bt_status is_set(bt_context context, const bt_call *call) {
    (void)context;
    return *(const bool *)call->user;
}

static bt_status run_child(bt_context context, const bt_call *call) {
    (void)call;
    bt_status status;
    bt_tick_child(context, 0, &status);
    return status;
}

static bt_status keep_running(bt_context context, const bt_call *call) {
    (void)context, (void)call;
    return BT_RUNNING;
}

TEST(a_condition_and_a_decorator_abort_the_branches_that_they_observe) {
    static bool is_open;
    static bool is_alarmed;
    is_open = true, is_alarmed = false;
    add_node(NODE(.meta = JSON({"name": "Alarmed", "kind": "condition"}), .tick = is_set,
                               .user = &is_alarmed));
    add_node(NODE(.meta = JSON({"name": "Gate", "kind": "decorator", "observes": "both"}),
                               .tick = run_child, .allows = is_set, .user = &is_open));
    add_node(NODE(.meta = JSON({"name": "Work", "kind": "action"}), .tick = keep_running,
                               .end = note_end));
    play(JSON({"root": {"type": "Selector", "children": [
        {"type": "Sequence", "children": [
            {"type": "Alarmed", "abortType": "both"},
            {"type": "Log", "config": {"message": "alarm"}}]},
        {"type": "Gate", "abortType": "self", "children": [{"type": "Work"}]}
    ]}}));
    CHECK(frame() == BT_RUNNING);
    is_alarmed = true;
    CHECK(frame() == BT_SUCCESS);
    NOTES("end halted; log: alarm");
    is_alarmed = false;
    CHECK(frame() == BT_RUNNING);
    is_open = false;
    CHECK(frame() == BT_FAILURE && frame() == BT_FAILURE);
    NOTES("end halted");
}

static bt_status take_turns(bt_context context, const bt_call *call) {
    uint32_t *turn = call->state;
    bt_status status;
    bt_halt_child(context, *turn);
    *turn = (*turn + 1) % call->child_count;
    bt_tick_child(context, *turn, &status);
    return status;
}

TEST(a_composite_ticks_and_halts_its_children) {
    add_node(NODE(.meta = JSON({"name": "Turns", "kind": "composite"}), .tick = take_turns,
                               .state_size = sizeof(uint32_t)));
    add_node(NODE(.meta = JSON({"name": "Work", "kind": "action"}), .tick = keep_running,
                               .end = note_end));
    play(JSON({"root": {"type": "Turns", "children": [{"type": "Fail"}, {"type": "Work"}]}}));
    CHECK(frame() == BT_RUNNING && frame() == BT_FAILURE);
    NOTES("end halted");
}

static bt_status note_time(bt_context context, const bt_call *call) {
    (void)context;
    note("%s %g", call->is_start ? "first" : "at", call->time + call->fields[0].as.number);
    return BT_FAILURE;
}

TEST(a_service_is_called_at_its_interval_while_its_node_runs) {
    add_node(NODE(.tick = note_time, .end = note_end,
                  .meta = JSON({
        "name": "Sense", "kind": "service", "fields": [{"name": "offset", "type": "number"}]})));
    play(JSON({"root": {"type": "Sense", "config": {"tickInterval": 2, "offset": 10},
                        "children": [{"type": "Wait", "config": {"duration": 3}}]}}));
    while (frame() == BT_RUNNING) {
    }
    NOTES("first 11; at 13; end none");
}

static bt_status nap(bt_context context, const bt_call *call) {
    bt_value payload;
    note("%g", call->time);
    if (bt_received(context, "wake", &payload) == BT_OK) {
        bt_emit(context, "woke", &payload);
        bt_log(context, BT_LEVEL_WARNING, "awake");
        return BT_SUCCESS;
    }
    bt_sleep(context, call->is_start ? 4 : INFINITY);
    return BT_RUNNING;
}

TEST(a_sleeping_node_wakes_at_its_time_and_for_an_event) {
    bt_event event = {.size = sizeof event};
    add_node(NODE(.meta = JSON({"name": "Nap", "kind": "action"}), .tick = nap));
    play(JSON({"root": {"type": "Nap"}}));
    for (int second = 1; second <= 8; second++) {
        CHECK(frame() == BT_RUNNING && info_of(game.agent).is_asleep);
    }
    OK(bt_agent_send(game.agent, "wake", TEXT(BT_TEXT, "up")));
    CHECK(frame() == BT_SUCCESS);
    NOTES("1; 4; 9; log: awake");
    OK(bt_manager_drain(game.manager, &event));
    CHECK(event.agent.id == game.agent.id && event.entity == 7 && event.size == sizeof event);
    CHECK(strcmp(event.name.data, "woke") == 0 && strcmp(event.payload.as.text.data, "up") == 0);
    RETURNS(bt_manager_drain(game.manager, &event), BT_NO_VALUE);
}

static bt_status draw(bt_context context, const bt_call *call) {
    bt_random(context, (double *)call->user + call->entity);
    return BT_SUCCESS;
}

TEST(random_numbers_follow_the_seed) {
    static double drawn[3];
    add_node(NODE(.meta = JSON({"name": "Draw", "kind": "action"}), .tick = draw, .user = drawn));
    OK(load(JSON({"root": {"type": "Draw"}})));
    for (bt_entity entity = 0; entity < 3; entity++) {
        const bt_agent_options options = {
            .size = sizeof options, .entity = entity, .seed = entity / 2};
        OK(bt_agent_new(game.manager, game.tree, &options, &game.agent));
    }
    frame();
    CHECK(drawn[0] == drawn[1] && drawn[1] != drawn[2] && drawn[0] > 0 && drawn[0] < 1);
}

static bt_ticket ticket;

static bt_status defer(bt_context context, const bt_call *call) {
    note("move");
    bt_defer(context, &ticket);
    if (call->fields[0].as.boolean) {
        OK(bt_finish(ticket, BT_FAILURE));
    }
    return BT_RUNNING;
}

static const char move_meta[] =
    JSON({"name": "Move", "kind": "action", "fields": [
    {"name": "atOnce", "type": "boolean", "default": false}]});

TEST(a_deferred_action_sleeps_until_its_ticket_is_finished) {
    add_node(NODE(.meta = move_meta, .tick = defer, .end = note_end));
    play(JSON({"root": {"type": "Move"}}));
    CHECK(frame() == BT_RUNNING && frame() == BT_RUNNING && info_of(game.agent).is_asleep);
    FAILS(bt_finish(ticket, BT_RUNNING), BT_ERROR_ARGUMENT, "BT_SUCCESS");
    OK(bt_finish(ticket, BT_SUCCESS));
    FAILS(bt_finish(ticket, BT_FAILURE), BT_ERROR_STALE, "ticket");
    CHECK(frame() == BT_SUCCESS);
    NOTES("move; end success");

    const bt_ticket first = ticket;
    CHECK(frame() == BT_RUNNING && ticket != first);
    FAILS(bt_finish(first, BT_SUCCESS), BT_ERROR_STALE, "ticket");
    OK(bt_agent_control(game.agent, BT_RESTART));
    FAILS(bt_finish(ticket, BT_SUCCESS), BT_ERROR_STALE, "ticket");
    NOTES("move; end halted");
}

TEST(a_ticket_can_be_finished_before_its_callback_returns) {
    add_node(NODE(.meta = move_meta, .tick = defer));
    play(JSON({"root": {"type": "Move", "config": {"atOnce": true}}}));
    CHECK(frame() == BT_FAILURE);
    NOTES("move");
}

TEST(a_deferred_action_starts_again_after_a_rollback_and_goes_on_after_a_reload) {
    bt_checkpoint checkpoint;
    const char *edited = JSON({"blackboard": {"added": 1}, "root": {"type": "Move"}});
    add_node(NODE(.meta = move_meta, .tick = defer));
    play(JSON({"root": {"type": "Move"}}));
    frame();
    OK(bt_manager_checkpoint(game.manager, &checkpoint));
    OK(bt_manager_roll_back(game.manager, checkpoint));
    FAILS(bt_finish(ticket, BT_SUCCESS), BT_ERROR_STALE, "ticket");
    NOTES_HAVE("change: ");
    CHECK(frame() == BT_RUNNING);
    NOTES("move");

    OK(bt_library_add(game.library, "main", edited, strlen(edited)));
    OK(bt_library_reload(game.library));
    OK(bt_finish(ticket, BT_SUCCESS));
    CHECK(frame() == BT_SUCCESS);
    OK(bt_free(checkpoint));
}

static bt_result find_sound(void *user, const bt_value *fields, size_t count, void **node) {
    CHECK(count == 1 && user == &game);
    if (strcmp(fields[0].as.text.data, "bell") != 0) {
        return bt_error("there is no such sound");
    }
    *node = strdup("ding");
    return BT_OK;
}

static bt_status play_sound(bt_context context, const bt_call *call) {
    (void)context;
    note("%s", (const char *)call->node);
    return BT_SUCCESS;
}

static void note_release(void *user) {
    (void)user;
    note("release");
}

TEST(prepare_checks_each_node_at_load_and_the_type_is_released_last) {
    add_node(NODE(.tick = play_sound, .prepare = find_sound, .release_node = free, .user = &game,
                  .release = note_release,
                  .meta = JSON({"name": "Sound", "kind": "action",
                      "fields": [{"name": "name", "type": "string"}]})));
    FAILS(load(JSON({"root": {"type": "Sound", "config": {"name": "gong"}}})), BT_ERROR_LOAD,
               "error[rejected-config]: there is no such sound");
    CHECK(strstr(bt_last_error(), "main:1:"));
    NOTES("diagnostic: there is no such sound");
    play(JSON({"root": {"type": "Sound", "config": {"name": "bell"}}}));
    OK(bt_free(game.library));
    OK(bt_free(game.tree));
    game.library = game.tree = 0;
    CHECK(frame() == BT_SUCCESS);
    NOTES("ding");
    end_game();
    NOTES("release");
}

TEST(a_node_type_replaces_a_built_in_one_but_not_one_of_the_game) {
    const bt_node_type *wait =
        NODE(.meta = JSON({"name": "Wait", "kind": "action"}), .tick = succeed);
    add_node(wait);
    FAILS(bt_library_register(game.library, wait), BT_ERROR_ARGUMENT, "registered already");
    play(JSON({"root": {"type": "Wait"}}));
    CHECK(frame() == BT_SUCCESS);
}
