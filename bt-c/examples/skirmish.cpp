// A knight against a goblin and a witch: examples/skirmish, with its five nodes written in C++.
// Its argument is the path of fighter.bt.json.

#include <algorithm>
#include <bt.hpp>
#include <cmath>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

namespace {

using bt::Context;
using bt::Field;
using bt::Status;

constexpr double dt = 0.1;

struct Weapon {
    double bonus;
};

struct Fighter {
    std::string name;
    bool is_monster;
    bt::Vec2 position;
    double health;
    bt::Agent agent = {};
};

double distance(bt::Vec2 a, bt::Vec2 b) { return std::hypot(b.x - a.x, b.y - a.y); }

// A fighter's entity is its index.
struct World {
    std::vector<Fighter> fighters;
    double time = 0;

    void say(bt::Entity who, const char *what) const {
        std::printf("%4.1fs  The %s %s.\n", time, fighters[who.id].name.c_str(), what);
    }

    void on_message(const bt::Message &message) const {
        if (message.kind == BT_MESSAGE_LOG) {
            say({message.entity}, message.summary);
        } else {
            std::fprintf(stderr, "%s\n", message.text);
        }
    }

    bool is_alive(bt::Entity entity) const { return fighters[entity.id].health > 0; }

    std::optional<bt::Entity> nearest_enemy(const Fighter &me) const {
        std::optional<bt::Entity> nearest;
        double least = HUGE_VAL;
        for (bt::Entity other; other.id < fighters.size(); other.id++) {
            const double gap = distance(me.position, fighters[other.id].position);
            if (fighters[other.id].is_monster != me.is_monster && is_alive(other) && gap < least) {
                nearest = other;
                least = gap;
            }
        }
        return nearest;
    }

    void resolve(const bt::Event &attack) {
        const bt::List parts = attack.payload.to<bt::List>().value();
        const bt::Entity victim = parts[0].to<bt::Entity>().value();
        const double damage = parts[1].to<double>().value();
        const char *verb = parts[2].to<bool>().value() ? "hexes" : "hits";
        fighters[victim.id].health -= damage;
        char what[80];
        std::snprintf(what, sizeof what, "%s the %s for %g", verb, fighters[victim.id].name.c_str(),
                      damage);
        say(attack.entity, what);
        if (!is_alive(victim)) {
            say(victim, "falls");
        }
    }
};

// The nodes.

enum class AttackType { melee, ranged, magic };

auto attack() {
    using Target = bt::Key<bt::Entity>;
    using Held = std::optional<bt::Key<const Weapon *>>;
    const std::vector<bt::Option<AttackType>> types = {
        {AttackType::melee, "melee"}, {AttackType::ranged, "ranged"}, {AttackType::magic, "magic"}};
    return bt::action(
               "AttackAction", Field<double>("damage").default_value(10).range(0, 999).bindable(),
               Field<AttackType>("attackType", types).default_value(AttackType::melee).bindable(),
               Field<Target>("target").default_value("target"), Field<Held>("weapon"))
        .display_name("Attack")
        .category("Combat")
        .description("Deals damage to the target, and fails without one.")
        .tick([](Context &context, double damage, AttackType type, Target target, Held held) {
            const std::optional<bt::Entity> victim = context.get(target);
            if (!victim) {
                return Status::failure;
            }
            if (const auto weapon = held ? context.get(*held) : std::nullopt) {
                damage += (*weapon)->bonus;
            }
            // The game works out what comes of it.
            context.emit_event("attack", bt::List({*victim, damage, type == AttackType::magic}));
            return Status::success;
        });
}

auto move_to_position() {
    return bt::action("MoveToPosition", Field<bt::Vec2>("targetPosition").bindable(),
                      Field<double>("speed").default_value(5).range(0).bindable(),
                      Field<double>("arrivalDistance").default_value(0.5).range(0))
        .category("Movement")
        .description("Walks in a straight line, and never past the place.")
        .tick([](Context &context, bt::Vec2 target, double speed, double arrival) {
            bt::Vec2 &me = context.world<World>().fighters[context.entity().id].position;
            const double gap = distance(me, target);
            if (gap <= arrival) {
                return Status::success;
            }
            const double step = speed * context.dt();
            const double share = std::min(step / gap, 1.0);
            me = {me.x + (target.x - me.x) * share, me.y + (target.y - me.y) * share};
            return gap - step <= arrival ? Status::success : Status::running;
        });
}

auto delay() {
    return bt::action<double>("DelayAction",
                              Field<double>("duration").default_value(1).range(0).bindable())
        .display_name("Delay")
        .category("Timing")
        .description("Does nothing for a time.")
        .tick([](Context &context, double &started, double duration) {
            if (context.is_start()) {
                started = context.time();
            }
            context.sleep(started + duration);
            return context.is_due(started, duration) ? Status::success : Status::running;
        });
}

enum class Operator { equals, not_equals, greater, less, greater_or_equal, less_or_equal };

auto check_health() {
    const std::vector<bt::Option<Operator>> operators = {
        {Operator::equals, "equals"},
        {Operator::not_equals, "notEquals"},
        {Operator::greater, "greaterThan"},
        {Operator::less, "lessThan"},
        {Operator::greater_or_equal, "greaterOrEqual"},
        {Operator::less_or_equal, "lessOrEqual"},
    };
    return bt::condition("CheckHealth",
                         Field<double>("threshold").default_value(50).range(0).bindable(),
                         Field<Operator>("operator", operators).default_value(Operator::greater))
        .category("Combat")
        .description("Compares the health of the character with a threshold.")
        .tick([](const Context &context, double limit, Operator comparison) {
            const double health = context.world<World>().fighters[context.entity().id].health;
            const bool holds[] = {(health == limit), (health != limit), (health > limit),
                                  (health < limit),  (health >= limit), (health <= limit)};
            return holds[static_cast<int>(comparison)];
        });
}

auto retry() {
    return bt::decorator<int>("RetryDecorator",
                              Field<int>("maxRetries").default_value(3).range(1, 10).bindable())
        .decides()
        .display_name("Retry")
        .category("Flow")
        .description("Gives its child another try, in the next tick, each time that it fails.")
        .tick([](Context &context, int &retries, int most) {
            const Status status = context.tick_child();
            return status == Status::failure && retries++ < most ? Status::running : status;
        });
}

// The game.

// Returns whether anybody has won within a minute.
bool fight(World &world, bt::Manager &manager, const bt::Tree &tree) {
    const bt::Variable target = tree.variable("target").value();
    const bt::Variable target_position = tree.variable("targetPosition").value();
    while (world.time < 60) {
        world.time += dt;
        for (bt::Entity me; me.id < world.fighters.size(); me.id++) {
            const bt::Agent agent = world.fighters[me.id].agent;
            if (!world.is_alive(me)) {
                agent.stop().value();
                continue;
            }
            const std::optional<bt::Entity> enemy = world.nearest_enemy(world.fighters[me.id]);
            if (!enemy) {
                world.say(me, "has won");
                return true;
            }
            agent.set(target, *enemy).value();
            agent.set(target_position, world.fighters[enemy->id].position).value();
            // Each blow lands before the next fighter moves. A crowd would use `manager.tick`.
            agent.tick(dt).value();
            manager.drain([&](const bt::Event &event) { world.resolve(event); }).value();
        }
    }
    return false;
}

} // namespace

int main(int argc, char **argv) {
    bt::Library library = bt::Library::create().value();
    library.register_node(attack()).value();
    library.register_node(move_to_position()).value();
    library.register_node(delay()).value();
    library.register_node(check_health()).value();
    library.register_node(retry()).value();
    const bt::Result<bt::Tree> loaded = library.load(argc > 1 ? argv[1] : "fighter.bt.json");
    if (!loaded) {
        std::fprintf(stderr, "%s\n", loaded.error().what());
        return 1;
    }
    const bt::Tree &tree = loaded.value();
    // For a variable that is written once. One that is written in every frame is looked up once.
    const auto set = [&](const Fighter &fighter, const char *name, bt::Value value) {
        fighter.agent.set(tree.variable(name).value(), value).value();
    };

    World world{{
        {"knight", false, {0, 0}, 80},
        {"goblin", true, {9, 0}, 25},
        {"witch", true, {12, 6}, 20},
    }};
    bt::Manager manager =
        bt::Manager::create<&World::on_message, &World::is_alive>(library, world).value();
    for (bt::Entity entity; entity.id < world.fighters.size(); entity.id++) {
        Fighter &fighter = world.fighters[entity.id];
        fighter.agent = manager.add(tree, {entity, entity.id}).value();
        set(fighter, "home", fighter.position);
    }
    const Weapon sword{4};
    set(world.fighters[0], "weapon", &sword);
    set(world.fighters[1], "fleeBelow", 10);
    set(world.fighters[2], "style", "magic");
    set(world.fighters[2], "strength", 9);
    return fight(world, manager, tree) ? 0 : 1;
}
