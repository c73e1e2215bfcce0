// The shuffled guard with its five nodes in C. Its arguments are the tree and the number of frames.
// It reads `dist ammo` for each guard, and prints the frames' seconds and the checksum.

#include <bt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define VARIABLE(name)                                                                             \
    "{\"name\":\"" name "\",\"default\":\"" name                                                   \
    "\",\"type\":\"variable\",\"holds\":\"number\",\"writes\":true}"
#define ACTION(name, fields)                                                                       \
    "{\"name\":\"" name "\",\"kind\":\"action\",\"fields\":[" fields "," VARIABLE("acts") "]}"
#define HP VARIABLE("hp")
#define DIST VARIABLE("dist")
#define AMMO VARIABLE("ammo")

static bt_status flee(bt_context context, const bt_call *call) {
    (void)context;
    double *hp = call->numbers[0], *dist = call->numbers[1], *acts = call->numbers[2];
    const uint32_t ticks = ++*(uint32_t *)call->state;
    *dist += 4;
    *acts += 1;
    if (ticks == 3) {
        *hp = 100;
    }
    return ticks == 3 ? BT_SUCCESS : BT_RUNNING;
}

static bt_status shoot(bt_context context, const bt_call *call) {
    (void)context;
    double *hp = call->numbers[0], *ammo = call->numbers[1], *acts = call->numbers[2];
    *ammo -= 1;
    *hp -= 9;
    *acts += 2;
    return BT_SUCCESS;
}

static bt_status reload(bt_context context, const bt_call *call) {
    (void)context;
    double *ammo = call->numbers[0], *acts = call->numbers[1];
    const uint32_t ticks = ++*(uint32_t *)call->state;
    if (ticks == 2) {
        *ammo = 4;
        *acts += 3;
    }
    return ticks == 2 ? BT_SUCCESS : BT_RUNNING;
}

static bt_status chase(bt_context context, const bt_call *call) {
    (void)context;
    double *dist = call->numbers[0], *acts = call->numbers[1];
    *dist -= 3;
    *acts += 5;
    return BT_SUCCESS;
}

static bt_status patrol(bt_context context, const bt_call *call) {
    (void)context;
    double *dist = call->numbers[0], *acts = call->numbers[1];
    const uint32_t ticks = ++*(uint32_t *)call->state;
    *dist -= 1;
    *acts += 7;
    return ticks == 4 ? BT_SUCCESS : BT_RUNNING;
}

static const bt_node_type node_types[] = {
    {sizeof(bt_node_type), .meta = ACTION("Flee", HP "," DIST), .tick = flee, .state_size = 4},
    {sizeof(bt_node_type), .meta = ACTION("Shoot", HP "," AMMO), .tick = shoot},
    {sizeof(bt_node_type), .meta = ACTION("Reload", AMMO), .tick = reload, .state_size = 4},
    {sizeof(bt_node_type), .meta = ACTION("Chase", DIST), .tick = chase},
    {sizeof(bt_node_type), .meta = ACTION("Patrol", DIST), .tick = patrol, .state_size = 4},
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
