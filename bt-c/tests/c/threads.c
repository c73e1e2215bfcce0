// Handles on several threads.

#include "check.h"

#include <pthread.h>
#include <sched.h>

enum { THREADS = 3, AGENTS = 20, FRAMES = 20 };

static bt_status add_one(bt_context context, const bt_call *call) {
    bt_value count;
    bt_get(context, 0, &count);
    bt_set(context, 0, NUMBER(count.as.number + 1));
    *(double *)call->world += count.as.number;
    sched_yield();
    return BT_SUCCESS;
}

static void *run_a_manager(void *sum) {
    const bt_manager_options options = {.size = sizeof options, .world = sum};
    bt_manager manager;
    bt_agent agent;
    CHECK(strcmp(bt_last_error(), "") == 0);
    OK(bt_manager_new(game.library, &options, &manager));
    for (int index = 0; index < AGENTS; index++) {
        OK(bt_agent_new(manager, game.tree, NULL, &agent));
    }
    for (int index = 0; index < FRAMES; index++) {
        OK(bt_manager_tick(manager, 1));
    }
    OK(bt_free(manager));
    return NULL;
}

TEST(managers_of_one_library_tick_at_once) {
    pthread_t threads[THREADS];
    double sums[THREADS] = {0};
    add_node(NODE(.tick = add_one,
                  .meta = JSON({"name": "Add", "kind": "action", "fields": [
        {"name": "to", "type": "variable", "holds": "number", "writes": true, "default": "n"}]})));
    OK(load(JSON({"blackboard": {"n": 1}, "root": {"type": "Add"}})));
    bt_error("an error of the main thread");
    for (int index = 0; index < THREADS; index++) {
        CHECK(pthread_create(&threads[index], NULL, run_a_manager, &sums[index]) == 0);
    }
    for (int index = 0; index < THREADS; index++) {
        CHECK(pthread_join(threads[index], NULL) == 0);
        CHECK(sums[index] == AGENTS * (FRAMES * (FRAMES + 1.0) / 2));
    }
}

typedef struct Errand {
    bt_context context;
    bt_ticket ticket;
} Errand;

static void *meddle(void *argument) {
    const Errand *errand = argument;
    FAILS(bt_manager_tick(game.manager, 1), BT_ERROR_BUSY, "manager");
    FAILS(bt_sleep(errand->context, 1), BT_ERROR_STALE, "context");
    OK(bt_finish(errand->ticket, BT_SUCCESS));
    return NULL;
}

static bt_status wait_for_thread(bt_context context, const bt_call *call) {
    (void)call;
    pthread_t thread;
    Errand errand = {context, 0};
    OK(bt_defer(context, &errand.ticket));
    CHECK(pthread_create(&thread, NULL, meddle, &errand) == 0 && pthread_join(thread, NULL) == 0);
    return BT_RUNNING;
}

TEST(during_a_tick_another_thread_can_finish_a_ticket_and_nothing_else) {
    add_node(NODE(.meta = JSON({"name": "Errand", "kind": "action"}), .tick = wait_for_thread));
    play(JSON({"root": {"type": "Errand"}}));
    CHECK(frame() == BT_SUCCESS);
}
