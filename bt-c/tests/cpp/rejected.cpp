// Mistakes that must not compile. `run` looks for each comment's text in the compiler's errors.

#include <bt.hpp>

using bt::Context;
using bt::Field;
using bt::Status;

enum class Gait { walk };

void mistakes(Context &context, const Context &condition, bt::Library &library, bt::Tree &tree) {
    // error: tick must take its state as a State &
    bt::action<int>("A").tick([](Context &, int) { return Status::success; });
    // error: tick must take the context, the state if there is one, and the fields
    bt::action("A", Field<int>("a")).tick([](Context &) { return Status::success; });
    // error: a condition has no end
    bt::condition("A").end([](Context &) {});
    // error: only a decorator observes
    bt::action("A").observes(bt::AbortType::both, [](const Context &) { return true; });
    // error: for text, use std::string_view
    library.register_node(bt::action("A", Field<std::string>("a"))).value();
    // error: a field of an enum needs its options
    Field<Gait>("a").bindable();
    // error: only a number has a range
    Field<bool>("a").range(0, 1);
    // error: a field that names a variable cannot be bound
    Field<bt::Key<int>>("a").bindable();
    // error: an entity or a pointer has no default
    Field<bt::Entity>("a").default_value({1});
    // error: no matching member function for call to 'set'
    context.set(bt::Key<int>(), 1);
    // error: 'this' argument to member function 'emit_event' has type 'const
    condition.emit_event("a");
    // error: from 'const char16_t[5]' to 'bt::Value'
    bt::Value(u"wide");
    // error: copy constructor of 'bt::Tree'
    bt::Tree copy = tree;
    // error: pass the world itself
    bt::Tree *world = &tree;
    bt::Manager::create(library, world).value();
}

void unchecked(bt::Manager &manager) {
    // error: ignoring return value
    manager.tick(1);
}
