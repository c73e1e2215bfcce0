// Agents, their variables, and managers.

#include "check.h"

#include <math.h>

#define COUNTING                                                                                   \
    JSON({"blackboard": {"n": 0},                                                                  \
          "root": {"type": "ModifyBlackboardValue", "config": {"key": "n", "value": 1}}})

TEST(a_variable_holds_every_type_of_value) {
    play(JSON({"blackboard": [{"name": "v", "type": "any"}], "root": {"type": "Idle"}}));
    CHECK(get("v").type == BT_UNSET);
    OK(set("v", &(bt_value){.type = BT_NULL}));
    CHECK(get("v").type == BT_NULL);
    OK(set("v", BOOLEAN(5)));
    CHECK(get("v").type == BT_BOOLEAN && get("v").as.boolean == 1);
    OK(set("v", ENTITY(UINT64_MAX - 1)));
    CHECK(get("v").type == BT_ENTITY && get("v").as.entity == UINT64_MAX - 1);
    OK(set("v", &(bt_value){.type = BT_VECTOR2, .as.vector = {1, 2, NAN}}));
    CHECK(get("v").type == BT_VECTOR2 && get("v").as.vector[1] == 2);
    OK(set("v", &(bt_value){.type = BT_TEXT, .as.text = {"a\0b!", 3}}));
    CHECK(get("v").as.text.length == 3 && memcmp(get("v").as.text.data, "a\0b", 4) == 0);
    OK(set("v", &(bt_value){.type = BT_POINTER, .as.pointer = &game}));
    CHECK(get("v").type == BT_POINTER && get("v").as.pointer == &game);
    OK(set("v", TEXT(BT_JSON, "{ \"a\": [1] }")));
    CHECK(get("v").type == BT_JSON && strcmp(get("v").as.text.data, "{\"a\":[1]}") == 0);

    const bt_value items[] = {*NUMBER(1.5), *TEXT(BT_JSON, "[\"deep\"]")};
    OK(set("v", &(bt_value){.type = BT_LIST, .as.list = {items, 2}}));
    const bt_list list = get("v").as.list;
    CHECK(list.count == 2 && list.items[0].as.number == 1.5);
    CHECK(strcmp(list.items[1].as.list.items[0].as.text.data, "deep") == 0);
}

TEST(a_borrowed_result_can_be_passed_back) {
    play(JSON({"blackboard": {"a": ["x", "y"], "b": []}, "root": {"type": "Idle"}}));
    const bt_value list = get("a");
    OK(set("a", TEXT(BT_JSON, "[]")));
    OK(set("b", &list));
    CHECK(strcmp(get("b").as.list.items[1].as.text.data, "y") == 0);
}

TEST(a_value_that_does_not_fit_is_rejected) {
    bt_value endless = {.type = BT_LIST};
    bt_variable variable;
    endless.as.list = (bt_list){&endless, 1};
    play(JSON({"blackboard": {"speed": 1, "list": []}, "root": {"type": "Idle"}}));
    FAILS(set("speed", TEXT(BT_TEXT, "fast")), BT_ERROR_VALUE, "speed");
    FAILS(set("speed", NUMBER(NAN)), BT_ERROR_VALUE, "speed");
    FAILS(set("speed", &(bt_value){.type = 99}), BT_ERROR_ARGUMENT, "bt_type");
    FAILS(set("speed", NULL), BT_ERROR_NULL, "value");
    FAILS(set("list", TEXT(BT_JSON, "[1,")), BT_ERROR_VALUE, "not JSON");
    FAILS(set("list", &endless), BT_ERROR_VALUE, "levels deep");
    FAILS(set("list", &(bt_value){.type = BT_LIST, .as.list = {NULL, 1}}), BT_ERROR_NULL, "items");
    FAILS(set("list", &(bt_value){.type = BT_LIST, .as.list = {&endless, SIZE_MAX}}),
          BT_ERROR_VALUE, "larger");
    CHECK(get("speed").as.number == 1);
    FAILS(bt_tree_variable(game.tree, "sped", &variable), BT_ERROR_NOT_FOUND, "speed");
}

TEST(globals_are_shared_and_wake_the_agents_that_watch_them) {
    const char *globals = JSON({"alarm": false});
    bt_value value;
    OK(bt_library_declare_globals(game.library, globals, strlen(globals)));
    play(JSON({"root": {"type": "Sequence", "children": [
        {"type": "Check", "abortType": "self", "config": {"expr": "not alarm"}}, {"type": "Idle"}
    ]}}));
    CHECK(frame() == BT_RUNNING && info_of(game.agent).is_asleep);
    OK(bt_library_set_global(game.library, "alarm", BOOLEAN(1)));
    CHECK(frame() == BT_FAILURE && get("alarm").as.boolean);
    OK(bt_library_get_global(game.library, "alarm", &value));
    CHECK(value.as.boolean);
    FAILS(bt_library_get_global(game.library, "alram", &value), BT_ERROR_NOT_FOUND, "alarm");
    FAILS(bt_library_set_global(game.library, "alram", &value), BT_ERROR_NOT_FOUND, "alarm");
    FAILS(bt_library_set_global(game.library, "alarm", NUMBER(1)), BT_ERROR_VALUE, "alarm");
    FAILS(bt_library_declare_globals(game.library, "{}", 2), BT_ERROR_ARGUMENT, "before");
}

TEST(an_agent_is_paused_stopped_and_ticked_by_itself) {
    bt_status status;
    play(COUNTING);
    CHECK(info_of(game.agent).status == BT_NO_STATUS && info_of(game.agent).entity == 7);
    OK(bt_agent_control(game.agent, BT_PAUSE));
    frame();
    CHECK(info_of(game.agent).is_paused && info_of(game.agent).time == 0);
    OK(bt_agent_control(game.agent, BT_RESUME));
    OK(bt_agent_tick(game.agent, 0.5, &status));
    CHECK(status == BT_SUCCESS && info_of(game.agent).time == 0.5);
    OK(bt_agent_control(game.agent, BT_STOP));
    frame();
    CHECK(info_of(game.agent).is_stopped && get("n").as.number == 1);
    OK(bt_agent_control(game.agent, BT_RESTART));
    CHECK(frame() == BT_SUCCESS && get("n").as.number == 2);
}

TEST(an_agent_can_run_once) {
    const bt_agent_options options = {.size = sizeof options, .run_once = 1};
    OK(load(COUNTING));
    OK(bt_agent_new(game.manager, game.tree, &options, &game.agent));
    frame();
    frame();
    CHECK(info_of(game.agent).is_stopped && get("n").as.number == 1);
}

static double ticks_of_all(int frames) {
    bt_agent agents[100];
    size_t count;
    double sum = 0;
    while (frames--) {
        frame();
    }
    OK(bt_manager_agents(game.manager, agents, COUNT(agents), &count));
    for (size_t index = 0; index < count; index++) {
        game.agent = agents[index];
        sum += get("n").as.number;
        OK(set("n", NUMBER(0)));
    }
    return sum;
}

TEST(a_crowd_ticks_in_one_call_with_a_cap_and_periods) {
    size_t count;
    OK(load(COUNTING));
    for (int index = 0; index < 40; index++) {
        OK(bt_agent_new(game.manager, game.tree, NULL, &game.agent));
    }
    OK(bt_manager_agents(game.manager, NULL, 0, &count));
    CHECK(count == 40 && ticks_of_all(2) == 80);
    OK(bt_manager_set_frame_cap(game.manager, 10));
    CHECK(ticks_of_all(4) == 40);
    OK(bt_manager_set_frame_cap(game.manager, 0));
    OK(bt_agent_set_period(game.agent, 4));
    CHECK(info_of(game.agent).period == 4 && ticks_of_all(8) == 39 * 8 + 2);
}

static int32_t is_alive(void *world, bt_entity entity) { return entity != *(bt_entity *)world; }

static uint64_t despawn_count(void *world) { return *(bt_entity *)world; }

TEST(a_variable_that_holds_a_despawned_entity_becomes_null) {
    bt_entity despawned = 0;
    const bt_manager_options options = {.size = sizeof options,
                                        .world = &despawned,
                                        .is_alive = is_alive,
                                        .despawn_count = despawn_count};
    OK(bt_free(game.manager));
    OK(bt_manager_new(game.library, &options, &game.manager));
    play(JSON({"blackboard": [{"name": "target", "type": "entity"}],
               "root": {"type": "Sequence", "children": [
                   {"type": "BlackboardExists", "abortType": "self", "config": {"key": "target"}},
                   {"type": "Idle"}]}}));
    OK(set("target", ENTITY(3)));
    CHECK(frame() == BT_RUNNING && frame() == BT_RUNNING);
    despawned = 3;
    CHECK(frame() == BT_FAILURE && get("target").type == BT_NULL);
}

TEST(events_are_drained_in_order_even_after_their_agent_is_removed) {
    bt_event event = {.size = sizeof event};
    play(JSON({"root": {"type": "Sequence", "children": [
        {"type": "EmitEvent", "config": {"event": "one"}},
        {"type": "EmitEvent", "config": {"event": "two", "payload": 2}}]}}));
    frame();
    OK(bt_manager_drain(game.manager, &event));
    CHECK(strcmp(event.name.data, "one") == 0 && event.payload.type == BT_NULL);
    OK(bt_agent_remove(game.agent));
    OK(bt_manager_drain(game.manager, &event));
    CHECK(event.payload.as.number == 2 && event.entity == UINT64_MAX);
    RETURNS(bt_manager_drain(game.manager, &event), BT_NO_VALUE);
}
