// bt: behavior trees for games. This header is C++17, and docs/cpp.md is its manual. It needs
// neither exceptions nor RTTI. The licence is MIT or Apache-2.0.
//
// Each function keeps the rules about threads that bt.h states for the C function it calls.
// `bt::detail` may change in any release.

#ifndef BT_HPP
#define BT_HPP

#include "bt.h"

#include <cfloat>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace bt {

// Errors

/// A `BT_ERROR_*` code and its message.
class Error : public std::exception {
public:
    explicit Error(std::string message, bt_result code = BT_ERROR_CALLBACK)
        : message_(std::move(message)), code_(code) {}

    bt_result code() const noexcept { return code_; }
    const char *what() const noexcept override { return message_.c_str(); }

private:
    std::string message_;
    bt_result code_;
};

template <class T = void> class Result;

/// Success, or an error.
template <> class [[nodiscard]] Result<void> {
public:
    Result() = default;
    Result(Error error) : error_(std::move(error)) {}

    /// Returns true if there is no error.
    explicit operator bool() const noexcept { return !error_; }

    /// Returns the error. After a success its code is `BT_OK`.
    Error error() const { return error_ ? *error_ : Error("", BT_OK); }

    /// Throws the error, if there is one. Without exceptions, it prints the error and aborts.
    void value() const {
        if (error_) {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
            throw Error(*error_);
#else
            std::fprintf(stderr, "bt: %s\n", error_->what());
            std::abort();
#endif
        }
    }

private:
    std::optional<Error> error_;
};

/// A `T`, or an error. The members are those of `Result<void>`.
template <class T> class [[nodiscard]] Result {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(Error error) : outcome_(std::move(error)) {}

    explicit operator bool() const noexcept { return value_.has_value(); }
    Error error() const { return outcome_.error(); }

    T &value() & {
        outcome_.value();
        return *value_;
    }
    const T &value() const & {
        outcome_.value();
        return *value_;
    }
    T value() && { return std::move(value()); }

private:
    std::optional<T> value_;
    Result<> outcome_;
};

// Values

/// A parameter that takes a C string or a `std::string`, in UTF-8.
class CString {
public:
    CString(const char *text) : text_(text) {}
    CString(const std::string &text) : text_(text.c_str()) {}
    const char *get() const { return text_; }

private:
    const char *text_;
};

/// The game's own id for a thing in its world.
struct Entity {
    bt_entity id = 0;
    friend bool operator==(Entity a, Entity b) { return a.id == b.id; }
    friend bool operator!=(Entity a, Entity b) { return a.id != b.id; }
};

struct Vec2 {
    double x = 0, y = 0;
};

struct Vec3 {
    double x = 0, y = 0, z = 0;
};

/// JSON text. Any JSON can be written this way, and a JSON object is read this way.
struct Json {
    std::string_view text;
};

class Value;

/// A view of some values, which it does not own.
class List {
public:
    List() = default;
    List(const Value *items, std::size_t count) : items_(items), count_(count) {}
    template <std::size_t N> explicit List(const Value (&items)[N]) : List(items, N) {}

    std::size_t size() const { return count_; }
    const Value *begin() const { return items_; }
    const Value *end() const;
    /// Returns an unset value if `index` is past the end.
    Value operator[](std::size_t index) const;

private:
    const Value *items_ = nullptr;
    std::size_t count_ = 0;
};

namespace detail {

template <class> inline constexpr bool never = false;

// Unlike `std::isfinite`, this works under -ffast-math.
inline bool is_finite(double number) {
    std::uint64_t bits;
    std::memcpy(&bits, &number, sizeof bits);
    return (bits >> 52 & 0x7FF) != 0x7FF;
}

template <class T> struct Same { using Type = T; };

// A pointer to characters is left out, so that wide text cannot pass for an object.
template <class T, class Target = std::remove_pointer_t<T>>
inline constexpr bool is_object = std::is_pointer_v<T> &&
                                  (std::is_class_v<Target> || std::is_void_v<Target>);

template <class T> bool fits(double number) {
    if constexpr (std::is_integral_v<T>) {
        constexpr double limit =
            2 * static_cast<double>(std::uint64_t{1} << (std::numeric_limits<T>::digits - 1));
        return number >= (std::is_signed_v<T> ? -limit : 0) && number < limit &&
               std::trunc(number) == number;
    } else {
        return !std::is_same_v<T, float> || std::fabs(number) <= static_cast<double>(FLT_MAX);
    }
}

} // namespace detail

/// The value of a variable, a field or an event. Like `std::string_view`, it does not own its text
/// or its list. Every number is stored as a `double`.
class Value {
public:
    /// Creates no value. Writing this unsets a variable.
    Value() = default;
    explicit Value(const bt_value &raw) : raw_(raw) {}
    Value(std::nullptr_t) { as(BT_NULL); }
    Value(std::string_view text) { as(BT_TEXT).text = {text.data(), text.size()}; }
    Value(const std::string &text) : Value(std::string_view(text)) {}
    Value(const char *text) : Value(text ? Value(std::string_view(text)) : Value(nullptr)) {}
    Value(Vec2 v) : Value(Vec3{v.x, v.y, 0}) { as(BT_VECTOR2); }
    Value(Vec3 v) { as(BT_VECTOR3) = {{v.x, v.y, v.z}}; }
    Value(Entity entity) { as(BT_ENTITY).entity = entity.id; }
    Value(Json json) { as(BT_JSON).text = {json.text.data(), json.text.size()}; }
    Value(List list) {
        as(BT_LIST).list = {reinterpret_cast<const bt_value *>(list.begin()), list.size()};
    }

    /// Takes a `bool`, a number, or a pointer to an object of the game's.
    template <class T, std::enable_if_t<std::is_arithmetic_v<T> || detail::is_object<T>, int> = 0>
    Value(T value) {
        if constexpr (std::is_same_v<T, bool>) {
            as(BT_BOOLEAN).boolean = value;
        } else if constexpr (std::is_pointer_v<T>) {
            as(BT_POINTER).pointer = const_cast<void *>(static_cast<const void *>(value));
        } else {
            as(BT_NUMBER).number = static_cast<double>(value);
        }
    }

    /// Returns `BT_UNSET`, `BT_NULL`, `BT_NUMBER` and so on.
    bt_type type() const { return raw_.type; }
    const bt_value &raw() const { return raw_; }

    /// Returns the value if it is a `T`. A number must be in the range of `T`, and whole if `T` is
    /// an integer. What a pointer points to is not checked.
    template <class T> std::optional<T> to() const {
        const bt_content &in = raw_.as;
        if constexpr (std::is_same_v<T, Value>) {
            return *this;
        } else if constexpr (std::is_same_v<T, bool>) {
            if (type() == BT_BOOLEAN)
                return in.boolean != 0;
        } else if constexpr (std::is_arithmetic_v<T>) {
            if (type() == BT_NUMBER && detail::fits<T>(in.number))
                return static_cast<T>(in.number);
        } else if constexpr (std::is_same_v<T, std::string_view> ||
                             std::is_same_v<T, std::string>) {
            if (type() == BT_TEXT)
                return T(in.text.data, in.text.length);
        } else if constexpr (std::is_same_v<T, Vec2>) {
            if (type() == BT_VECTOR2)
                return Vec2{in.vector[0], in.vector[1]};
        } else if constexpr (std::is_same_v<T, Vec3>) {
            if (type() == BT_VECTOR3)
                return Vec3{in.vector[0], in.vector[1], in.vector[2]};
        } else if constexpr (std::is_same_v<T, Entity>) {
            if (type() == BT_ENTITY)
                return Entity{in.entity};
        } else if constexpr (std::is_same_v<T, List>) {
            if (type() == BT_LIST)
                return List(reinterpret_cast<const Value *>(in.list.items), in.list.count);
        } else if constexpr (std::is_same_v<T, Json>) {
            if (type() == BT_JSON)
                return Json{{in.text.data, in.text.length}};
        } else {
            static_assert(detail::is_object<T>, "a bt::Value cannot hold this type");
            if (type() == BT_POINTER)
                return static_cast<T>(in.pointer);
        }
        return std::nullopt;
    }

private:
    bt_content &as(bt_type type) {
        raw_.type = type;
        return raw_.as;
    }

    bt_value raw_{};
};

static_assert(sizeof(Value) == sizeof(bt_value) && std::is_standard_layout_v<Value>);

inline const Value *List::end() const { return items_ + count_; }
inline Value List::operator[](std::size_t index) const {
    return index < count_ ? items_[index] : Value();
}

/// A node returns `success`, `failure` or `running`. Only `Context::ending` returns `halted`.
enum class Status : bt_status {
    none = BT_NO_STATUS,
    failure = BT_FAILURE,
    success = BT_SUCCESS,
    running = BT_RUNNING,
    halted = BT_HALTED,
};

/// A diagnostic, a fault, a log line or a change. Its strings last until the callback returns.
using Message = bt_message;

namespace detail {

inline Result<> outcome(bt_result code) {
    return code < 0 ? Result<>(Error(bt_last_error(), code)) : Result<>();
}

// Calls a C function whose last parameter is its output, and makes a `T` from that.
template <class T, class Out, class Function, class... Arguments>
Result<T> fetch(Function function, Arguments... arguments) {
    Out out{};
    if (const bt_result code = function(arguments..., &out); code < 0) {
        return Error(bt_last_error(), code);
    }
    if constexpr (std::is_same_v<Out, bt_text>) {
        return T(out.data, out.length);
    } else {
        return T(out);
    }
}

// Every call from C into the game's code goes through here.
template <class Work, class Failed> auto guard(Work work, [[maybe_unused]] Failed failed) noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        return work();
    } catch (const std::exception &exception) {
        return failed(exception.what());
    } catch (...) {
        return failed("an exception that is not a std::exception");
    }
#else
    return work();
#endif
}

// Runs a callback that returns a `Result<T>`, and passes its value to `use`.
template <class Work, class Use> bt_result answer(Work work, Use use) noexcept {
    const auto whole = [&]() -> bt_result {
        auto result = work();
        if (result) {
            return use(result.value());
        }
        const Error error = result.error();
        bt_error(error.what());
        return error.code() < 0 ? error.code() : BT_ERROR_CALLBACK;
    };
    return guard(whole, bt_error);
}

// The C library has nowhere to send a failure of the message callback itself.
template <class Receiver> void deliver(Receiver receiver, const Message &message) noexcept {
    guard([&] { receiver(message); },
          [&](const char *why) {
              std::fprintf(stderr, "%s\nbt: the message callback failed: %s\n", message.text, why);
          });
}

// Metadata is JSON. These write it.

inline std::string json_text(std::string_view text) {
    std::string json = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ') {
            char escape[8];
            std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(letter));
            json += escape;
        } else {
            json += letter;
        }
    }
    return json + '"';
}

// Several standard libraries in use lack `std::to_chars` for a double.
inline std::string json_number(double number) {
    char digits[40];
    std::snprintf(digits, sizeof digits, "%.17g", number);
    std::string json = digits;
    // The locale chooses the decimal point.
    const std::size_t point = json.find_first_not_of("0123456789+-e");
    if (point != std::string::npos && std::isfinite(number)) {
        json.replace(point, json.find_first_of("0123456789", point) - point, ".");
    }
    return json;
}

// Turns `0.1f` into 0.1, so that a tree can have that value at the end of a range.
inline double as_written(double number) {
    char digits[40];
    std::snprintf(digits, sizeof digits, "%.6g", number);
    const bool is_float = static_cast<double>(std::strtof(digits, nullptr)) == number;
    return is_float ? std::strtod(digits, nullptr) : number;
}

template <class Items, class Write> std::string joined(const Items &items, Write write) {
    std::string json;
    for (const auto &item : items) {
        json += json.empty() ? "" : ",";
        json += write(item);
    }
    return json;
}

inline std::string json_value(Value value) {
    const bt_content &in = value.raw().as;
    switch (value.type()) {
    case BT_BOOLEAN:
        return in.boolean ? "true" : "false";
    case BT_NUMBER:
        return json_number(in.number);
    case BT_TEXT:
        return json_text({in.text.data, in.text.length});
    case BT_VECTOR2:
    case BT_VECTOR3:
        return "{\"x\":" + json_number(in.vector[0]) + ",\"y\":" + json_number(in.vector[1]) +
               (value.type() == BT_VECTOR3 ? ",\"z\":" + json_number(in.vector[2]) : "") + "}";
    case BT_LIST:
        return "[" + joined(*value.to<List>(), json_value) + "]";
    case BT_JSON:
        return {in.text.data, in.text.length};
    default:
        return "null";
    }
}

// What a node type and a field have in common.
template <class Self> class Described {
public:
    /// Says what it is for, for designers.
    Self &description(std::string_view text) { return put("description", json_text(text)); }
    /// Lists former names that files may still use.
    Self &aliases(const std::vector<std::string_view> &names) {
        return put("aliases", "[" + joined(names, json_text) + "]");
    }
    /// Makes its use a load warning with this advice.
    Self &deprecated(std::string_view advice) { return put("deprecated", json_text(advice)); }

protected:
    explicit Described(std::string_view name) : members_{{"name", json_text(name)}} {}

    Self &put(const char *key, std::string json) {
        members_[key] = std::move(json);
        return static_cast<Self &>(*this);
    }

    // Each member has a line, so that a diagnostic quotes only the one that is wrong.
    std::string json(const std::string &more) const {
        const auto write = [](const auto &one) {
            return "\n" + json_text(one.first) + ": " + one.second;
        };
        return "{" + joined(members_, write) + ",\n" + more + "}";
    }

    std::map<std::string, std::string> members_;
};

} // namespace detail

// Fields

/// A field that names a variable, which `Context::get` reads.
template <class T> struct Key { std::uint32_t field = UINT32_MAX; };

/// A field that names a variable, which `Context::set` can also write.
template <class T> struct Out : Key<T> {};

/// One choice of a field whose type is an enum.
template <class Enum> struct Option {
    Option(Enum enumerator, std::string_view name_in_files, std::string_view meaning = "")
        : value(enumerator), name(name_in_files), description(meaning) {}

    Enum value;
    std::string name;
    std::string description;
};

namespace detail {

template <class T> struct Required : Same<T> {};
template <class T> struct Required<std::optional<T>> : Same<T> {};

template <class T> struct Held : Same<void> {};
template <class T> struct Held<Key<T>> : Same<T> {};
template <class T> struct Held<Out<T>> : Same<T> {};

// Returns the name in a manifest of a variable's type.
template <class T> constexpr const char *type_name() {
    if constexpr (std::is_same_v<T, bool>)
        return "boolean";
    else if constexpr (std::is_arithmetic_v<T>)
        return "number";
    else if constexpr (std::is_same_v<T, std::string_view>)
        return "string";
    else if constexpr (std::is_same_v<T, Vec2>)
        return "vector2";
    else if constexpr (std::is_same_v<T, Vec3>)
        return "vector3";
    else if constexpr (std::is_same_v<T, Entity>)
        return "entity";
    else if constexpr (std::is_same_v<T, List>)
        return "array";
    else if constexpr (std::is_same_v<T, Value>)
        return "any";
    else if constexpr (is_object<T>)
        return "object";
    else
        static_assert(never<T>, "a field cannot have this type; for text, use std::string_view");
}

enum class Kind { action, condition, decorator, composite, service };

} // namespace detail

template <detail::Kind, class State, class... Fields> class NodeType;

/// One field of a node's config. The node's callbacks receive it as a `T`.
///
/// `T` is `bool`, a number, an enum, `std::string_view`, `Vec2`, `Vec3`, `Entity`, `List`, `Value`,
/// a pointer to an object, a `Key` or an `Out`. A tree may leave out a `std::optional` of these.
template <class T> class Field : public detail::Described<Field<T>> {
    using Item = typename detail::Required<T>::Type;
    using Held = typename detail::Held<Item>::Type;
    static constexpr bool is_optional = !std::is_same_v<T, Item>;
    static constexpr bool is_variable = !std::is_void_v<Held>;
    static constexpr bool is_number = std::is_arithmetic_v<Item> && !std::is_same_v<Item, bool>;
    // No file can write these.
    static constexpr bool is_always_bound = std::is_pointer_v<Item> || std::is_same_v<Item, Entity>;
    using Default =
        std::conditional_t<is_variable, std::string_view,
                           std::conditional_t<std::is_floating_point_v<Item>, double, Item>>;

public:
    /// Creates a field. It is required unless it has a default or is optional.
    explicit Field(std::string_view name) : Field(name, {}, 0) {
        static_assert(!std::is_enum_v<Item>, "a field of an enum needs its options");
    }

    /// Creates a field whose type is an enum.
    Field(std::string_view name, std::vector<Option<Item>> options)
        : Field(name, std::move(options), 0) {
        static_assert(std::is_enum_v<Item>, "only a field of an enum has options");
    }

    /// Sets its value where a tree gives none. For a `Key` or an `Out`, that is a variable's name.
    Field &default_value(Default value) {
        static_assert(!is_always_bound, "an entity or a pointer has no default");
        if constexpr (std::is_enum_v<Item>) {
            for (const auto &option : options_) {
                if (option.value == value) {
                    return this->put("default", detail::json_text(option.name));
                }
            }
            problem_ = "has a default that is none of its options";
            return *this;
        } else if constexpr (std::is_floating_point_v<Item>) {
            return this->put("default", detail::json_number(detail::as_written(value)));
        } else {
            return this->put("default", detail::json_value(value));
        }
    }

    /// Limits the number that a tree may give it. Either end may be infinite.
    Field &range(double least, double most = HUGE_VAL) {
        static_assert(is_number, "only a number has a range");
        this->put("min",
                  std::isinf(least) ? "null" : detail::json_number(detail::as_written(least)));
        return this->put("max",
                         std::isinf(most) ? "null" : detail::json_number(detail::as_written(most)));
    }

    /// Lets a tree bind it to a variable or an expression.
    Field &bindable() {
        static_assert(!is_variable, "a field that names a variable cannot be bound");
        return this->put("bindable", "true");
    }

private:
    template <detail::Kind, class, class...> friend class NodeType;

    Field(std::string_view name, std::vector<Option<Item>> options, int)
        : detail::Described<Field>(name), name_(name), options_(std::move(options)) {
        if constexpr (is_optional) {
            this->put("default", "null");
        }
        if constexpr (is_always_bound) {
            bindable();
        }
    }

    std::string type() const {
        using detail::json_text;
        if constexpr (is_variable) {
            return R"("type": "variable", "holds": )" + json_text(detail::type_name<Held>()) +
                   (std::is_same_v<Item, Out<Held>> ? R"(, "writes": true)" : "");
        } else if constexpr (std::is_enum_v<Item>) {
            const auto write = [](const Option<Item> &option) {
                return "{\"name\":" + json_text(option.name) +
                       ",\"description\":" + json_text(option.description) + "}";
            };
            return R"("type": "options", "options": [)" + detail::joined(options_, write) + "]";
        } else if constexpr (std::is_same_v<Item, List>) {
            return R"("type": "list", "item": {"type": "any"})";
        } else {
            const bool is_integer = is_number && std::is_integral_v<Item>;
            return "\"type\": " + json_text(is_integer ? "integer" : detail::type_name<Item>());
        }
    }

    std::string meta() const {
        return this->json(is_optional ? R"("type": "optional", "item": {)" + type() + "}" : type());
    }

    // Returns false, and leaves `out` alone, if the value does not fit.
    bool read(const bt_value &raw, [[maybe_unused]] std::uint32_t index, T &out) const {
        std::optional<Item> item;
        if (is_optional && raw.type == BT_NULL) {
            return true;
        }
        if constexpr (is_variable) {
            item.emplace().field = index;
        } else if constexpr (std::is_enum_v<Item>) {
            const auto option = static_cast<std::size_t>(raw.option);
            if (raw.type == BT_TEXT && option < options_.size()) {
                item = options_[option].value;
            }
        } else {
            item = Value(raw).to<Item>();
        }
        if (item) {
            out = *item;
        }
        return item.has_value();
    }

    std::string name_;
    std::vector<Option<Item>> options_;
    const char *problem_ = nullptr;
};

// Nodes

/// Names one run of a deferred action. It can be copied, and used on any thread.
class Ticket {
public:
    Ticket() = default;
    explicit Ticket(bt_ticket handle) : handle_(handle) {}
    bt_ticket handle() const { return handle_; }

    /// Finishes the action. Returns false if it was halted or finished first.
    bool finish(bool has_succeeded) const {
        return bt_finish(handle_, has_succeeded ? BT_SUCCESS : BT_FAILURE) == BT_OK;
    }

private:
    bt_ticket handle_ = 0;
};

/// A node's way to its own agent. It lasts until the callback returns, as do the text and lists
/// that it returns. A call that fails gives the node a fault, so there are no results to check.
class Context {
public:
    Context(bt_context handle, const bt_call &call) : handle_(handle), call_(call) {}
    Context(const Context &) = delete;
    Context &operator=(const Context &) = delete;
    bt_context handle() const { return handle_; }

    Entity entity() const { return {call_.entity}; }
    /// Returns the seconds that this tick covers.
    double dt() const { return call_.dt; }
    /// Returns the agent's clock, in seconds.
    double time() const { return call_.time; }
    /// Returns whether `seconds` have passed since the time `since`, as the built-in timers count.
    bool is_due(double since, double seconds) const { return BT_IS_DUE(&call_, since, seconds); }
    /// Returns true in the first tick of a run.
    bool is_start() const { return call_.is_start != 0; }
    /// In `end`, returns how the run ended. Otherwise, and in a service, it returns `none`.
    Status ending() const { return static_cast<Status>(call_.ending); }
    std::uint32_t child_count() const { return call_.child_count; }

    /// Returns the manager's world. It must have one, and `World` must be exactly its type.
    template <class World> World &world() { return *static_cast<World *>(call_.world); }
    template <class World> const World &world() const { return *static_cast<World *>(call_.world); }

    /// Reads a variable. Returns nothing while it is unset or null.
    template <class T> std::optional<T> get(Key<T> key) const {
        if constexpr (std::is_same_v<T, double>) {
            if (const double *number = call_.numbers[key.field];
                number && detail::is_finite(*number)) {
                return *number;
            }
        }
        bt_value raw;
        if (bt_get(handle_, key.field, &raw) != BT_OK) {
            return std::nullopt;
        }
        std::optional<T> value = Value(raw).to<T>();
        if (!value) {
            fault("a variable holds " + detail::json_value(Value(raw)) +
                  ", which does not fit the C++ type of the field that names it");
        }
        return value;
    }

    template <class T> void set(Out<T> out, typename detail::Same<T>::Type value) {
        if constexpr (std::is_same_v<T, double>) {
            if (double *number = call_.numbers[out.field]; number && detail::is_finite(value)) {
                *number = value;
                return;
            }
        }
        bt_set(handle_, out.field, &Value(value).raw());
    }
    template <class T> void unset(Out<T> out) { bt_set(handle_, out.field, &Value().raw()); }

    Status tick_child(std::uint32_t child = 0) {
        bt_status status = BT_FAILURE;
        bt_tick_child(handle_, child, &status);
        return static_cast<Status>(status);
    }
    void halt_child(std::uint32_t child = 0) { bt_halt_child(handle_, child); }

    /// Says that a running node has nothing to do until that time, or until a variable that its
    /// fields name changes, an event arrives or a child has work. It may be ticked sooner.
    void sleep(double until = HUGE_VAL) { bt_sleep(handle_, until); }

    /// Hands the rest of an action's run to the game. The action then returns `running`, and is
    /// not ticked again.
    [[nodiscard]] Ticket defer() {
        bt_ticket ticket = 0;
        bt_defer(handle_, &ticket);
        return Ticket(ticket);
    }

    /// Draws a number in [0, 1) from the agent's generator. A condition must declare `chance`.
    double random() const {
        double number = 0;
        bt_random(handle_, &number);
        return number;
    }

    /// Emits an event for `Manager::drain`. (Qt defines `emit` as a macro.)
    void emit_event(CString name, Value payload = {}) {
        bt_emit(handle_, name.get(), &payload.raw());
    }

    /// Returns the payload of the first event of this name that the tick sees.
    std::optional<Value> received(CString name) const {
        bt_value raw;
        const bool has_one = bt_received(handle_, name.get(), &raw) == BT_OK;
        return has_one ? std::optional<Value>(raw) : std::nullopt;
    }

    void log(CString message, bt_level level = BT_LEVEL_INFO) {
        bt_log(handle_, level, message.get());
    }

    /// Reports a fault, and returns `failure`. The node fails, whatever it returns.
    Status fault(CString message) const {
        // This replaces bytes that are not UTF-8, as a system's messages often have.
        bt_error(message.get());
        bt_fault(handle_, bt_last_error());
        return Status::failure;
    }

private:
    bt_context handle_;
    const bt_call &call_;
};

/// The abort types that have an effect on a decorator.
enum class AbortType { self, lower_priority, both };

namespace detail {

struct NoState {};

// The library zeroes plain state. `is_made` tells when a constructor has yet to run. Saves
// hold these bytes, so the layout cannot change.
template <class State, bool = std::is_trivially_default_constructible_v<State>> struct Plain {
    State state;
    State &get() { return state; }
};

template <class State> struct Plain<State, false> {
    alignas(State) unsigned char bytes[sizeof(State)];
    bool is_made;
    State &get() {
        return std::exchange(is_made, true) ? *std::launder(reinterpret_cast<State *>(bytes))
                                            : *::new (static_cast<void *>(bytes)) State();
    }
};

} // namespace detail

/// A node type, as `action`, `condition`, `decorator`, `composite` and `service` return it.
///
/// Each callback takes the context, then the state if there is one, and then the fields in order.
/// All agents share a callback, so what differs between them belongs in the state.
template <detail::Kind K, class State, class... Fields>
class NodeType : public detail::Described<NodeType<K, State, Fields...>> {
    using Kind = detail::Kind;
    static constexpr bool has_state = !std::is_same_v<State, detail::NoState>;
    static_assert(std::is_default_constructible_v<State> && std::is_nothrow_destructible_v<State>,
                  "a state needs a default constructor, and a destructor that does not throw");

    template <class Return, class C, class S>
    using Callback = std::conditional_t<has_state, std::function<Return(C &, S &, Fields...)>,
                                        std::function<Return(C &, Fields...)>>;
    using Tick = std::conditional_t<
        K == Kind::condition, Callback<bool, const Context, State>,
        Callback<std::conditional_t<K == Kind::service, void, Status>, Context, State>>;
    using Indices = std::index_sequence_for<Fields...>;
    using End = Callback<void, Context, State>;
    using Allows = Callback<bool, const Context, const State>;
    using Save = std::function<Result<std::string>(const State &)>;
    using Load = std::function<Result<State>(std::string_view bytes, std::uint32_t version)>;

public:
    explicit NodeType(std::string_view name, Field<Fields>... fields)
        : detail::Described<NodeType>(name), fields_(std::move(fields)...) {}

    /// Sets the name in the editor's palette.
    NodeType &display_name(std::string_view name) {
        return this->put("displayName", detail::json_text(name));
    }
    /// Sets the group in the editor's palette.
    NodeType &category(std::string_view name) {
        return this->put("category", detail::json_text(name));
    }
    /// Declares that it depends only on the variables that its fields name, and on sent events.
    NodeType &pure() { return this->put("pure", "true"); }
    /// Declares that it has no effect on the game itself.
    NodeType &decides() { return this->put("decides", "true"); }
    /// Declares that it calls `Context::random`.
    NodeType &chance() { return this->put("chance", "true"); }
    /// Makes its state last as long as the agent, and not for one run.
    NodeType &keeps_state() { return this->put("keepsState", "true"); }

    /// Sets the work of one tick. A condition's takes a `const Context &` and returns `bool`, a
    /// service's returns nothing, and the others return a `Status`.
    template <class Function> NodeType &tick(Function function) {
        static_assert(std::is_constructible_v<Tick, Function>,
                      "tick must take the context, the state if there is one, and the fields, "
                      "and return what its kind of node returns");
        if constexpr (has_state) {
            static_assert(!std::is_invocable_v<Function &, Context &, State, Fields...>,
                          "tick must take its state as a State &, or its changes are lost");
        }
        tick_ = std::move(function);
        return *this;
    }

    /// Sets what is called after each run, however it ended. A bound field that has no value by
    /// then is zero or empty.
    NodeType &end(End function) {
        static_assert(K != Kind::condition, "a condition has no end");
        end_ = std::move(function);
        return *this;
    }

    /// Lets a decorator have an `abortType`. `allows` returns whether its child may run, and takes
    /// the context and the state as `const`. It is asked at each start, and later as the
    /// `abortType` says. If it returns false the node fails, and `tick` is not called.
    NodeType &observes(AbortType type, Allows allows) {
        static_assert(K == Kind::decorator, "only a decorator observes");
        allows_ = std::move(allows);
        const char *const names[] = {"self", "lower-priority", "both"};
        return this->put("observes", detail::json_text(names[static_cast<int>(type)]));
    }

    /// Raise this when the meaning of the state changes. Plain state that was saved with another
    /// version is not used, and the node starts again.
    NodeType &state_version(std::uint16_t version) {
        version_ = version;
        return *this;
    }

    /// Sets how saves and checkpoints keep the state. `save` returns its bytes, and `load` returns
    /// a state from the bytes and the version that they were saved with. After an error in `load`
    /// the node starts again.
    NodeType &saving(Save save, Load load) {
        static_assert(has_state, "only a node with a state is saved");
        save_ = std::move(save);
        load_ = std::move(load);
        load_state_ = [](void *user, const void *data, std::size_t size, std::uint32_t version,
                         void **state) {
            const std::string_view bytes(static_cast<const char *>(data), size);
            return detail::answer([&] { return of(user).load_(bytes, version); },
                                  [&](State &loaded) {
                                      *state = new State(std::move(loaded));
                                      return BT_OK;
                                  });
        };
        return *this;
    }

private:
    friend class Library;

    static const NodeType &of(void *user) { return *static_cast<const NodeType *>(user); }

    bool is_plain() const { return std::is_trivially_copyable_v<State> && !load_state_; }

    // Calls `visit` with each field, its value in `values`, and its index.
    template <class Visit> void each_field(std::tuple<Fields...> &values, Visit visit) const {
        each_field(values, visit, Indices());
    }
    template <class Visit, std::size_t... I>
    void each_field([[maybe_unused]] std::tuple<Fields...> &values, [[maybe_unused]] Visit visit,
                    std::index_sequence<I...>) const {
        (visit(std::get<I>(fields_), std::get<I>(values), std::uint32_t{I}), ...);
    }

    // Returns the first value that does not fit its field. One that is unset is left as it is.
    Result<> read(const bt_value *raw, std::tuple<Fields...> &values) const {
        Result<> result;
        each_field(values, [&](const auto &field, auto &value, std::uint32_t index) {
            if (!field.read(raw[index], index, value) && raw[index].type != BT_UNSET && result) {
                result = Error(detail::json_value(Value(raw[index])) +
                               " does not fit the C++ type of the field `" + field.name_ + "`");
            }
        });
        return result;
    }

    template <bool IsWritten, class Work> bt_status with_state(void *address, Work work) const {
        if constexpr (std::is_trivially_copyable_v<State>) {
            using Plain = detail::Plain<State>;
            if (is_plain()) {
                if constexpr (IsWritten && alignof(Plain) <= 8) {
                    return work(static_cast<Plain *>(address)->get());
                } else {
                    Plain copy;
                    std::memcpy(static_cast<void *>(&copy), address, sizeof copy);
                    const auto write_back = [address](const Plain *plain) {
                        std::memcpy(address, plain, sizeof *plain);
                    };
                    // It also runs after an exception, so that `end` sees the changes.
                    const std::unique_ptr<Plain, decltype(write_back)> on_exit(
                        IsWritten ? &copy : nullptr, write_back);
                    return work(copy.get());
                }
            }
        }
        return work(*static_cast<State *>(address));
    }

    template <class Function, std::size_t... I, class... First>
    static bt_status call_with(const Function &function,
                               [[maybe_unused]] std::tuple<Fields...> &values,
                               std::index_sequence<I...>, First &...first) {
        if constexpr (std::is_void_v<typename Function::result_type>) {
            function(first..., std::get<I>(values)...);
            return BT_SUCCESS;
        } else {
            return static_cast<bt_status>(function(first..., std::get<I>(values)...));
        }
    }

    enum class Moment { tick, end, allows };

    template <Moment M, class Function>
    bt_status run(const Function &function, bt_context handle, const bt_call &call) const noexcept {
        Context context(handle, call);
        const auto fail = [&](const char *why) { return bt_status(context.fault(why)); };
        const auto work = [&]() -> bt_status {
            std::tuple<Fields...> values;
            // A node must clean up whatever has become of its fields.
            if (const Result<> result = read(call.fields, values); !result && M != Moment::end) {
                return fail(result.error().what());
            }
            if constexpr (has_state) {
                return with_state<M != Moment::allows>(call.state, [&](State &state) {
                    return call_with(function, values, Indices(), context, state);
                });
            } else {
                return call_with(function, values, Indices(), context);
            }
        };
        return detail::guard(work, fail);
    }

    void add_state(bt_node_type &type) const {
        type.state_version = version_;
        if (is_plain()) {
            type.state_size = sizeof(detail::Plain<State>);
            return;
        }
        type.create_state = [](void *, void **state) {
            const auto create = [&] {
                *state = new State();
                return BT_OK;
            };
            return detail::guard(create, bt_error);
        };
        type.drop_state = [](void *, void *state) { delete static_cast<State *>(state); };
        type.load_state = load_ ? load_state_ : nullptr;
        if (save_) {
            type.save_state = [](void *user, const void *state, bt_sink sink) {
                return detail::answer(
                    [&] { return of(user).save_(*static_cast<const State *>(state)); },
                    [&](std::string &bytes) { return bt_write(sink, bytes.data(), bytes.size()); });
            };
        }
    }

    Result<> register_in(bt_library library) const {
        Result<> result;
        std::string fields;
        std::tuple<Fields...> unused;
        each_field(unused, [&](const auto &field, auto &, std::uint32_t index) {
            fields += (index > 0 ? "," : "") + field.meta();
            if (field.problem_) {
                const std::string message = "the field `" + field.name_ + "` " + field.problem_;
                result = Error(message, BT_ERROR_ARGUMENT);
            }
        });
        if (!result) {
            return result;
        }
        const char *const kinds[] = {"action", "condition", "decorator", "composite", "service"};
        const std::string meta = this->json("\"kind\": " + detail::json_text(kinds[int(K)]) +
                                            ", \"fields\": [" + fields + "]");

        auto copy = std::make_unique<NodeType>(*this);
        bt_node_type type{};
        type.size = sizeof type;
        type.meta = meta.c_str();
        type.user = copy.get();
        type.release = [](void *user) { delete &of(user); };
        // A literal that is too large for its C++ type is then an error at load.
        type.prepare = [](void *user, const bt_value *raw, std::size_t, void **) {
            const auto work = [&] {
                std::tuple<Fields...> values;
                const Result<> fit = of(user).read(raw, values);
                return fit ? BT_OK : bt_error(fit.error().what());
            };
            return detail::guard(work, bt_error);
        };
        if (tick_) {
            type.tick = [](bt_context context, const bt_call *call) {
                const NodeType &self = of(call->user);
                return self.template run<Moment::tick>(self.tick_, context, *call);
            };
        }
        if constexpr (K != Kind::condition) {
            if (end_) {
                type.end = [](bt_context context, const bt_call *call) {
                    const NodeType &self = of(call->user);
                    self.template run<Moment::end>(self.end_, context, *call);
                };
            }
        }
        if constexpr (K == Kind::decorator) {
            if (allows_) {
                type.allows = [](bt_context context, const bt_call *call) {
                    const NodeType &self = of(call->user);
                    return self.template run<Moment::allows>(self.allows_, context, *call);
                };
            }
        }
        if constexpr (has_state) {
            add_state(type);
        }
        result = detail::outcome(bt_library_register(library, &type));
        if (result) {
            static_cast<void>(copy.release());
        }
        return result;
    }

    std::tuple<Field<Fields>...> fields_;
    Tick tick_;
    End end_;
    Allows allows_;
    Save save_;
    Load load_;
    // Only `saving` sets this, so that a state that is never saved need not be movable.
    decltype(bt_node_type::load_state) load_state_ = nullptr;
    std::uint16_t version_ = 0;
};

/// Describes a node that does something. `State` is what it has for each agent, and each run
/// starts with a `State()`.
///
/// A trivially copyable state is stored and saved as plain bytes, so it must hold no pointers. Any
/// other state, or one with `saving`, is created with `new` for each run.
template <class State = detail::NoState, class... Fields>
auto action(std::string_view name, Field<Fields>... fields) {
    return NodeType<detail::Kind::action, State, Fields...>(name, std::move(fields)...);
}

/// Describes a node that answers yes or no, and changes nothing.
template <class... Fields> auto condition(std::string_view name, Field<Fields>... fields) {
    return NodeType<detail::Kind::condition, detail::NoState, Fields...>(name,
                                                                         std::move(fields)...);
}

/// Describes a node that changes how its one child runs. `State` is as in `action`.
template <class State = detail::NoState, class... Fields>
auto decorator(std::string_view name, Field<Fields>... fields) {
    return NodeType<detail::Kind::decorator, State, Fields...>(name, std::move(fields)...);
}

/// Describes a node that chooses among any number of children. `State` is as in `action`.
template <class State = detail::NoState, class... Fields>
auto composite(std::string_view name, Field<Fields>... fields) {
    return NodeType<detail::Kind::composite, State, Fields...>(name, std::move(fields)...);
}

/// Describes a node that does work at intervals while its child runs. `State` is as in `action`.
template <class State = detail::NoState, class... Fields>
auto service(std::string_view name, Field<Fields>... fields) {
    return NodeType<detail::Kind::service, State, Fields...>(name, std::move(fields)...);
}

// Libraries, agents and managers

/// Owns an object of the C library's. Owners can be moved, and destroyed in any order, but not
/// during a call that uses them. An empty one has the handle 0, and its calls return an error.
class Owner {
public:
    Owner() = default;
    /// Takes ownership of a handle.
    explicit Owner(bt_handle handle) : handle_(handle) {}
    bt_handle handle() const { return handle_; }

protected:
    Owner(Owner &&other) noexcept : handle_(std::exchange(other.handle_, 0)) {}
    Owner &operator=(Owner &&other) noexcept {
        bt_free(std::exchange(handle_, std::exchange(other.handle_, 0)));
        return *this;
    }
    ~Owner() { bt_free(handle_); }

private:
    bt_handle handle_ = 0;
};

/// A variable that has been looked up. It works for any agent of its tree's library.
class Variable : public Owner {
public:
    using Owner::Owner;
};

/// A copy of a manager's state in memory, for rollback.
class Checkpoint : public Owner {
public:
    using Owner::Owner;
};

/// A checked and compiled tree. After a reload it names the new version.
class Tree : public Owner {
public:
    using Owner::Owner;

    /// Looks up a variable or a global that the tree declares or uses.
    Result<Variable> variable(CString name) const {
        return detail::fetch<Variable, bt_variable>(bt_tree_variable, handle(), name.get());
    }
};

/// A library's callbacks. Each may be empty. The editor's threads also call the file callbacks.
struct LibraryOptions {
    /// Receives each error and warning of a load or a reload.
    std::function<void(const Message &)> on_message;
    /// Returns a file's bytes, or an error with the code `BT_ERROR_NOT_FOUND` if there is no such
    /// file. If it is set, the library never reads the disk. It needs `list_files`.
    std::function<Result<std::string>(const char *path)> read_file;
    /// Returns the paths of the files in a folder and below it. Other paths are ignored.
    std::function<Result<std::vector<std::string>>(const char *folder)> list_files;
};

/// The node types, the globals and the loaded trees of one game.
class Library : public Owner {
public:
    using Owner::Owner;

    /// Creates a library that has the built-in nodes.
    static Result<Library> create(LibraryOptions options = {}) {
        auto kept = std::make_unique<LibraryOptions>(std::move(options));
        bt_library_options raw{};
        raw.size = sizeof raw;
        raw.user = kept.get();
        raw.release = [](void *user) { delete &of(user); };
        if (kept->on_message) {
            raw.on_message = [](void *user, const Message *message) {
                detail::deliver(std::cref(of(user).on_message), *message);
            };
        }
        if (kept->read_file) {
            raw.read_file = [](void *user, const char *path, bt_sink sink) {
                return detail::answer(
                    [&] { return of(user).read_file(path); },
                    [&](std::string &bytes) { return bt_write(sink, bytes.data(), bytes.size()); });
            };
        }
        if (kept->list_files) {
            raw.list_files = [](void *user, const char *folder, bt_sink sink) {
                const auto write = [&](const std::vector<std::string> &paths) {
                    bt_result code = BT_OK;
                    for (auto path = paths.begin(); path != paths.end() && code == BT_OK; ++path) {
                        code = bt_write(sink, path->data(), path->size());
                    }
                    return code;
                };
                return detail::answer([&] { return of(user).list_files(folder); }, write);
            };
        }
        auto library = detail::fetch<Library, bt_library>(bt_library_new, &raw);
        if (library) {
            static_cast<void>(kept.release());
        }
        return library;
    }

    /// Registers a copy of a node type, for the trees that are loaded afterwards.
    template <detail::Kind K, class State, class... Fields>
    Result<> register_node(const NodeType<K, State, Fields...> &type) {
        return type.register_in(handle());
    }

    /// Gives the library a tree file from memory, which `load` and SubTree nodes find by `name`.
    Result<> add(CString name, std::string_view file) {
        return detail::outcome(bt_library_add(handle(), name.get(), file.data(), file.size()));
    }
    /// Loads the tree that was added as `name`, or else the tree file with that path.
    Result<Tree> load(CString name) {
        return detail::fetch<Tree, bt_tree>(bt_library_load, handle(), name.get());
    }
    /// Loads every tree in a folder and below it, or none if one has an error.
    Result<> load_folder(CString folder) {
        return detail::outcome(bt_library_load_folder(handle(), folder.get()));
    }
    /// Finds a loaded tree by its name.
    Result<Tree> find(CString name) {
        return detail::fetch<Tree, bt_tree>(bt_library_find, handle(), name.get());
    }

    /// Declares the globals from the text of a globals file, before any tree is loaded.
    Result<> declare_globals(std::string_view file) {
        return detail::outcome(bt_library_declare_globals(handle(), file.data(), file.size()));
    }
    /// Reads a global. Its text or list lasts until this thread's next `get_global`.
    Result<Value> get_global(CString name) const {
        return detail::fetch<Value, bt_value>(bt_library_get_global, handle(), name.get());
    }
    Result<> set_global(CString name, Value value) {
        return detail::outcome(bt_library_set_global(handle(), name.get(), &value.raw()));
    }

    /// Describes every node type, for the `bt` command.
    Result<std::string> manifest() const {
        return detail::fetch<std::string, bt_text>(bt_library_export, handle(), BT_FORMAT_MANIFEST);
    }
    /// Returns the JSON Schema of a tree file, for text editors.
    Result<std::string> json_schema() const {
        return detail::fetch<std::string, bt_text>(bt_library_export, handle(),
                                                   BT_FORMAT_JSON_SCHEMA);
    }

    /// Reloads the trees whose files have changed, and their agents. The value is whether any had.
    /// A tree with errors keeps its old version, and the others are still reloaded.
    Result<bool> reload() {
        const bt_result code = bt_library_reload(handle());
        return code < 0 ? Result<bool>(Error(bt_last_error(), code)) : Result<bool>(code == BT_OK);
    }
    /// Watches a folder, so that `reload` is cheap enough for every frame. It needs the `editor`
    /// feature.
    Result<> watch(CString folder) {
        return detail::outcome(bt_library_watch(handle(), folder.get()));
    }

private:
    static const LibraryOptions &of(void *user) { return *static_cast<LibraryOptions *>(user); }
};

/// Returns today's id for a saved entity, or nothing if it is gone.
using MapEntity = std::function<std::optional<Entity>(Entity)>;

namespace detail {

template <class Function, class Target>
Result<> restore(Function function, Target target, std::string_view save, const MapEntity &map) {
    bt_restore_options options{};
    options.size = sizeof options;
    options.user = const_cast<MapEntity *>(&map);
    if (map) {
        options.map_entity = [](void *user, bt_entity *entity) {
            const auto work = [&]() -> std::int32_t {
                const std::optional<Entity> mapped = (*static_cast<MapEntity *>(user))({*entity});
                *entity = mapped.value_or(Entity()).id;
                return mapped.has_value();
            };
            return guard(work, bt_error);
        };
    }
    return outcome(function(target, save.data(), save.size(), &options));
}

} // namespace detail

/// Names one of a manager's agents, and does not own it. Once the agent has been removed, its
/// calls return an error. A restored manager has the agent under the same `id`.
class Agent {
public:
    Agent() = default;
    explicit Agent(bt_agent raw) : raw_(raw) {}
    bt_agent raw() const { return raw_; }
    std::uint64_t id() const { return raw_.id; }
    friend bool operator==(Agent a, Agent b) {
        return a.raw_.manager == b.raw_.manager && a.raw_.id == b.raw_.id;
    }
    friend bool operator!=(Agent a, Agent b) { return !(a == b); }

    /// Ticks this agent alone, even if it is asleep, in place of `Manager::tick`.
    Result<Status> tick(double dt) const {
        return detail::fetch<Status, bt_status>(bt_agent_tick, raw_, dt);
    }

    /// Reads a variable. Its text or list lasts until this thread's next `get`, on any agent.
    Result<Value> get(const Variable &variable) const {
        return detail::fetch<Value, bt_value>(bt_agent_get, raw_, variable.handle());
    }
    Result<> set(const Variable &variable, Value value) const {
        return detail::outcome(bt_agent_set(raw_, variable.handle(), &value.raw()));
    }
    /// Sends it an event, which it sees during its next tick.
    Result<> send(CString name, Value payload = {}) const {
        return detail::outcome(bt_agent_send(raw_, name.get(), &payload.raw()));
    }

    /// Stops its ticks and its clock, until `resume`.
    Result<> pause() const { return detail::outcome(bt_agent_control(raw_, BT_PAUSE)); }
    Result<> resume() const { return detail::outcome(bt_agent_control(raw_, BT_RESUME)); }
    /// Halts its running nodes. Ticks then do nothing, until `restart`.
    Result<> stop() const { return detail::outcome(bt_agent_control(raw_, BT_STOP)); }
    /// Halts its running nodes. The next tick starts at the root, with the same variables.
    Result<> restart() const { return detail::outcome(bt_agent_control(raw_, BT_RESTART)); }
    /// Halts its running nodes, and removes it from its manager.
    Result<> remove() const { return detail::outcome(bt_agent_remove(raw_)); }
    /// Makes it tick in one of every `frames` frames.
    Result<> set_period(std::uint32_t frames) const {
        return detail::outcome(bt_agent_set_period(raw_, frames));
    }

    Result<bt_agent_info> info() const {
        const auto get_info = [](bt_agent agent, bt_agent_info *out) {
            out->size = sizeof *out;
            return bt_agent_get_info(agent, out);
        };
        return detail::fetch<bt_agent_info, bt_agent_info>(get_info, raw_);
    }

    /// Saves it, without the globals, as one line of JSON.
    Result<std::string> save() const {
        return detail::fetch<std::string, bt_text>(bt_agent_save, raw_);
    }
    /// Gives it the state that `save` returned. No node's `end` is called.
    Result<> restore(std::string_view saved, const MapEntity &map = {}) const {
        return detail::restore(bt_agent_restore, raw_, saved, map);
    }

private:
    bt_agent raw_{};
};

/// A new agent's settings.
struct AgentOptions {
    /// The game's id for the character.
    Entity entity = {};
    /// Seeds its random numbers.
    std::uint64_t seed = 0;
    /// Whether it stops when its root finishes. Otherwise it starts again.
    bool run_once = false;
};

/// An event that a node emitted. Its name and payload last until the next event is drained.
struct Event {
    Agent agent;
    Entity entity;
    std::string_view name;
    Value payload;
};

/// Holds agents, and ticks those that have work. Destroying it destroys the nodes' states, but
/// calls no node's `end`.
class Manager : public Owner {
public:
    using Owner::Owner;

    /// Creates a manager that has no world, and prints its messages to standard error.
    static Result<Manager> create(const Library &library) {
        return detail::fetch<Manager, bt_manager>(bt_manager_new, library.handle(), nullptr);
    }

    /// Creates a manager for a world, which must outlive it and stay where it is.
    ///
    /// Each template argument is a member function of the world, a function that takes the world
    /// first, or `nullptr`:
    /// - `void OnMessage(const Message &)` receives faults, log lines and changes.
    /// - `bool IsAlive(Entity)` returns false for an entity that has been despawned.
    /// - `std::uint64_t DespawnCount()` returns a number that changes with each despawn.
    template <auto OnMessage = nullptr, auto IsAlive = nullptr, auto DespawnCount = nullptr,
              class World>
    static Result<Manager> create(const Library &library, World &world) {
        static_assert(!std::is_pointer_v<World>, "pass the world itself, and not a pointer to it");
        bt_manager_options options{};
        options.size = sizeof options;
        options.world = std::addressof(world);
        if constexpr (!std::is_null_pointer_v<decltype(OnMessage)>) {
            options.on_message = on_message<OnMessage, World>;
        }
        if constexpr (!std::is_null_pointer_v<decltype(IsAlive)>) {
            options.is_alive = [](void *self, bt_entity entity) -> std::int32_t {
                return ask<OnMessage, IsAlive, World>(self, true, Entity{entity});
            };
        }
        if constexpr (!std::is_null_pointer_v<decltype(DespawnCount)>) {
            options.despawn_count = [](void *self) {
                return ask<OnMessage, DespawnCount, World>(self, ~std::uint64_t{0});
            };
        }
        return detail::fetch<Manager, bt_manager>(bt_manager_new, library.handle(), &options);
    }

    /// Creates an agent, which the manager owns until `Agent::remove`.
    Result<Agent> add(const Tree &tree, const AgentOptions &options = {}) {
        bt_agent_options raw{};
        raw.size = sizeof raw;
        raw.run_once = options.run_once;
        raw.entity = options.entity.id;
        raw.seed = options.seed;
        return detail::fetch<Agent, bt_agent>(bt_agent_new, handle(), tree.handle(), &raw);
    }

    /// Returns the name of the agent with this `Agent::id`, whether or not there is one.
    Agent agent(std::uint64_t id) const { return Agent(bt_agent{handle(), id}); }

    Result<std::vector<Agent>> agents() const {
        std::size_t count = 0;
        bt_manager_agents(handle(), nullptr, 0, &count);
        std::vector<bt_agent> raw(count);
        if (const bt_result code = bt_manager_agents(handle(), raw.data(), count, &count);
            code < 0) {
            return Error(bt_last_error(), code);
        }
        return std::vector<Agent>(raw.begin(), raw.end());
    }

    /// Advances time, and ticks every agent that is awake and due. A node's fault is a message,
    /// and no error of this call.
    Result<> tick(double dt) { return detail::outcome(bt_manager_tick(handle(), dt)); }

    /// Limits a frame to this many agents, taken in turn. 0 removes the limit.
    Result<> set_frame_cap(std::size_t count) {
        return detail::outcome(bt_manager_set_frame_cap(handle(), count));
    }

    /// Passes each waiting `Event` to `receive`, oldest first. It may use the manager.
    template <class Receive> Result<> drain(Receive &&receive) {
        for (;;) {
            bt_event raw{};
            raw.size = sizeof raw;
            if (const bt_result code = bt_manager_drain(handle(), &raw); code != BT_OK) {
                return detail::outcome(code);
            }
            const std::string_view name(raw.name.data, raw.name.length);
            receive(Event{Agent(raw.agent), Entity{raw.entity}, name, Value(raw.payload)});
        }
    }

    /// Saves every agent, with the globals, as one line of JSON.
    Result<std::string> save() {
        return detail::fetch<std::string, bt_text>(bt_manager_save, handle());
    }
    /// Replaces the agents with those of a save, whose trees must be loaded. No node's `end` is
    /// called.
    Result<> restore(std::string_view saved, const MapEntity &map = {}) {
        return detail::restore(bt_manager_restore, handle(), saved, map);
    }

    /// Copies its state. This is much faster than a save.
    Result<Checkpoint> checkpoint() {
        return detail::fetch<Checkpoint, bt_checkpoint>(bt_manager_checkpoint, handle());
    }
    /// Returns to one of its checkpoints, which can be used again. No node's `end` is called.
    Result<> roll_back(const Checkpoint &to) {
        return detail::outcome(bt_manager_roll_back(handle(), to.handle()));
    }
    /// Hashes all that decides what the agents do next, for peers in lockstep.
    Result<std::uint64_t> hash() {
        return detail::fetch<std::uint64_t, std::uint64_t>(bt_manager_hash, handle());
    }

private:
    template <auto OnMessage, class World>
    static void on_message([[maybe_unused]] void *world, const Message *message) noexcept {
        if constexpr (std::is_null_pointer_v<decltype(OnMessage)>) {
            std::fprintf(stderr, "%s\n", message->text);
        } else {
            const auto receive = [&](const Message &one) {
                std::invoke(OnMessage, *static_cast<World *>(world), one);
            };
            detail::deliver(receive, *message);
        }
    }

    // After an exception, this reports a fault and returns `otherwise`.
    template <auto OnMessage, auto Question, class World, class Answer, class... Arguments>
    static Answer ask(void *world, Answer otherwise, Arguments... arguments) noexcept {
        const auto work = [&]() -> Answer {
            return std::invoke(Question, *static_cast<World *>(world), arguments...);
        };
        return detail::guard(work, [&](const char *why) {
            Message fault{};
            fault.size = sizeof fault;
            fault.kind = BT_MESSAGE_FAULT;
            fault.level = BT_LEVEL_ERROR;
            fault.entity = ~bt_entity{0};
            fault.text = fault.summary = why;
            fault.code = fault.help = fault.file = fault.node = "";
            on_message<OnMessage, World>(world, &fault);
            return otherwise;
        });
    }
};

/// The editor's server, which runs on threads of its own. It needs the `editor` feature.
class Editor : public Owner {
public:
    using Owner::Owner;

    /// Serves the editor on loopback, for the trees in a folder. A `port` of 0 chooses one.
    static Result<Editor> start(const Library &library, CString folder, std::uint16_t port = 0) {
        return detail::fetch<Editor, bt_editor>(bt_editor_start, library.handle(), folder.get(),
                                                port);
    }

    /// Returns the address to open in a browser. Whoever has it can write the folder's trees.
    Result<std::string> url() const {
        return detail::fetch<std::string, bt_text>(bt_editor_url, handle());
    }

    /// Lets the editor see and control the agents. Call it once a frame, after the ticks. The
    /// value is whether an agent is stopped at a breakpoint.
    Result<bool> sync() { return detail::fetch<bool, std::int32_t>(bt_editor_sync, handle()); }
};

} // namespace bt

#endif // BT_HPP
