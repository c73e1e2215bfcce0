// The header's features and their misuse. It is built with and without exceptions and RTTI.
// Its argument is an empty folder.

// Windows, Qt and Unreal define these before a game includes the header.
#include <algorithm>
#include <clocale>
#include <cmath>
#include <fstream>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>
#define min(a, b) !
#define max(a, b) !
#define emit !
#define check(x) !
#define verify(x) !
#define ensure(x) !

#include "test.hpp"

namespace {

using bt::Entity;
using bt::Key;
using bt::List;
using bt::Out;
using bt::Value;
using std::optional;
using std::string_view;

struct Sword {
    int bonus;
};

void values() {
    CHECK(Value().type() == BT_UNSET && Value(nullptr).type() == BT_NULL);
    CHECK(Value(static_cast<const char *>(nullptr)).type() == BT_NULL);
    CHECK(Value(true).to<bool>() == true && !Value(1).to<bool>() && !Value(true).to<int>());
    CHECK(Value(0).to<int>() == 0 && Value(2.5F).to<double>() == 2.5 && !Value(2.5).to<int>());
    CHECK(Value(255).to<std::uint8_t>() == 255 && !Value(256).to<std::uint8_t>());
    CHECK(Value(-128).to<std::int8_t>() == -128 && !Value(-129).to<std::int8_t>());
    CHECK(!Value(-1).to<unsigned>() && !Value(0x1p63).to<std::int64_t>());
    CHECK(Value(0x1p63).to<std::uint64_t>() && !Value(0x1p64).to<std::uint64_t>());
    CHECK(!Value(NAN).to<int>() && !Value(1e300).to<float>() && Value(0.5).to<float>() == 0.5F);
    char buffer[] = "text";
    CHECK(Value(buffer).to<std::string>() == "text");

    Game game;
    game.start(R"({"type": "Idle"})", R"({"name": "x", "type": "any"})");
    const auto through = [&](Value value) {
        game.set("x", value);
        return game.get("x");
    };
    CHECK(through(std::string("a\0é", 4)).to<string_view>() == string_view("a\0é", 4));
    CHECK(through(string_view()).to<string_view>() == "");
    CHECK(through(bt::Vec2{1, 2}).to<bt::Vec2>()->y == 2 && !game.get("x").to<bt::Vec3>());
    CHECK(through(bt::Vec3{1, 2, 3}).to<bt::Vec3>()->z == 3);
    CHECK(through(Entity{1ULL << 60}).to<Entity>() == Entity{1ULL << 60});
    CHECK(has(std::string(through(bt::Json{R"({"a": 1})"}).to<bt::Json>()->text), R"("a")"));
    Sword sword{4};
    CHECK(through(&sword).to<Sword *>() == &sword);
    const List list = *through(List({1, "two", List({true})})).to<List>();
    CHECK(list.size() == 3 && list[1].to<string_view>() == "two" && list[3].type() == BT_UNSET);
    CHECK(list.end() - list.begin() == 3 && (*list[2].to<List>())[0].to<bool>() == true);
    CHECK(through(List()).to<List>()->size() == 0);
    CHECK(through(nullptr).type() == BT_NULL && through({}).type() == BT_UNSET);
}

enum class Gait { walk = 10, run = -3, fly = 4 };

const std::vector<bt::Option<Gait>> gaits = {{Gait::walk, "walk", "Slowly."}, {Gait::run, "run"}};

void fields_of_every_type() {
    Game game;
    Sword sword{4};
    int calls = 0;
    game.define(bt::action("All", Field<bool>("flag").default_value(true),
                           Field<float>("ratio").default_value(0.1),
                           Field<int>("count").default_value(-2),
                           Field<string_view>("text").default_value("a\"\\\né"),
                           Field<Gait>("gait", gaits).default_value(Gait::run).bindable(),
                           Field<bt::Vec2>("flat").default_value({1.5, 2}),
                           Field<bt::Vec3>("place").default_value({1, 2, 3e-9}),
                           Field<List>("list").default_value(List({1, "b"})),
                           Field<Value>("any").default_value(bt::Json{"[null]"}),
                           Field<Entity>("who"), Field<Sword *>("sword"),
                           Field<optional<int>>("limit"), Field<optional<Gait>>("next", gaits))
                    .tick([&](Context &, bool flag, float ratio, int count, string_view text,
                              Gait gait, bt::Vec2 flat, bt::Vec3 place, List list, Value any,
                              Entity who, Sword *held, optional<int> limit, optional<Gait> next) {
                        CHECK(who == Entity{9} && held == &sword);
                        if (calls++ == 0) {
                            CHECK(flag && ratio == 0.1F && count == -2 && text == "a\"\\\né");
                            CHECK(gait == Gait::run && flat.x == 1.5 && place.z == 3e-9);
                            CHECK(list[1].to<string_view>() == "b" && any.to<List>()->size() == 1);
                            CHECK(!limit && !next);
                        } else {
                            CHECK(!flag && count == 5 && text == "hi" && gait == Gait::walk);
                            CHECK(flat.y == 4 && list.size() == 0 && any.type() == BT_NULL);
                            CHECK(limit == 0 && next == Gait::run);
                        }
                        return Status::success;
                    }));
    const char *variables = R"({"name": "e", "type": "entity"}, {"name": "s", "type": "object"},
                               {"name": "g", "type": "string", "default": "Walk"})";
    for (const char *root : {R"({"type": "All", "bindings": {"who": "e", "sword": "s"}})",
                             R"({"type": "All", "bindings": {"who": "e", "sword": "s", "gait": "g"},
          "config": {"flag": false, "count": 5, "text": "hi", "flat": {"x": 3, "y": 4}, "list": [],
                     "any": null, "limit": 0, "next": "run"}})"}) {
        game.start(root, variables);
        game.set("e", Entity{9});
        game.set("s", &sword);
        CHECK(game.tick() == Status::success);
    }
    CHECK(calls == 2);
}

void metadata() {
    Game game;
    game.define(bt::condition("Near",
                              Field<std::uint8_t>("metres")
                                  .range(0.1F, 1e3)
                                  .description("How far.")
                                  .aliases({"meters"})
                                  .bindable(),
                              Field<Gait>("gait", gaits).default_value(Gait::walk))
                    .display_name("Is near")
                    .category("First")
                    .category("Senses")
                    .description("Says \"yes\".")
                    .aliases({"Close", "Nearby"})
                    .pure()
                    .tick([](const Context &, int metres, Gait) { return metres < 5; }));
    game.define(
        bt::condition("Old").deprecated("Use Near.").chance().tick([](const Context &context) {
            return context.random() < 1;
        }));
    const std::string manifest = game.library.manifest().value();
    for (const char *part : {"Is near", "Senses", R"(Says \"yes\".)", "How far.", "Slowly.",
                             "Use Near.", "Nearby", R"("min": 0.1,)"}) {
        expect(has(manifest, part), part, __FILE__, __LINE__);
    }
    CHECK(has(game.library.json_schema().value(), "How far."));

    CHECK_ERROR(game.load(R"({"type": "Near"})"), BT_ERROR_LOAD, "metres");
    for (const auto &[metres, problem] : {std::pair{"0", "0.1 to"},
                                          {"1.5", "whole"},
                                          {"256", "256 does not fit the C++ type of the field"}}) {
        const std::string config = std::string(R"("config": {"metres": )") + metres + "}";
        CHECK_ERROR(game.load(R"({"type": "Near", )" + config + "}"), BT_ERROR_LOAD, problem);
    }
    game.start(R"({"type": "Near", "bindings": {"metres": "m"}})",
               R"({"name": "m", "type": "number", "default": 4})");
    CHECK(game.tick() == Status::success);
    game.set("m", 255);
    CHECK(game.tick() == Status::failure && game.messages.empty());
    game.set("m", 256);
    CHECK(game.tick() == Status::failure);
    CHECK_MESSAGE(game, BT_MESSAGE_FAULT, "the field `metres`");
}

void rejected_node_types() {
    Game game;
    const auto alive = std::make_shared<int>();
    const auto tick = [alive](Context &, auto...) { return Status::success; };
    auto &library = game.library;
    CHECK_ERROR(library.register_node(bt::action("A")), BT_ERROR_NULL, "tick");
    const Field<Gait> gait("gait", gaits);
    CHECK_ERROR(library.register_node(bt::action("A", gait, gait).tick(tick)), BT_ERROR_ARGUMENT,
                "twice");
    CHECK_ERROR(library.register_node(bt::action("A", Field(gait).default_value(Gait::fly))),
                BT_ERROR_ARGUMENT, "none of its options");
    CHECK_ERROR(library.register_node(bt::action("\xff").tick(tick)), BT_ERROR_UTF8, "meta");
    game.define(bt::action("A").tick(tick));
    CHECK_ERROR(library.register_node(bt::action("A").tick(tick)), BT_ERROR_ARGUMENT, "already");
    CHECK(alive.use_count() == 3);
    // The agent keeps the lambda, whatever else is destroyed.
    game.start(R"({"type": "A"})");
    game.library = {};
    game.tree = {};
    CHECK(game.tick() == Status::success && alive.use_count() == 3);
    game.manager = {};
    CHECK(alive.use_count() == 2);
}

void variables_and_events() {
    Game game;
    game.define(bt::action("Add", Field<Key<int>>("from").default_value("a"),
                           Field<Out<double>>("to"), Field<optional<Out<string_view>>>("note"))
                    .tick([](Context &context, Key<int> from, Out<double> to,
                             optional<Out<string_view>> note) {
                        CHECK(context.entity() == Entity{7} && context.dt() == 1);
                        CHECK(context.world<Game>().agent != bt::Agent());
                        const optional<int> number = context.get(from);
                        if (!number) {
                            context.unset(to);
                            return Status::failure;
                        }
                        context.set(to, context.get(to).value_or(0) + *number);
                        if (note) {
                            context.set(*note, std::string(40, 'x'));
                        }
                        if (const optional<Value> ping = context.received("ping")) {
                            context.emit_event("pong", *ping);
                            context.emit_event(std::string("done"));
                            context.log("answered", BT_LEVEL_WARNING);
                        }
                        return Status::success;
                    }));
    const char *variables = R"({"name": "a", "type": "number", "default": 2},
        {"name": "b", "type": "number"}, {"name": "n", "type": "string"})";
    game.start(R"({"type": "Add", "config": {"to": "b", "note": "n"}})", variables);
    game.agent.send("ping", "hello").value();
    CHECK(game.tick() == Status::success && game.tick() == Status::success);
    CHECK(game.get("b").to<int>() == 4 && game.get("n").to<string_view>()->size() == 40);
    CHECK_MESSAGE(game, BT_MESSAGE_LOG, "answered");
    std::string seen;
    CHECK(game.manager.drain([&](const bt::Event &event) {
        CHECK(event.agent == game.agent && event.entity == Entity{7} && event.agent.info());
        seen += std::string(event.name) + event.payload.to<std::string>().value_or("-");
    }));
    CHECK(seen == "ponghellodone-");

    game.set("a", {});
    CHECK(game.tick() == Status::failure && game.get("b").type() == BT_UNSET);
    game.set("a", 1.5);
    CHECK(game.tick() == Status::failure);
    CHECK_MESSAGE(game, BT_MESSAGE_FAULT, "holds 1.5");
    CHECK_ERROR(game.agent.set(game.tree.variable("a").value(), "x"), BT_ERROR_VALUE, "number");
    CHECK_ERROR(game.tree.variable("nothing"), BT_ERROR_NOT_FOUND, "nothing");
    CHECK_ERROR(game.load(R"({"type": "Add", "config": {"to": "n"}})", variables), BT_ERROR_LOAD,
                "string");
    game.start(R"({"type": "Add", "config": {"to": "b"}})", variables);
    CHECK(game.tick() == Status::success && game.get("n").type() == BT_UNSET);
}

struct Countdown {
    int left = 3;
};

struct alignas(32) Wide {
    int left = 3;
};

struct Large {
    char padding[500] = {};
    int left = 3;
};

// It cannot be copied or moved, and counts how many there are.
struct Pinned {
    static inline int count = 0;
    Pinned() { count++; }
    Pinned(const Pinned &) = delete;
    ~Pinned() { count--; }
    int left = 3;
};

template <class State> auto countdown(std::string &log) {
    return bt::action<State>("Count")
        .tick([&log](Context &, State &state) {
            CHECK(reinterpret_cast<std::uintptr_t>(&state) % alignof(State) == 0);
            log += std::to_string(state.left);
            return --state.left > 0 ? Status::running : Status::success;
        })
        .end([&log](Context &context, State &state) {
            log += (context.ending() == Status::halted ? "h" : "e") + std::to_string(state.left);
        });
}

void ticks(const Game &game, int count) {
    while (count-- > 0) {
        game.tick();
    }
}

// Returns the log of a node that runs, is halted, and goes back to a save and to a checkpoint.
template <class Make> std::string history(Make make) {
    Game game;
    std::string log;
    game.define(make(log));
    game.start(R"({"type": "Count"})");
    ticks(game, 4);
    const std::string save = game.manager.save().value();
    const bt::Checkpoint checkpoint = game.manager.checkpoint().value();
    game.agent.restart().value();
    log += " ";
    game.manager.restore(save).value();
    ticks(game, 1);
    log += " ";
    game.manager.roll_back(checkpoint).value();
    ticks(game, 1);
    log += game.messages.empty() ? "" : " changed";
    game.messages.clear();
    return log;
}

void state() {
    const char *resumed = "321e03h2 2 2";
    CHECK(history(countdown<Countdown>) == resumed);
    CHECK(history(countdown<Wide>) == resumed);
    CHECK(history(countdown<Large>) == resumed);
    CHECK(history(countdown<Pinned>) == "321e03h2 3 3 changed" && Pinned::count == 0);
    const auto kept = [](std::string &log) { return countdown<Countdown>(log).keeps_state(); };
    CHECK(history(kept) == "321e00e-1 -1e-2 -1e-2");
}

void saved_state() {
    const auto node = [](std::uint16_t version, std::string &log) {
        return bt::action<std::string>("Spell")
            .state_version(version)
            .tick([&log](Context &, std::string &word) {
                log = word += 'a';
                return Status::running;
            })
            .saving([](const std::string &word) { return word; },
                    [version](string_view bytes, std::uint32_t saved) -> bt::Result<std::string> {
                        if (saved > version) {
                            return bt::Error("too new");
                        }
                        return std::string(bytes) + (saved < version ? "+" : "");
                    });
    };
    std::string save;
    std::string log;
    for (const auto &[version, word] : {std::pair{1, "a"}, {1, "aa"}, {2, "aa+a"}, {0, "a"}}) {
        Game game;
        game.define(node(static_cast<std::uint16_t>(version), log));
        game.start(R"({"type": "Spell"})");
        CHECK(save.empty() || game.agent.restore(save));
        if (version == 0) {
            CHECK_MESSAGE(game, BT_MESSAGE_CHANGE, "too new");
        }
        const bt::Checkpoint checkpoint = game.manager.checkpoint().value();
        const std::uint64_t hash = game.manager.hash().value();
        game.tick();
        CHECK(log == word && game.manager.hash().value() != hash);
        save = game.agent.save().value();
        game.manager.roll_back(checkpoint).value();
        CHECK(game.manager.hash().value() == hash);
    }

    // `saving` also takes the place of plain bytes.
    CHECK(history([](std::string &counts) {
              return countdown<Countdown>(counts).saving(
                  [](const Countdown &) { return std::string(); },
                  [](string_view, std::uint32_t) { return Countdown{9}; });
          }) == "321e03h2 9 9");
}

void parents() {
    Game game;
    std::string log;
    game.define(countdown<Countdown>(log));
    game.define(
        bt::decorator<Countdown>("While", Field<Key<bool>>("key"))
            .decides()
            .tick([](Context &context, Countdown &, Key<bool>) { return context.tick_child(); })
            .observes(bt::AbortType::lower_priority,
                      [](const Context &context, const Countdown &state, Key<bool> key) {
                          CHECK(state.left == 3);
                          return context.get(key) == true;
                      }));
    game.define(bt::service("Watch")
                    .tick([&](Context &context) { log += context.is_start() ? "S" : "s"; })
                    .end([&](Context &) { log += "!"; }));
    game.define(bt::composite("Last").tick([](Context &context) {
        const std::uint32_t last = context.child_count() - 1;
        if (context.time() == 3) {
            context.halt_child(last);
        }
        return context.tick_child(last);
    }));
    game.start(R"({"type": "Selector", "children": [
        {"type": "While", "abortType": "lower-priority", "config": {"key": "go"}, "children": [
            {"type": "Watch", "config": {"tickInterval": 2}, "children": [
                {"type": "Last", "children": [{"type": "Idle"}, {"type": "Count"}]}]}]},
        {"type": "Idle"}]})",
               R"({"name": "go", "type": "boolean", "default": false})");
    CHECK(game.tick() == Status::running && log.empty());
    game.set("go", true);
    ticks(game, 4);
    expect(log == "S3h23s21e0!", log, __FILE__, __LINE__);
}

void deferred_actions() {
    Game game;
    bt::Ticket ticket;
    int starts = 0;
    Status ending = Status::none;
    game.define(bt::action("Walk")
                    .tick([&](Context &context) {
                        starts++;
                        ticket = context.defer();
                        return Status::running;
                    })
                    .end([&](Context &context) { ending = context.ending(); }));
    CHECK(!ticket.finish(true));
    game.start(R"({"type": "Walk"})");
    CHECK(game.manager.tick(1) && game.manager.tick(1) && game.agent.info().value().is_asleep);
    std::thread([&] { CHECK(ticket.finish(false) && !ticket.finish(true)); }).join();
    CHECK(game.manager.tick(1) && starts == 1 && ending == Status::failure);
    CHECK(game.manager.tick(1) && ticket.finish(true) && game.tick() == Status::success);
    CHECK(game.tick() == Status::running && game.agent.remove());
    CHECK(ending == Status::halted && !ticket.finish(true));
}

struct Graveyard {
    std::uint64_t deaths = 0;
    std::uint64_t despawn_count() const { return deaths; }
};

bool is_alive(const Graveyard &world, Entity entity) { return entity.id >= world.deaths; }

void agents_and_managers() {
    Game game;
    int naps = 0;
    game.define(bt::action("Nap").tick([&](Context &context) {
        naps++;
        context.sleep(3);
        return context.is_due(0, 3) ? Status::success : Status::running;
    }));
    game.tree = game.load(R"({"type": "Nap"})", R"({"name": "e", "type": "entity"})").value();
    game.agent = game.manager.add(game.tree, {{5}, 1, true}).value();
    for (int frame = 0; frame < 5; frame++) {
        game.manager.tick(1).value();
    }
    const auto info = [&] { return game.agent.info().value(); };
    CHECK(naps == 2 && info().is_stopped && info().entity == 5);
    CHECK(game.agent.restart() && !info().is_stopped);
    CHECK(game.agent.pause() && info().is_paused && game.agent.resume() && !info().is_paused);
    CHECK(game.agent.stop() && info().is_stopped && game.agent.restart());
    CHECK(game.agent.set_period(4) && info().period == 4);

    game.set("e", Entity{1});
    const std::string save = game.manager.save().value();
    const bt::MapEntity map = [](Entity old) {
        return old.id == 5 ? optional(Entity{50}) : std::nullopt;
    };
    CHECK(game.manager.restore(save, map) && info().entity == 50 && !game.get("e").to<Entity>());
    CHECK(game.manager.agents().value() == std::vector{game.manager.agent(game.agent.id())});
    CHECK_ERROR(game.manager.restore("{"), BT_ERROR_SAVE, "");

    Graveyard world;
    game.manager =
        bt::Manager::create<nullptr, is_alive, &Graveyard::despawn_count>(game.library, world)
            .value();
    CHECK_ERROR(game.agent.info(), BT_ERROR_STALE, "");
    game.agent = game.manager.add(game.tree, {{5}}).value();
    CHECK(game.manager.add(game.tree, {{6}}) && game.manager.set_frame_cap(1));
    game.set("e", Entity{0});
    CHECK(game.manager.tick(0.1) && naps == 3 && game.get("e").to<Entity>());
    world.deaths++;
    CHECK(game.manager.set_frame_cap(0) && game.manager.tick(0.1));
    CHECK(game.get("e").type() == BT_NULL);
}

void misuse() {
    CHECK_ERROR(bt::Library().load("a"), BT_ERROR_NULL, "");
    CHECK_ERROR(bt::Manager::create(bt::Library()), BT_ERROR_NULL, "");
    CHECK_ERROR(bt::Manager().agents(), BT_ERROR_NULL, "");
    CHECK_ERROR(bt::Manager().drain([](const bt::Event &) {}), BT_ERROR_NULL, "");
    CHECK_ERROR(bt::Agent().tick(1), BT_ERROR_NULL, "");
    CHECK(bt::Result<>().error().code() == BT_OK);

    Game game;
    std::function<Status(Context &)> work;
    game.define(bt::action("Work").tick([&](Context &context) { return work(context); }));
    game.start(R"({"type": "Work"})");
    const auto faults = [&](const char *text, std::function<Status(Context &)> now) {
        work = std::move(now);
        CHECK(game.tick() == Status::failure);
        CHECK_MESSAGE(game, BT_MESSAGE_FAULT, text);
    };
    faults("no p\xef\xbf\xbdth", [](Context &context) { return context.fault("no p\xe4th"); });
    faults("must return", [](Context &) { return Status::halted; });
    faults("no child", [](Context &context) { return context.tick_child(); });
    faults("no field", [](Context &context) {
        context.set(Out<int>(), 1);
        return Status::success;
    });
    work = [&](Context &) {
        CHECK_ERROR(game.agent.remove(), BT_ERROR_BUSY, "");
        CHECK_ERROR(game.manager.tick(1), BT_ERROR_BUSY, "");
        return Status::success;
    };
    CHECK(game.tick() == Status::success);

    const char *nothing = nullptr;
    CHECK_ERROR(game.library.load(nothing), BT_ERROR_NULL, "name");
    CHECK_ERROR(game.agent.send("\xff"), BT_ERROR_UTF8, "");
    CHECK_ERROR(game.manager.tick(-1), BT_ERROR_ARGUMENT, "dt");
    Game other;
    CHECK_ERROR(other.manager.add(game.tree), BT_ERROR_FOREIGN, "");
    CHECK_ERROR(other.manager.roll_back(game.manager.checkpoint().value()), BT_ERROR_FOREIGN, "");

    // Moving an owner, even onto itself, frees nothing.
    bt::Manager moved = std::move(game.manager);
    bt::Manager &same = moved;
    moved = std::move(same);
    CHECK(game.manager.handle() == 0 && game.agent.remove());
    CHECK_ERROR(game.agent.pause(), BT_ERROR_STALE, "");
}

void files_globals_and_reload() {
    const auto tree_that_sets = [](const char *number) {
        return std::string(R"({"name": "a", "root": {"type": "SetBlackboardValue",
            "config": {"key": "score", "value": )") +
               number + "}}}";
    };
    std::map<std::string, std::string> files = {{"ai/a.bt.json", tree_that_sets("1")}};
    std::vector<std::string> codes;
    bt::LibraryOptions options;
    options.on_message = [&](const bt::Message &message) { codes.emplace_back(message.code); };
    options.read_file = [&](const char *path) -> bt::Result<std::string> {
        if (has(path, "locked")) {
            return bt::Error("the pack is locked");
        }
        if (files.count(path) == 0) {
            return bt::Error("", BT_ERROR_NOT_FOUND);
        }
        return files[path];
    };
    CHECK_ERROR(bt::Library::create(options), BT_ERROR_ARGUMENT, "list_files");
    options.list_files = [](const char *) { return std::vector<std::string>{"b", "ai/a.bt.json"}; };
    bt::Library library = bt::Library::create(options).value();
    library.declare_globals(R"({"score": 0})").value();
    library.load_folder("ai").value();
    bt::Manager manager = bt::Manager::create(library).value();
    CHECK(manager.add(library.find("a").value()));
    const auto score = [&] {
        CHECK(library.set_global("score", 0) && manager.tick(1));
        return library.get_global("score").value().to<int>();
    };
    CHECK(score() == 1 && !library.reload().value());
    files["ai/a.bt.json"] = tree_that_sets("2");
    CHECK(library.reload().value() && score() == 2 && codes.empty());
    files["ai/a.bt.json"] = R"({"name": "a", "root": {"type": "Idel"}})";
    CHECK_ERROR(library.reload(), BT_ERROR_LOAD, "Idel");
    CHECK(score() == 2 && codes.size() == 1 && has(codes[0], "unknown"));
    CHECK_ERROR(library.load("locked.bt.json"), BT_ERROR_LOAD, "the pack is locked");
    CHECK_ERROR(library.find("b"), BT_ERROR_NOT_FOUND, "");
    CHECK_ERROR(library.get_global("scor"), BT_ERROR_NOT_FOUND, "score");
}

void editor(const std::string &folder) {
    std::ofstream(folder + "/a.bt.json") << R"({"name": "a", "root": {"type": "Idle"}})";
    Game game;
    game.library.load_folder(folder).value();
    CHECK(game.manager.add(game.library.find("a").value()));
    CHECK(game.library.watch(folder) && !game.library.reload().value());
    bt::Editor server = bt::Editor::start(game.library, folder).value();
    CHECK(has(server.url().value(), "http://127.0.0.1:"));
    CHECK(game.manager.tick(1) && !server.sync().value());
    CHECK_ERROR(bt::Editor::start(game.library, folder + "/missing"), BT_ERROR_SYSTEM, "missing");
}

#ifdef __cpp_exceptions

// Every callback calls `reach` with its name, and the one that is chosen throws.
std::string thrower;

void reach(const char *name) {
    if (thrower == name) {
        throw std::runtime_error(thrower + " threw");
    }
}

struct Fragile {
    Fragile() { reach("constructor"); }
    std::string text = std::string(40, 'x');
};

void exceptions_in_nodes() {
    Game game;
    int ends = 0;
    game.define(
        bt::decorator<Fragile>("Outer")
            .tick([](Context &context, Fragile &) { return context.tick_child(); })
            .end([](Context &, Fragile &) { reach("end"); })
            .observes(bt::AbortType::self,
                      [](const Context &, const Fragile &) { return reach("allows"), true; })
            .saving([](const Fragile &state) { return reach("save"), state.text; },
                    [](string_view, std::uint32_t) { return reach("load"), Fragile(); }));
    game.define(bt::action<Wide>("Inner")
                    .tick([](Context &, Wide &state) {
                        state.left = 0;
                        if (thrower == "int") {
                            throw 1;
                        }
                        return reach("tick"), Status::running;
                    })
                    .end([&](Context &, Wide &state) { ends += state.left == 0 ? 1 : 100; }));
    game.start(R"({"type": "Outer", "abortType": "self", "children": [{"type": "Inner"}]})");
    for (const char *name : {"tick", "int"}) {
        thrower = name;
        CHECK(game.tick() == Status::failure);
        CHECK_MESSAGE(game, BT_MESSAGE_FAULT, thrower == "int" ? "not a std::" : "tick threw");
    }
    CHECK(ends == 2);
    thrower = "constructor";
    CHECK(game.tick() == Status::failure);
    CHECK_MESSAGE(game, BT_MESSAGE_FAULT, "constructor threw");

    const auto while_running = [&](const char *name) {
        thrower = "";
        CHECK(game.agent.restart() && game.tick() == Status::running);
        thrower = name;
    };
    while_running("allows");
    game.tick();
    CHECK_MESSAGE(game, BT_MESSAGE_FAULT, "allows threw");
    while_running("end");
    CHECK(game.agent.stop());
    CHECK_MESSAGE(game, BT_MESSAGE_FAULT, "end threw");
    while_running("load");
    CHECK_ERROR(game.manager.checkpoint(), BT_ERROR_CALLBACK, "load threw");
    CHECK(game.manager.restore(game.manager.save().value()));
    CHECK_MESSAGE(game, BT_MESSAGE_CHANGE, "load threw");
    while_running("save");
    CHECK_ERROR(game.manager.checkpoint(), BT_ERROR_CALLBACK, "save threw");
    CHECK(game.manager.restore(game.manager.save().value()));
    CHECK_MESSAGE(game, BT_MESSAGE_CHANGE, "could not be saved");

    while_running("map");
    const bt::MapEntity map = [](Entity entity) { return reach("map"), entity; };
    CHECK_ERROR(game.manager.restore(game.manager.save().value(), map), BT_ERROR_CALLBACK,
                "map threw");
    CHECK(game.agent.info().value().entity == 7);
}

struct FragileWorld {
    std::string faults;
    void on_message(const bt::Message &message) {
        reach("on_message");
        faults += message.kind == BT_MESSAGE_FAULT ? message.text : "";
    }
    bool is_alive(Entity) const { return reach("is_alive"), true; }
    std::uint64_t despawn_count() const { return reach("despawn_count"), 0; }
};

// `run` checks what the two message callbacks leave on standard error.
void exceptions_elsewhere() {
    bt::LibraryOptions options;
    options.on_message = [](const bt::Message &) { reach("on_diagnostic"); };
    options.read_file = [](const char *path) -> bt::Result<std::string> {
        if (!has(path, "a.bt.json")) {
            return bt::Error("", BT_ERROR_NOT_FOUND);
        }
        reach("read_file");
        return std::string(R"({"blackboard": [{"name": "e", "type": "entity"}],
            "root": {"type": "Log", "config": {"message": "hello"}}})");
    };
    options.list_files = [](const char *) {
        return reach("list_files"), std::vector<std::string>{"ai/a.bt.json"};
    };
    bt::Library library = bt::Library::create(options).value();
    for (const char *name : {"read_file", "list_files"}) {
        thrower = name;
        CHECK_ERROR(library.load_folder("ai"), BT_ERROR_LOAD, (thrower + " threw").c_str());
    }
    thrower = "on_diagnostic";
    try {
        library.load("missing.bt.json").value();
        CHECK(false);
    } catch (const bt::Error &error) {
        CHECK(error.code() == BT_ERROR_LOAD && has(error.what(), "missing.bt.json"));
    }

    using World = FragileWorld;
    World world;
    bt::Manager manager =
        bt::Manager::create<&World::on_message, &World::is_alive, &World::despawn_count>(library,
                                                                                         world)
            .value();
    const bt::Tree tree = library.load("ai/a.bt.json").value();
    const bt::Variable variable = tree.variable("e").value();
    const bt::Agent agent = manager.add(tree).value();
    agent.set(variable, Entity{3}).value();
    for (const char *name : {"is_alive", "despawn_count", "on_message"}) {
        thrower = name;
        CHECK(manager.tick(1) && agent.get(variable).value().to<Entity>() == Entity{3});
    }
    CHECK(has(world.faults, "is_alive threw") && has(world.faults, "despawn_count threw"));
}

#endif

} // namespace

int main(int argc, char **argv) {
    CHECK(argc == 2);
    if (string_view(argv[1]) == "--unchecked") {
        bt::Library().load("a").value();
        return 0;
    }
    // `run` chooses a locale whose decimal point is not a full stop.
    CHECK(std::setlocale(LC_NUMERIC, "") && std::to_string(0.5) != "0.500000");
    values();
    fields_of_every_type();
    metadata();
    rejected_node_types();
    variables_and_events();
    state();
    saved_state();
    parents();
    deferred_actions();
    agents_and_managers();
    misuse();
    files_globals_and_reload();
    editor(argv[1]);
#ifdef __cpp_exceptions
    exceptions_in_nodes();
    exceptions_elsewhere();
#endif
}
