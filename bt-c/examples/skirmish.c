// A knight against a goblin and a witch: examples/skirmish, with its five nodes written in C.
// Its argument is the path of fighter.bt.json.

#include <bt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DT 0.1
#define FIGHTERS 3

typedef struct Weapon {
    double bonus;
} Weapon;

// A fighter's entity is its index.
typedef struct Fighter {
    const char *name;
    int is_monster;
    double x, y;
    double health;
    bt_agent agent;
} Fighter;

typedef struct World {
    Fighter fighters[FIGHTERS];
    double time;
} World;

static Fighter *fighter_of(const bt_call *call) {
    return &((World *)call->world)->fighters[call->entity];
}

// The nodes. Each has an enum of its fields, in the order of its metadata.

enum { DAMAGE, ATTACK_TYPE, TARGET, WEAPON };
enum { MELEE, RANGED, MAGIC };

static const char attack_meta[] = BT_META({
    "name": "AttackAction", "kind": "action", "displayName": "Attack", "category": "Combat",
    "description": "Deals damage to the target, and fails without one.",
    "fields": [
        { "name": "damage", "type": "number", "default": 10, "min": 0, "max": 999, "bindable": true },
        { "name": "attackType", "type": "options", "default": "melee", "bindable": true,
          "options": [{ "name": "melee" }, { "name": "ranged" }, { "name": "magic" }] },
        { "name": "target", "type": "variable", "holds": "entity", "default": "target" },
        { "name": "weapon", "type": "optional", "default": null,
          "item": { "type": "variable", "holds": "object" } }
    ]
});

static bt_status attack(bt_context context, const bt_call *call) {
    bt_value target;
    bt_value weapon;
    if (bt_get(context, TARGET, &target) != BT_OK) {
        return BT_FAILURE;
    }
    double damage = call->fields[DAMAGE].as.number;
    if (bt_get(context, WEAPON, &weapon) == BT_OK && weapon.type == BT_POINTER) {
        damage += ((const Weapon *)weapon.as.pointer)->bonus;
    }
    // The game works out what comes of it.
    const bt_value parts[] = {
        target,
        {.type = BT_NUMBER, .as.number = damage},
        {.type = BT_BOOLEAN, .as.boolean = call->fields[ATTACK_TYPE].option == MAGIC},
    };
    bt_emit(context, "attack", &(bt_value){.type = BT_LIST, .as.list = {parts, 3}});
    return BT_SUCCESS;
}

enum { TARGET_POSITION, SPEED, ARRIVAL_DISTANCE };

static const char move_meta[] =
    BT_META({
    "name": "MoveToPosition", "kind": "action", "category": "Movement",
    "description": "Walks in a straight line, and never past the place.",
    "fields": [
        { "name": "targetPosition", "type": "vector2", "bindable": true },
        { "name": "speed", "type": "number", "default": 5, "min": 0, "bindable": true },
        { "name": "arrivalDistance", "type": "number", "default": 0.5, "min": 0 }
    ]
});

static bt_status move_to_position(bt_context context, const bt_call *call) {
    (void)context;
    Fighter *me = fighter_of(call);
    const double *target = call->fields[TARGET_POSITION].as.vector;
    const double step = call->fields[SPEED].as.number * call->dt;
    const double arrival = call->fields[ARRIVAL_DISTANCE].as.number;
    const double distance = hypot(target[0] - me->x, target[1] - me->y);
    if (distance <= arrival) {
        return BT_SUCCESS;
    }
    const double share = fmin(step / distance, 1);
    me->x += (target[0] - me->x) * share;
    me->y += (target[1] - me->y) * share;
    return distance - step <= arrival ? BT_SUCCESS : BT_RUNNING;
}

enum { DURATION };

static const char delay_meta[] =
    BT_META({
    "name": "DelayAction", "kind": "action", "displayName": "Delay", "category": "Timing",
    "description": "Does nothing for a time.",
    "fields": [{ "name": "duration", "type": "number", "default": 1, "min": 0, "bindable": true }]
});

static bt_status delay(bt_context context, const bt_call *call) {
    double *started = call->state;
    const double duration = call->fields[DURATION].as.number;
    if (call->is_start) {
        *started = call->time;
    }
    bt_sleep(context, *started + duration);
    return BT_IS_DUE(call, *started, duration) ? BT_SUCCESS : BT_RUNNING;
}

enum { THRESHOLD, OPERATOR };

static const char check_health_meta[] = BT_META({
    "name": "CheckHealth", "kind": "condition", "category": "Combat",
    "description": "Compares the health of the character with a threshold.",
    "fields": [
        { "name": "threshold", "type": "number", "default": 50, "min": 0, "bindable": true },
        { "name": "operator", "type": "options", "default": "greaterThan", "options": [
            { "name": "equals" }, { "name": "notEquals" }, { "name": "greaterThan" },
            { "name": "lessThan" }, { "name": "greaterOrEqual" }, { "name": "lessOrEqual" }
        ] }
    ]
});

static bt_status check_health(bt_context context, const bt_call *call) {
    (void)context;
    const double health = fighter_of(call)->health;
    const double limit = call->fields[THRESHOLD].as.number;
    const int holds[] = {
        health == limit,  health != limit, (health > limit),
        (health < limit), health >= limit, health <= limit,
    };
    return holds[call->fields[OPERATOR].option];
}

enum { MAX_RETRIES };

static const char retry_meta[] = BT_META({
    "name": "RetryDecorator", "kind": "decorator", "decides": true,
    "displayName": "Retry", "category": "Flow",
    "description": "Gives its child another try, in the next tick, each time that it fails.",
    "fields": [
        { "name": "maxRetries", "type": "integer", "default": 3, "min": 1, "max": 10, "bindable": true }
    ]
});

static bt_status retry(bt_context context, const bt_call *call) {
    int *retries = call->state;
    bt_status status;
    bt_tick_child(context, 0, &status);
    if (status == BT_FAILURE && *retries < call->fields[MAX_RETRIES].as.number) {
        ++*retries;
        return BT_RUNNING;
    }
    return status;
}

static const bt_node_type node_types[] = {
    {sizeof(bt_node_type), .meta = attack_meta, .tick = attack},
    {sizeof(bt_node_type), .meta = move_meta, .tick = move_to_position},
    {sizeof(bt_node_type), .meta = delay_meta, .tick = delay, .state_size = sizeof(double)},
    {sizeof(bt_node_type), .meta = check_health_meta, .tick = check_health},
    {sizeof(bt_node_type), .meta = retry_meta, .tick = retry, .state_size = sizeof(int)},
};

// The game.

static bt_result must(bt_result result) {
    if (result < 0) {
        fprintf(stderr, "%s\n", bt_last_error());
        exit(EXIT_FAILURE);
    }
    return result;
}

static void say(const World *world, bt_entity who, const char *what) {
    printf("%4.1fs  The %s %s.\n", world->time, world->fighters[who].name, what);
}

static void on_message(void *world, const bt_message *message) {
    if (message->kind == BT_MESSAGE_LOG) {
        say(world, message->entity, message->summary);
    } else {
        fprintf(stderr, "%s\n", message->text);
    }
}

static int32_t is_alive(void *world, bt_entity entity) {
    return ((const World *)world)->fighters[entity].health > 0;
}

// Returns -1 if no enemy is left.
static int nearest_enemy(const World *world, const Fighter *me) {
    int nearest = -1;
    double least = INFINITY;
    for (int index = 0; index < FIGHTERS; index++) {
        const Fighter *other = &world->fighters[index];
        const double distance = hypot(other->x - me->x, other->y - me->y);
        if (other->is_monster != me->is_monster && other->health > 0 && distance < least) {
            nearest = index;
            least = distance;
        }
    }
    return nearest;
}

static void resolve(World *world, const bt_event *attack) {
    const bt_value *parts = attack->payload.as.list.items;
    Fighter *victim = &world->fighters[parts[0].as.entity];
    victim->health -= parts[1].as.number;
    char what[80];
    snprintf(what, sizeof what, "%s the %s for %g", parts[2].as.boolean ? "hexes" : "hits",
             victim->name, parts[1].as.number);
    say(world, attack->entity, what);
    if (victim->health <= 0) {
        say(world, parts[0].as.entity, "falls");
    }
}

// For a variable that is written once. One that is written in every frame keeps its handle.
static void set_once(bt_tree tree, bt_agent agent, const char *name, bt_value value) {
    bt_variable variable;
    must(bt_tree_variable(tree, name, &variable));
    must(bt_agent_set(agent, variable, &value));
    bt_free(variable);
}

static bt_value position_of(const Fighter *fighter) {
    return (bt_value){.type = BT_VECTOR2, .as.vector = {fighter->x, fighter->y}};
}

// Returns whether anybody has won within a minute.
static int fight(World *world, bt_manager manager, bt_variable target, bt_variable position) {
    while (world->time < 60) {
        world->time += DT;
        for (bt_entity me = 0; me < FIGHTERS; me++) {
            const bt_agent agent = world->fighters[me].agent;
            if (!is_alive(world, me)) {
                must(bt_agent_control(agent, BT_STOP));
                continue;
            }
            const int enemy = nearest_enemy(world, &world->fighters[me]);
            if (enemy < 0) {
                say(world, me, "has won");
                return 1;
            }
            const bt_value who = {.type = BT_ENTITY, .as.entity = (bt_entity)enemy};
            const bt_value where = position_of(&world->fighters[enemy]);
            must(bt_agent_set(agent, target, &who));
            must(bt_agent_set(agent, position, &where));
            // Each blow lands before the next fighter moves. A crowd would use `bt_manager_tick`.
            must(bt_agent_tick(agent, DT, NULL));
            bt_event event = {.size = sizeof event};
            while (must(bt_manager_drain(manager, &event)) == BT_OK) {
                resolve(world, &event);
            }
        }
    }
    return 0;
}

int main(int argc, char **argv) {
    World world = {.fighters = {
                       {.name = "knight", .health = 80},
                       {.name = "goblin", .is_monster = 1, .x = 9, .health = 25},
                       {.name = "witch", .is_monster = 1, .x = 12, .y = 6, .health = 20},
                   }};
    bt_library library;
    must(bt_library_new(NULL, &library));
    for (size_t index = 0; index < sizeof node_types / sizeof *node_types; index++) {
        must(bt_library_register(library, &node_types[index]));
    }
    bt_tree tree;
    must(bt_library_load(library, argc > 1 ? argv[1] : "fighter.bt.json", &tree));

    const bt_manager_options options = {sizeof options, .world = &world, .on_message = on_message,
                                        .is_alive = is_alive};
    bt_manager manager;
    must(bt_manager_new(library, &options, &manager));
    for (bt_entity entity = 0; entity < FIGHTERS; entity++) {
        Fighter *fighter = &world.fighters[entity];
        const bt_agent_options who = {sizeof who, .entity = entity, .seed = entity};
        must(bt_agent_new(manager, tree, &who, &fighter->agent));
        set_once(tree, fighter->agent, "home", position_of(fighter));
    }
    Weapon sword = {4};
    const bt_agent knight = world.fighters[0].agent;
    const bt_agent goblin = world.fighters[1].agent;
    const bt_agent witch = world.fighters[2].agent;
    set_once(tree, knight, "weapon", (bt_value){.type = BT_POINTER, .as.pointer = &sword});
    set_once(tree, goblin, "fleeBelow", (bt_value){.type = BT_NUMBER, .as.number = 10});
    set_once(tree, witch, "style", (bt_value){.type = BT_TEXT, .as.text = {"magic", 5}});
    set_once(tree, witch, "strength", (bt_value){.type = BT_NUMBER, .as.number = 9});

    bt_variable target;
    bt_variable position;
    must(bt_tree_variable(tree, "target", &target));
    must(bt_tree_variable(tree, "targetPosition", &position));
    const int is_won = fight(&world, manager, target, position);

    bt_free(position);
    bt_free(target);
    bt_free(manager);
    bt_free(tree);
    bt_free(library);
    return is_won ? EXIT_SUCCESS : EXIT_FAILURE;
}
