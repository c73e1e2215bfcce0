// A game whose nodes have each kind of state, and check every state that they are given.

#include <bt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check((condition), #condition)
#define OK(call) CHECK((call) == BT_OK)

enum { MAX_TRAILS = 1024, MAX_STEPS = 32 };

// An object as a state. They come from a pool, so that any other address is noticed.
typedef struct Trail {
    bool is_live;
    size_t length;
    unsigned char steps[MAX_STEPS];
} Trail;

static Trail trails[MAX_TRAILS];
static int live_trails;
static bt_library library;
static bt_tree tree;
static bt_manager manager;
static bt_agent first;

static void check(bool holds, const char *condition) {
    if (!holds) {
        fprintf(stderr, "expected %s\nlast error: %s\n", condition, bt_last_error());
        abort();
    }
}

static Trail *live(const void *state) {
    const size_t index = ((uintptr_t)state - (uintptr_t)trails) / sizeof(Trail);
    CHECK(index < MAX_TRAILS && state == &trails[index] && trails[index].is_live);
    return &trails[index];
}

static bt_result load_trail(void *user, const void *data, size_t size, uint32_t version,
                            void **state) {
    (void)user;
    if (version != 1 || size > MAX_STEPS) {
        return bt_error("it is not a trail");
    }
    CHECK(live_trails++ < MAX_TRAILS);
    Trail *trail = trails;
    while (trail->is_live) {
        trail++;
    }
    *trail = (Trail){.is_live = true, .length = size};
    memcpy(trail->steps, data, size);
    *state = trail;
    return BT_OK;
}

static bt_result create_trail(void *user, void **state) {
    return load_trail(user, "", 0, 1, state);
}

static void drop_trail(void *user, void *state) {
    (void)user;
    live(state)->is_live = false;
    live_trails--;
}

static bt_result save_trail(void *user, const void *state, bt_sink sink) {
    (void)user;
    return bt_write(sink, live(state)->steps, live(state)->length);
}

static bt_status walk(bt_context context, const bt_call *call) {
    (void)context;
    Trail *trail = live(call->state);
    if (trail->length >= 5) {
        return BT_SUCCESS;
    }
    trail->steps[trail->length++] = 'w';
    return BT_RUNNING;
}

static void end_walk(bt_context context, const bt_call *call) {
    (void)context;
    live(call->state);
}

// Writes every byte of a plain state, whose size is `user`.
static bt_status count(bt_context context, const bt_call *call) {
    (void)context;
    unsigned char *bytes = call->state;
    for (size_t index = 0; index < *(const uint32_t *)call->user; index++) {
        bytes[index]++;
    }
    return bytes[0] % 4 == 0 ? BT_SUCCESS : BT_RUNNING;
}

static void ignore(void *user, const bt_message *message) {
    (void)user;
    CHECK(message->summary[0] != '\0');
}

static void load_tree(void) {
    static struct {
        const char *meta;
        uint32_t size;
    } counters[] = {{BT_META({"name": "Count", "kind": "action"}), 4},
                     {BT_META({"name": "CountMore", "kind": "action"}), 20},
                      {BT_META({"name": "CountMost", "kind": "action"}), 130}};
    const bt_library_options options = {.size = sizeof options, .on_message = ignore};
    OK(bt_library_new(&options, &library));
    for (size_t index = 0; index < sizeof counters / sizeof *counters; index++) {
        const bt_node_type counter = {.size = sizeof counter,
                                      .meta = counters[index].meta,
                                      .tick = count,
                                      .user = &counters[index].size,
                                      .state_size = counters[index].size};
        OK(bt_library_register(library, &counter));
    }
    const bt_node_type walker = {
        .size = sizeof walker,
        .meta = BT_META({"name": "Walk", "kind": "action"}), .tick = walk, .end = end_walk,
                        .state_version = 1, .create_state = create_trail, .drop_state = drop_trail,
                        .save_state = save_trail, .load_state = load_trail};
    OK(bt_library_register(library, &walker));
    const char *globals = BT_META({"day": 1});
    OK(bt_library_declare_globals(library, globals, strlen(globals)));
    const char *json =
        BT_META({"blackboard": [{"name": "target", "type": "entity"}],
        "root": {"type": "Parallel", "children": [{"type": "Walk"}, {"type": "Count"},
            {"type": "Sequence", "children": [{"type": "CountMore"}, {"type": "Walk"}]},
            {"type": "CountMost"}]}});
    OK(bt_library_add(library, "main", json, strlen(json)));
    OK(bt_library_load(library, "main", &tree));
}

static void start_game(void) {
    if (!library) {
        load_tree();
    }
    OK(bt_free(manager));
    CHECK(live_trails == 0);
    const bt_manager_options options = {.size = sizeof options, .on_message = ignore};
    OK(bt_manager_new(library, &options, &manager));
    const bt_agent_options agent = {.size = sizeof agent, .entity = 7};
    OK(bt_agent_new(manager, tree, &agent, &first));
}

// Returns a hash of the state after these frames.
static uint64_t play(int frames) {
    for (int frame = 0; frame < frames; frame++) {
        OK(bt_manager_tick(manager, 0.25));
    }
    uint64_t hash;
    OK(bt_manager_hash(manager, &hash));
    return hash;
}

static int32_t keep_odd(void *user, bt_entity *entity) {
    (void)user;
    return (int32_t)(*entity % 2);
}

// The result lasts until the next call.
const char *game_save_after(int frames, bool is_one_agent) {
    start_game();
    play(frames);
    bt_text save;
    OK(is_one_agent ? bt_agent_save(first, &save) : bt_manager_save(manager, &save));
    return save.data;
}

// Returns the game's next save, or NULL if this one was refused.
const char *game_resume(const void *data, size_t size) {
    start_game();
    const uint64_t before = play(1);
    const bt_restore_options options = {.size = sizeof options, .map_entity = keep_odd};
    if (bt_manager_restore(manager, data, size, &options) != BT_OK &&
        bt_agent_restore(first, data, size, &options) != BT_OK) {
        CHECK(bt_last_error()[0] != '\0' && play(0) == before);
        return NULL;
    }
    bt_checkpoint checkpoint;
    OK(bt_manager_checkpoint(manager, &checkpoint));
    const uint64_t later = play(5);
    OK(bt_manager_roll_back(manager, checkpoint));
    CHECK(play(5) == later);
    OK(bt_free(checkpoint));
    bt_text save;
    OK(bt_manager_save(manager, &save));
    return save.data;
}
