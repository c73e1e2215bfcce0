// The shuffled guard with its five nodes in C. Its arguments are the tree and the number of frames.
// It reads `dist ammo` for each guard, and prints the frames' seconds and the checksum.

#include <bt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { HP, DIST, AMMO, ACTS };

#define VARIABLE(name)                                                                             \
    "{\"name\":\"" name "\",\"default\":\"" name                                                   \
    "\",\"type\":\"variable\",\"holds\":\"number\",\"writes\":true}"
#define ACTION(name)                                                                               \
    "{\"name\":\"" name "\",\"kind\":\"action\",\"fields\":[" VARIABLE("hp") "," VARIABLE(         \
        "dist") "," VARIABLE("ammo") "," VARIABLE("acts") "]}"

static void add(bt_context context, uint32_t field, double amount) {
    double number;
    bt_get_number(context, field, &number);
    bt_set_number(context, field, number + amount);
}

static bt_status flee(bt_context context, const bt_call *call) {
    const uint32_t ticks = ++*(uint32_t *)call->state;
    add(context, DIST, 4);
    add(context, ACTS, 1);
    if (ticks == 3) {
        bt_set_number(context, HP, 100);
    }
    return ticks == 3 ? BT_SUCCESS : BT_RUNNING;
}

static bt_status shoot(bt_context context, const bt_call *call) {
    (void)call;
    add(context, AMMO, -1);
    add(context, HP, -9);
    add(context, ACTS, 2);
    return BT_SUCCESS;
}

static bt_status reload(bt_context context, const bt_call *call) {
    const uint32_t ticks = ++*(uint32_t *)call->state;
    if (ticks == 2) {
        bt_set_number(context, AMMO, 4);
        add(context, ACTS, 3);
    }
    return ticks == 2 ? BT_SUCCESS : BT_RUNNING;
}

static bt_status chase(bt_context context, const bt_call *call) {
    (void)call;
    add(context, DIST, -3);
    add(context, ACTS, 5);
    return BT_SUCCESS;
}

static bt_status patrol(bt_context context, const bt_call *call) {
    const uint32_t ticks = ++*(uint32_t *)call->state;
    add(context, DIST, -1);
    add(context, ACTS, 7);
    return ticks == 4 ? BT_SUCCESS : BT_RUNNING;
}

static const bt_node_type node_types[] = {
    {sizeof(bt_node_type), .meta = ACTION("Flee"), .tick = flee, .state_size = 4},
    {sizeof(bt_node_type), .meta = ACTION("Shoot"), .tick = shoot},
    {sizeof(bt_node_type), .meta = ACTION("Reload"), .tick = reload, .state_size = 4},
    {sizeof(bt_node_type), .meta = ACTION("Chase"), .tick = chase},
    {sizeof(bt_node_type), .meta = ACTION("Patrol"), .tick = patrol, .state_size = 4},
};

static void must(bt_result result) {
    if (result < 0) {
        fprintf(stderr, "%s\n", bt_last_error());
        exit(EXIT_FAILURE);
    }
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: guard TREE FRAMES\n", stderr);
        return EXIT_FAILURE;
    }
    bt_library library;
    bt_tree tree;
    bt_manager manager;
    bt_variable dist;
    bt_variable ammo;
    bt_variable acts;
    must(bt_library_new(NULL, &library));
    for (size_t index = 0; index < sizeof node_types / sizeof *node_types; index++) {
        must(bt_library_register(library, &node_types[index]));
    }
    must(bt_library_load(library, argv[1], &tree));
    must(bt_manager_new(library, NULL, &manager));
    must(bt_tree_variable(tree, "dist", &dist));
    must(bt_tree_variable(tree, "ammo", &ammo));
    must(bt_tree_variable(tree, "acts", &acts));

    char line[64];
    while (fgets(line, sizeof line, stdin)) {
        char *rest = line;
        bt_agent agent;
        must(bt_agent_new(manager, tree, NULL, &agent));
        must(bt_agent_set(agent, dist, &(bt_value){BT_NUMBER, .as.number = strtod(rest, &rest)}));
        must(bt_agent_set(agent, ammo, &(bt_value){BT_NUMBER, .as.number = strtod(rest, &rest)}));
    }

    const double start = now();
    for (long frames = strtol(argv[2], NULL, 10); frames > 0; frames--) {
        must(bt_manager_tick(manager, 1.0 / 60));
    }
    const double seconds = now() - start;

    size_t count;
    must(bt_manager_agents(manager, NULL, 0, &count));
    bt_agent *agents = calloc(count, sizeof *agents);
    must(bt_manager_agents(manager, agents, count, &count));
    double checksum = 0;
    for (size_t index = 0; index < count; index++) {
        bt_value value;
        must(bt_agent_get(agents[index], acts, &value));
        checksum += value.as.number;
    }
    free(agents);
    printf("%.9f %.0f\n", seconds, checksum);
    return EXIT_SUCCESS;
}
