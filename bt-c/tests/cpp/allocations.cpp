// A steady tick allocates nothing, in C++ or in the library. It counts calls of glibc's `malloc`,
// so it does not run under Valgrind.

#include "test.hpp"

namespace {
std::size_t allocations = 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void *__libc_malloc(std::size_t);
void *__libc_calloc(std::size_t, std::size_t);
void *__libc_realloc(void *, std::size_t);

void *malloc(std::size_t size) noexcept { return allocations++, __libc_malloc(size); }
void *calloc(std::size_t count, std::size_t size) noexcept {
    return allocations++, __libc_calloc(count, size);
}
void *realloc(void *old, std::size_t size) noexcept {
    return allocations++, __libc_realloc(old, size);
}
}
// NOLINTEND(bugprone-reserved-identifier)

namespace {

enum class Gait { walk, run };

struct Steps {
    int left = 3;
};

// Returns the allocations in 100 frames, after 100 others.
std::size_t count(Game &game) {
    const bt::Variable speed = game.tree.variable("speed").value();
    std::size_t before = 0;
    for (int frame = 0; frame < 200; frame++) {
        before = frame == 100 ? allocations : before;
        game.agent.set(speed, frame).value();
        game.manager.tick(0.1).value();
        game.manager.drain([](const bt::Event &) {}).value();
        game.agent.get(speed).value();
    }
    return allocations - before;
}

} // namespace

int main() {
    Game game;
    int runs = 0;
    game.define(bt::action<Steps>("Walk", Field<float>("speed").bindable(),
                                  Field<std::string_view>("name").bindable(),
                                  Field<Gait>("gait", {{Gait::walk, "walk"}, {Gait::run, "run"}})
                                      .default_value(Gait::run),
                                  Field<bt::Out<double>>("total").default_value("total"))
                    .tick([](Context &context, Steps &steps, float speed, std::string_view, Gait,
                             bt::Out<double> total) {
                        context.set(total, context.get(total).value_or(0) + double{speed});
                        return --steps.left > 0 ? Status::running : Status::success;
                    })
                    .end([&](Context &, Steps &, auto...) { runs++; }));
    game.define(bt::condition("Ready").tick([](const Context &) { return true; }));
    game.define(bt::service("Look").tick([](Context &) {}));
    game.define(bt::decorator<std::string>("Keep").keeps_state().tick(
        [](Context &context, std::string &) { return context.tick_child(); }));
    game.define(bt::action<std::string>("Own").tick(
        [](Context &, std::string &) { return Status::success; }));
    const char *variables =
        R"({"name": "speed", "type": "number"}, {"name": "total", "type": "number"},
        {"name": "name", "type": "string", "default": "a name too long for a small string"})";

    game.start(R"({"type": "Keep", "children": [{"type": "Look", "children": [
        {"type": "Sequence", "children": [{"type": "Ready", "abortType": "self"},
            {"type": "Walk", "bindings": {"speed": "speed", "name": "name"}}]}]}]})",
               variables);
    const std::size_t steady = count(game);
    expect(steady == 0 && runs == 66, std::to_string(steady) + " allocations", __FILE__, __LINE__);

    // A state that is not plain is created for each run.
    game.start(R"({"type": "Own"})", variables);
    CHECK(count(game) >= 100);
}
