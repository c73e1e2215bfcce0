// bt: behavior trees for games. This header is C99 and C++17, and docs/c.md is its manual.
// It is generated from bt-c/src. The licence is MIT or Apache-2.0.
//
// These rules hold for every function.
//
// Results. A negative result is an error, and `bt_last_error` has its message. What the output
// pointers name is then zeroed. No Rust panic leaves a function.
//
// Pointers. Handles, strings and sizes are checked, and a pointer is checked for NULL. Any other
// pointer must be aligned, and valid for its type or its stated size until the call returns. An
// output must not overlap an input. A `const char *` without a length is UTF-8 and ends with a NUL.
//
// Structs. One that begins with `size` may grow in a later release. Zero it, and set `size`.
//
// Borrowed results. Text and lists that a function returns are the library's. They last until the
// next call of that same function on the same thread, or until the thread ends.
//
// Threads. A handle may be used from any thread. No call waits for another: one that conflicts
// with a call in progress, on another thread or further up the stack, returns `BT_ERROR_BUSY`.
//
// Callbacks. A callback must return: it must not throw an exception or call `longjmp`.

#ifndef BT_H
#define BT_H

#include <stddef.h>
#include <stdint.h>

// Turns JSON that is written in the source into a string, for `bt_node_type.meta`.
#define BT_META(...) #__VA_ARGS__

// Whether `seconds` have passed on the agent's clock since the time `since`. Like the built-in
// timers, it allows a microsecond for rounding.
#define BT_IS_DUE(call, since, seconds) ((call)->time - (since) >= (seconds) - 1e-6)

// `BT_OK`, `BT_NO_VALUE`, or a negative `BT_ERROR_*` code. Later releases may add error codes.
typedef int32_t bt_result;

// Names an object of the library's. 0 is never a handle, and one that was freed never names
// another object. A handle means nothing in another process.
typedef uint64_t bt_handle;

// Where a callback writes its answer, with `bt_write`. It expires when the callback returns.
typedef bt_handle bt_sink;

// What a message is about. Later releases may add kinds.
typedef int32_t bt_message_kind;

// How serious a message is.
typedef int32_t bt_level;

// Holds agents, and ticks those that have work.
typedef bt_handle bt_manager;

// Names one of a manager's agents. It has 16 bytes in every release.
//
// A game can store `id` in its own save: a restored manager has the agent under the same id.
typedef struct bt_agent {
    // The manager that holds it.
    bt_manager manager;
    // Its id in that manager.
    uint64_t id;
} bt_agent;

// The game's own id for a thing in its world.
typedef uint64_t bt_entity;

// A message for the game's log. Its strings are never NULL, and last until the callback returns.
typedef struct bt_message {
    // The size of the library's struct.
    uint32_t size;
    // What it is about.
    bt_message_kind kind;
    // How serious it is.
    bt_level level;
    // The line in `file`, counted from 1, or 0.
    uint32_t line;
    // The column in `file`, counted in characters from 1, or 0.
    uint32_t column;
    // The agent that it is about. `manager` is 0 if there is none.
    struct bt_agent agent;
    // That agent's entity, or all bits set.
    bt_entity entity;
    // The whole message, ready to print. A diagnostic has several lines.
    const char *text;
    // The message alone, without its place.
    const char *summary;
    // A diagnostic's code, such as "unknown-field", or "".
    const char *code;
    // Advice, or "".
    const char *help;
    // The file, or "".
    const char *file;
    // The path of the node in its tree, or "".
    const char *node;
} bt_message;

// Receives a message. Without one, messages are printed to standard error.
typedef void (*bt_on_message)(void *user, const struct bt_message *message);

// Answers a request for the file or the folder at `path`. Returns `BT_ERROR_NOT_FOUND` if there is
// none. The path is relative, its separator is '/', and the top folder is "".
typedef bt_result (*bt_on_path)(void *user, const char *path, bt_sink sink);

// A library's settings. Every field but `size` may be 0.
typedef struct bt_library_options {
    // `sizeof(bt_library_options)`
    uint32_t size;
    // Passed to the callbacks.
    void *user;
    // Called once, when no other callback can be called any more.
    void (*release)(void *user);
    // Receives each error and warning of a load or a reload.
    bt_on_message on_message;
    // Writes a file's bytes. If it is set, the library never reads the disk.
    bt_on_path read_file;
    // Writes the path of each file in a folder and below it, with one `bt_write` for each. Paths
    // outside the folder are ignored, so it may write every path that it has.
    bt_on_path list_files;
} bt_library_options;

// The node types, the globals and the loaded trees of one game.
typedef bt_handle bt_library;

// A checked and compiled tree. After a reload it names the new version.
typedef bt_handle bt_tree;

// Which member of a `bt_value` is set. Treat a type that you do not know as `BT_NULL`.
typedef int32_t bt_type;

// UTF-8 text. From the library it is also followed by a NUL.
typedef struct bt_text {
    // The first byte.
    const char *data;
    // The number of bytes, without the NUL.
    size_t length;
} bt_text;

// A list of values.
typedef struct bt_list {
    // The first item.
    const struct bt_value *items;
    // The number of items.
    size_t count;
} bt_list;

// The content of a `bt_value`.
typedef union bt_content {
    // x, y and z.
    double vector[3];
    // 0 is false. The library gives 1 for true.
    int32_t boolean;
    // It must be finite.
    double number;
    // Text or JSON.
    struct bt_text text;
    // An entity.
    bt_entity entity;
    // A list.
    struct bt_list list;
    // An object of the game's.
    void *pointer;
} bt_content;

// The value of a variable, a field or an event. It has 32 bytes in every release.
typedef struct bt_value {
    // Which member of `as` is set.
    bt_type type;
    // In a node's field of the type `options`, the index of the option. Otherwise it is unused.
    int32_t option;
    // The content.
    union bt_content as;
} bt_value;

// What `bt_library_export` writes.
typedef int32_t bt_format;

// What a node returns. A C `bool` converts to success or failure.
typedef int32_t bt_status;

// A node's way to its own agent, for the length of one callback and on that callback's thread. It
// is stale inside any callback of a child, or of another manager, that this one causes.
//
// If a call with a valid context fails, the node has a fault with that message: it fails,
// whatever it returns. So a node need not check each result.
typedef bt_handle bt_context;

// What a node's callback is given. It lasts until the callback returns.
typedef struct bt_call {
    // The size of the library's struct.
    uint32_t size;
    // 1 in the first `tick` of a run.
    int32_t is_start;
    // In `end`: `BT_SUCCESS`, `BT_FAILURE` or `BT_HALTED`. Otherwise, and in a service, it is
    // `BT_NO_STATUS`.
    bt_status ending;
    // The number of enabled children.
    uint32_t child_count;
    // The agent's entity.
    bt_entity entity;
    // The seconds that this tick covers. They do not include time spent asleep, or the rest of a
    // service's interval.
    double dt;
    // The agent's clock, in seconds.
    double time;
    // The values of the fields, in the order of `meta`, with bindings and expressions evaluated.
    // A field that names a variable is `BT_UNSET`: use `numbers` or `bt_get`. An optional field
    // that a tree leaves out is `BT_NULL`.
    const struct bt_value *fields;
    // For each field that names a variable and `holds` a number, the address of that number. It
    // is NaN while the variable has no number. Assign to it to write a field that has `writes`.
    // This is much quicker than `bt_get` and `bt_set`, and can be mixed with them. The address is
    // NULL for any other field, and for one that a tree leaves out.
    double *const *numbers;
    // The node's state for this agent, or NULL if the type has none.
    void *state;
    // The manager's `world`.
    void *world;
    // The node type's `user`.
    void *user;
    // What `prepare` stored for this node, or NULL.
    void *node;
} bt_call;

// A node type. Only `size`, `meta` and `tick` are required.
typedef struct bt_node_type {
    // `sizeof(bt_node_type)`
    uint32_t size;
    // The bytes of plain state that the node has for each agent, up to 16 MiB. They are aligned
    // to 8, zeroed at each start, and copied and saved as they are, so they must hold no pointers.
    uint32_t state_size;
    // Raise this, up to 65535, when the meaning of the state changes. A node whose plain state
    // was saved with another version or size starts again.
    uint32_t state_version;
    // The name, kind and fields, as one node of a manifest in JSON. See `BT_META`.
    const char *meta;
    // Passed to the callbacks.
    void *user;
    // Called once, when no library, tree or agent uses the type any more.
    void (*release)(void *user);
    // Does one tick's work. A condition must not return `BT_RUNNING`. A service's is called at
    // each interval, and what it returns is ignored.
    bt_status (*tick)(bt_context context, const struct bt_call *call);
    // Called once after each run in which `tick` was called, however it ended. A condition has none.
    void (*end)(bt_context context, const struct bt_call *call);
    // For a decorator whose `meta` has `observes`: returns `BT_SUCCESS` if its child may run. It
    // must change nothing. It is asked at each start, and later as the node's `abortType` says.
    // If it returns `BT_FAILURE` the node fails, and `tick` is not called.
    bt_status (*allows)(bt_context context, const struct bt_call *call);
    // Called as a tree loads, for each node of this type. An error rejects the tree. What it
    // stores in `*node` is that node's `call->node`. A field that is bound or names a variable
    // is `BT_UNSET` here, and `fields` lasts until `release_node` returns.
    bt_result (*prepare)(void *user, const struct bt_value *fields, size_t count, void **node);
    // Called once for each successful `prepare`, when its tree is no longer used.
    void (*release_node)(void *node);
    // Creates a state, in place of plain bytes. It needs `drop_state`.
    bt_result (*create_state)(void *user, void **state);
    // Called once for each state that was created, copied or loaded.
    void (*drop_state)(void *user, void *state);
    // Writes a state with `bt_write`. It needs `load_state`. Without the two, a running node
    // starts again after a restore or a rollback.
    bt_result (*save_state)(void *user, const void *state, bt_sink sink);
    // Creates a state from what `save_state` wrote under that `state_version`. After an error the
    // node starts again.
    bt_result (*load_state)(void *user,
                            const void *data,
                            size_t size,
                            uint32_t version,
                            void **state);
    // Copies a state that can be saved. Without it, a copy is a save and a load.
    bt_result (*copy_state)(void *user, const void *state, void **copy);
} bt_node_type;

// Names one run of an action, for `bt_finish`. It expires when that run ends.
typedef bt_handle bt_ticket;

// A variable that has been looked up. It works for any agent of its tree's library, and is
// fastest for those that run the version of the tree that it came from.
typedef bt_handle bt_variable;

// A new agent's settings. Every field but `size` may be 0.
typedef struct bt_agent_options {
    // `sizeof(bt_agent_options)`
    uint32_t size;
    // If it is not 0, the agent stops when its root finishes. Otherwise it starts again.
    int32_t run_once;
    // The game's id for the character, which nodes receive.
    bt_entity entity;
    // Seeds its random numbers. The same tree, seed and inputs give the same run.
    uint64_t seed;
} bt_agent_options;

// What `bt_agent_control` does.
typedef int32_t bt_command;

// The state of an agent.
typedef struct bt_agent_info {
    // Set this to `sizeof(bt_agent_info)` before the call.
    uint32_t size;
    // The root's status in the last tick. It is `BT_NO_STATUS` before the first, and after a
    // stop or a restart.
    bt_status status;
    // 1 if it is paused.
    int32_t is_paused;
    // 1 if it was stopped, or has run once.
    int32_t is_stopped;
    // 1 if frames skip it, because all its running nodes are waiting.
    int32_t is_asleep;
    // It ticks in one of this many frames.
    uint32_t period;
    // Its entity.
    bt_entity entity;
    // Its own clock, in seconds.
    double time;
} bt_agent_info;

// A manager's settings. Every field but `size` may be 0. The callbacks run on the thread that is
// using the manager.
typedef struct bt_manager_options {
    // `sizeof(bt_manager_options)`
    uint32_t size;
    // The game's world. It is passed to these callbacks, and to nodes.
    void *world;
    // Receives faults, log lines, and what a restore or a reload could not keep.
    bt_on_message on_message;
    // Returns 0 for an entity that has been despawned. Variables that hold it become null.
    int32_t (*is_alive)(void *world, bt_entity entity);
    // Returns a number that changes with each despawn. With it, a frame asks `is_alive` about
    // the entities of sleeping agents only after a despawn.
    uint64_t (*despawn_count)(void *world);
} bt_manager_options;

// An event that a node emitted.
typedef struct bt_event {
    // Set this to `sizeof(bt_event)` before the call.
    uint32_t size;
    // The agent that emitted it.
    struct bt_agent agent;
    // That agent's entity, or all bits set if the agent has been removed.
    bt_entity entity;
    // What came with it.
    struct bt_value payload;
    // Its name.
    struct bt_text name;
} bt_event;

// The settings of a restore. Every field but `size` may be 0.
typedef struct bt_restore_options {
    // `sizeof(bt_restore_options)`
    uint32_t size;
    // Passed to `map_entity`.
    void *user;
    // Replaces a saved entity with today's id for it and returns 1, or returns 0 if it is gone.
    // A negative result cancels the restore. It is called for agents, variables and events, and
    // not for the bytes of a node's state.
    int32_t (*map_entity)(void *user, bt_entity *entity);
} bt_restore_options;

// A copy of a manager's state in memory, for rollback.
typedef bt_handle bt_checkpoint;

// The editor's server, which runs on threads of its own until it is freed.
typedef bt_handle bt_editor;

// The call succeeded.
#define BT_OK 0

// The call succeeded and had nothing to return: no event is waiting, or the variable is unset.
#define BT_NO_VALUE 1

// A handle was 0, or a required pointer was NULL.
#define BT_ERROR_NULL -1

// The handle was freed, the agent was removed, or the ticket or the context has expired.
#define BT_ERROR_STALE -2

// The handle is of another kind, or belongs to another library or manager.
#define BT_ERROR_FOREIGN -3

// The object is in use, by a call further up the stack or on another thread.
#define BT_ERROR_BUSY -4

// A string was not UTF-8.
#define BT_ERROR_UTF8 -5

// An argument was out of range, a struct had a wrong `size`, or the call is not allowed here.
#define BT_ERROR_ARGUMENT -6

// There is no such file, tree or variable.
#define BT_ERROR_NOT_FOUND -7

// A tree, a project or a node's description has errors.
#define BT_ERROR_LOAD -8

// The value does not fit the variable.
#define BT_ERROR_VALUE -9

// The save is damaged, of another kind, too new, or needs a tree that is not loaded.
#define BT_ERROR_SAVE -10

// One of the game's callbacks failed.
#define BT_ERROR_CALLBACK -11

// The system rejected a request, such as one for a port.
#define BT_ERROR_SYSTEM -12

// The library was built without the `editor` feature.
#define BT_ERROR_UNSUPPORTED -13

// The library caught a bug of its own. Please report the message.
#define BT_ERROR_PANIC -14

// No value. Writing this unsets a variable.
#define BT_UNSET 0

// Null, which is also what a despawned entity becomes.
#define BT_NULL 1

// `as.boolean`
#define BT_BOOLEAN 2

// `as.number`
#define BT_NUMBER 3

// `as.text`
#define BT_TEXT 4

// The first two of `as.vector`
#define BT_VECTOR2 5

// `as.vector`
#define BT_VECTOR3 6

// `as.entity`
#define BT_ENTITY 7

// `as.list`
#define BT_LIST 8

// JSON in `as.text`. Any JSON can be written this way, and a JSON object is read this way.
#define BT_JSON 9

// `as.pointer`: an object of the game's, which the library never reads, frees or saves.
#define BT_POINTER 10

// A problem in a file, found by a load or a reload.
#define BT_MESSAGE_DIAGNOSTIC 0

// An error during a tick. The node that caused it fails.
#define BT_MESSAGE_FAULT 1

// A line that a node logged.
#define BT_MESSAGE_LOG 2

// Something that a restore or a reload could not keep.
#define BT_MESSAGE_CHANGE 3

// Information.
#define BT_LEVEL_INFO 0

// A warning.
#define BT_LEVEL_WARNING 1

// An error.
#define BT_LEVEL_ERROR 2

// The manifest, with which the `bt` command checks and edits trees without the game.
#define BT_FORMAT_MANIFEST 0

// The JSON Schema of a tree file, for text editors.
#define BT_FORMAT_JSON_SCHEMA 1

// There is no status.
#define BT_NO_STATUS -1

// The node has failed, or the condition does not hold.
#define BT_FAILURE 0

// The node has succeeded, or the condition holds.
#define BT_SUCCESS 1

// The node needs more ticks.
#define BT_RUNNING 2

// The node was halted. Only `end` sees this.
#define BT_HALTED 3

// Stops the agent's ticks and its clock, until `BT_RESUME`.
#define BT_PAUSE 0

// Ends a pause.
#define BT_RESUME 1

// Halts the running nodes. Ticks then do nothing, until `BT_RESTART`.
#define BT_STOP 2

// Halts the running nodes. The next tick starts at the root, with the same variables.
#define BT_RESTART 3

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Returns the message of the last error on this thread, or "" if there was none. For a load it
// is the text of all the diagnostics.
//
// Ownership: the library's. It is valid until the next call that fails on this thread.
// Threads: any.
const char *bt_last_error(void);

// Sets the last error's message and returns `BT_ERROR_CALLBACK`. A callback that returns a
// `bt_result` fails with `return bt_error("why");`.
//
// Ownership: `message` is copied.
// Threads: any.
bt_result bt_error(const char *message);

// Frees a library, a tree, a variable, a manager, a checkpoint or an editor. 0 is ignored.
//
// They may be freed in any order: agents keep the trees and node types that they use. Freeing
// a manager calls no node's `end`, so stop its agents first if they must clean up.
//
// Ownership: ends the caller's.
// Threads: any, while no other call uses the handle.
bt_result bt_free(bt_handle handle);

// Appends bytes to a callback's answer.
//
// Ownership: `data` is copied.
// Threads: any, until the callback returns.
bt_result bt_write(bt_sink sink, const void *data, size_t size);

// Returns the version of `bt` that the program is linked with, as major.minor.patch.
//
// Ownership: the library's. It is always valid.
// Threads: any.
const char *bt_version(void);

// Creates a library that has the built-in nodes. `options` may be NULL.
//
// Ownership: free `*library` with `bt_free`. `options` is copied. If the call fails, `release`
// is not called.
// Threads: any.
bt_result bt_library_new(const struct bt_library_options *options, bt_library *library);

// Gives the library a tree file from memory. `bt_library_load` and SubTree nodes then find it
// by `name`, and it is checked there. Adding the name again replaces it, for the next reload.
//
// Ownership: `name` and `data` are copied.
// Threads: any, while no other call uses the library.
bt_result bt_library_add(bt_library library, const char *name, const void *data, size_t size);

// Loads the tree that was added as `name`, or else the tree file with that path. If the file is
// in a project, the library takes on the project's globals.
//
// Ownership: free `*tree` with `bt_free`.
// Threads: any, while no other call uses the library.
bt_result bt_library_load(bt_library library, const char *name, bt_tree *tree);

// Loads every tree in a folder and below it, or none if one has an error. If the folder is in a
// project, the library takes on the project's globals. Get the trees with `bt_library_find`.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the library.
bt_result bt_library_load_folder(bt_library library, const char *folder);

// Finds a loaded tree by its `name`, or else by the end of its path, with
// or without the extension, such as "guard" or "town/guard.bt.json".
//
// Ownership: free `*tree` with `bt_free`.
// Threads: any, while no other call uses the library.
bt_result bt_library_find(bt_library library, const char *name, bt_tree *tree);

// Declares the globals from the text of a globals file, for a game without a project file. Call
// it before any tree is loaded.
//
// Ownership: `data` is copied.
// Threads: any, while no other call uses the library.
bt_result bt_library_declare_globals(bt_library library, const void *data, size_t size);

// Reads a global. Returns `BT_NO_VALUE` while it is unset.
//
// Ownership: text and lists in `*value` are a borrowed result.
// Threads: any number at once, and nodes too, unless a call is changing the library.
bt_result bt_library_get_global(bt_library library, const char *name, struct bt_value *value);

// Writes a global. Agents see the value from their next tick.
//
// Ownership: `value` is copied.
// Threads: any number at once, and nodes too, unless a call is changing the library.
bt_result bt_library_set_global(bt_library library, const char *name, const struct bt_value *value);

// Describes every node type as JSON.
//
// Ownership: `*json` is a borrowed result.
// Threads: any number at once, unless a call is changing the library.
bt_result bt_library_export(bt_library library, bt_format format, struct bt_text *json);

// Reloads the trees whose files have changed, and gives the new versions to the library's tree
// handles and to the agents of all its managers. Returns `BT_NO_VALUE` if nothing has changed.
//
// A tree with errors keeps its old version. The others are still reloaded, and the result is
// then `BT_ERROR_LOAD`.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the library or one of its managers.
bt_result bt_library_reload(bt_library library);

// Registers a node type, for the trees that are loaded afterwards. It replaces a built-in node of
// the same name, and a name that was registered before is an error.
//
// Ownership: `node_type` and its `meta` are copied. If the call fails, `release` is not called.
// Threads: any, while no other call uses the library.
bt_result bt_library_register(bt_library library, const struct bt_node_type *node_type);

// Reads the variable that the field at index `field` names. Returns `BT_NO_VALUE` while it is
// unset or null, and if the field is optional and left out. Any other value is of the type that
// the field `holds`.
//
// Ownership: text and lists in `*value` last until the callback returns.
// Threads: the callback's.
bt_result bt_get(bt_context context, uint32_t field, struct bt_value *value);

// Writes the variable that the field at index `field` names. The field must have `writes`. If it
// is optional and left out, this does nothing.
//
// Ownership: `value` is copied.
// Threads: the callback's.
bt_result bt_set(bt_context context, uint32_t field, const struct bt_value *value);

// Ticks a child of a decorator or a composite, which starts if it was not running. A child that
// is still running when the node finishes is halted.
//
// Ownership: nothing changes hands.
// Threads: the callback's.
bt_result bt_tick_child(bt_context context, uint32_t child, bt_status *status);

// Halts a child of a decorator or a composite, if it is running.
//
// Ownership: nothing changes hands.
// Threads: the callback's.
bt_result bt_halt_child(bt_context context, uint32_t child);

// Says that, if it returns `BT_RUNNING`, the node has nothing to do until the agent's clock
// reaches `until`, a variable that its fields name changes, an event arrives, or a child has
// work. `until` may be `INFINITY`. A frame skips an agent whose running nodes all sleep.
//
// The node may be ticked sooner, so it must check what it is waiting for, and sleep again.
//
// Ownership: nothing changes hands.
// Threads: the callback's.
bt_result bt_sleep(bt_context context, double until);

// Draws a uniform number in [0, 1) from the agent's generator, which saves and replays keep. A
// condition that calls this must have `chance` in its `meta`.
//
// Ownership: nothing changes hands.
// Threads: the callback's.
bt_result bt_random(bt_context context, double *number);

// Emits an event for `bt_manager_drain`. `payload` may be NULL.
//
// Ownership: `name` and `payload` are copied.
// Threads: the callback's.
bt_result bt_emit(bt_context context, const char *name, const struct bt_value *payload);

// Finds the first event of this name that the tick sees, or returns `BT_NO_VALUE`. `payload` may
// be NULL.
//
// Ownership: text and lists in `*payload` last until the callback returns.
// Threads: the callback's.
bt_result bt_received(bt_context context, const char *name, struct bt_value *payload);

// Sends a line to the manager's `on_message`, and to the debugger.
//
// Ownership: `message` is copied.
// Threads: the callback's.
bt_result bt_log(bt_context context, bt_level level, const char *message);

// Reports a fault. The node fails, whatever it returns, and the manager's `on_message` receives
// the message. Only a callback's first fault is reported.
//
// Ownership: `message` is copied.
// Threads: the callback's.
bt_result bt_fault(bt_context context, const char *message);

// Hands the rest of an action's run to the game. The action then returns `BT_RUNNING`, and is
// not ticked again: it sleeps until `bt_finish`, or until it is halted. `end` is still called.
//
// A ticket cannot be saved. After a restore or a rollback the action starts again.
//
// Ownership: the ticket is the library's, and is not freed.
// Threads: the callback's.
bt_result bt_defer(bt_context context, bt_ticket *ticket);

// Finishes a deferred action with `BT_SUCCESS` or `BT_FAILURE`, in its agent's next tick. If the
// callback that took the ticket has not yet returned, it finishes in this tick.
//
// `BT_ERROR_STALE` means that the action was halted or finished first, which a game can ignore.
//
// Ownership: nothing changes hands.
// Threads: any, at any time, even during a tick.
bt_result bt_finish(bt_ticket ticket, bt_status status);

// Looks up a variable or a global that a tree declares or uses.
//
// Ownership: free `*variable` with `bt_free`.
// Threads: any number at once.
bt_result bt_tree_variable(bt_tree tree, const char *name, bt_variable *variable);

// Creates an agent in a manager. `options` may be NULL.
//
// Ownership: the manager's, until `bt_agent_remove`.
// Threads: any, while no other call uses the manager.
bt_result bt_agent_new(bt_manager manager,
                       bt_tree tree,
                       const struct bt_agent_options *options,
                       struct bt_agent *agent);

// Halts an agent's running nodes, and removes it. Its id never names another agent.
//
// Ownership: ends the manager's.
// Threads: any, while no other call uses the manager.
bt_result bt_agent_remove(struct bt_agent agent);

// Advances one agent by `dt` seconds and ticks it, even if it is asleep. This is for a game that
// ticks each agent itself, in place of `bt_manager_tick`. `status` may be NULL.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the manager. Nodes run on the calling thread.
bt_result bt_agent_tick(struct bt_agent agent, double dt, bt_status *status);

// Pauses, resumes, stops or restarts an agent.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the manager.
bt_result bt_agent_control(struct bt_agent agent, bt_command command);

// Makes an agent tick in one of every `frames` frames, with the time since its last tick as
// its `dt`.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the manager.
bt_result bt_agent_set_period(struct bt_agent agent, uint32_t frames);

// Describes an agent.
//
// Ownership: nothing changes hands.
// Threads: any number at once, unless a call is changing the manager.
bt_result bt_agent_get_info(struct bt_agent agent, struct bt_agent_info *info);

// Reads a variable. Returns `BT_NO_VALUE` while it is unset.
//
// Ownership: text and lists in `*value` are a borrowed result.
// Threads: any number at once, unless a call is changing the manager.
bt_result bt_agent_get(struct bt_agent agent, bt_variable variable, struct bt_value *value);

// Writes a variable, and wakes the agent if it is waiting for that.
//
// Ownership: `value` is copied.
// Threads: any, while no other call uses the manager.
bt_result bt_agent_set(struct bt_agent agent, bt_variable variable, const struct bt_value *value);

// Sends an agent an event, which it sees during its next tick. `payload` may be NULL.
//
// Ownership: `name` and `payload` are copied.
// Threads: any, while no other call uses the manager.
bt_result bt_agent_send(struct bt_agent agent, const char *name, const struct bt_value *payload);

// Creates a manager for the trees of `library`. `options` may be NULL.
//
// Ownership: free `*manager` with `bt_free`. `options` is copied, and `world` stays the game's.
// Threads: any number at once, unless a call is changing the library.
bt_result bt_manager_new(bt_library library,
                         const struct bt_manager_options *options,
                         bt_manager *manager);

// Advances time by `dt` seconds, and ticks every agent that is awake and due. A node's fault
// goes to `on_message`, and is no error of this call.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the manager. Nodes run on the calling thread, and
// different managers may tick at once.
bt_result bt_manager_tick(bt_manager manager, double dt);

// Limits a frame to this many agents, taken in turn. Each gets the time since its last tick as
// its `dt`. 0 removes the limit.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the manager.
bt_result bt_manager_set_frame_cap(bt_manager manager, size_t agents);

// Takes the oldest event that a node has emitted. Returns `BT_NO_VALUE` when there is none.
//
// Ownership: the name, and text and lists in the payload, are a borrowed result.
// Threads: any, while no other call uses the manager.
bt_result bt_manager_drain(bt_manager manager, struct bt_event *event);

// Lists the agents: sets `*count` to their number, and writes the first `capacity` of them.
// `agents` may be NULL if `capacity` is 0.
//
// Ownership: nothing changes hands.
// Threads: any number at once, unless a call is changing the manager.
bt_result bt_manager_agents(bt_manager manager,
                            struct bt_agent *agents,
                            size_t capacity,
                            size_t *count);

// Saves every agent of a manager, with the globals, as one line of JSON. Events that have not
// been drained and `BT_POINTER` values are left out.
//
// Ownership: `*save` is a borrowed result.
// Threads: any, while no other call uses the manager.
bt_result bt_manager_save(bt_manager manager, struct bt_text *save);

// Replaces a manager's agents with those of a save, under their old ids. Their trees must be
// loaded. No node's `end` is called. On an error nothing changes. `options` may be NULL.
//
// Undrained events are discarded. Forget the agents that the save lacks, because new agents get
// their ids, as they would have in the saved game.
//
// Ownership: `data` is copied.
// Threads: any, while no other call uses the manager or is changing its library.
bt_result bt_manager_restore(bt_manager manager,
                             const void *data,
                             size_t size,
                             const struct bt_restore_options *options);

// Saves one agent, without the globals, as one line of JSON.
//
// Ownership: `*save` is a borrowed result.
// Threads: any, while no other call uses the manager.
bt_result bt_agent_save(struct bt_agent agent, struct bt_text *save);

// Gives an agent the state that `bt_agent_save` saved. It keeps its own tree. No node's `end`
// is called. On an error nothing changes. `options` may be NULL.
//
// Ownership: `data` is copied.
// Threads: any, while no other call uses the manager.
bt_result bt_agent_restore(struct bt_agent agent,
                           const void *data,
                           size_t size,
                           const struct bt_restore_options *options);

// Copies a manager's state. This is much faster than a save.
//
// Ownership: free `*checkpoint` with `bt_free`.
// Threads: any, while no other call uses the manager.
bt_result bt_manager_checkpoint(bt_manager manager, bt_checkpoint *checkpoint);

// Returns a manager to one of its checkpoints, which can be used again. No node's `end` is called.
// Undrained events and the ids of later agents are treated as in `bt_manager_restore`.
//
// Agents go back to the trees that they had, so take a new checkpoint after `bt_library_reload`.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the manager or the checkpoint.
bt_result bt_manager_roll_back(bt_manager manager, bt_checkpoint checkpoint);

// Hashes all that decides what a manager's agents do next, so that peers in lockstep can tell
// when they have diverged. The value may differ between releases.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the manager.
bt_result bt_manager_hash(bt_manager manager, uint64_t *hash);

// Watches a folder on the disk. From then on `bt_library_reload` returns at once unless the
// folder has changed, so it can be called in every frame. It needs the `editor` feature.
//
// Ownership: the watcher is the library's.
// Threads: any, while no other call uses the library.
bt_result bt_library_watch(bt_library library, const char *folder);

// Serves the editor on loopback, for the trees in a folder on the disk and the node types that
// the library has now. A `port` of 0 chooses one. It needs the `editor` feature.
//
// Saving in the editor reloads the agents, unless the library is already watching a folder.
//
// Ownership: free `*editor` with `bt_free`.
// Threads: any number at once, unless a call is changing the library. The editor's own threads
// call the library's file callbacks, and the node types' `prepare` and `release` callbacks.
bt_result bt_editor_start(bt_library library, const char *folder, uint32_t port, bt_editor *editor);

// Gets the address to open in a browser. Whoever has it can write the folder's trees.
//
// Ownership: `*url` is a borrowed result.
// Threads: any number at once, except during `bt_editor_sync`.
bt_result bt_editor_url(bt_editor editor, struct bt_text *url);

// Lets the editor see and control the agents of all the library's managers. Call it once a
// frame, after the ticks. It never waits for the browser.
//
// `*is_at_breakpoint` becomes 1 while an agent is stopped at a breakpoint. It may be NULL.
//
// Ownership: nothing changes hands.
// Threads: any, while no other call uses the editor or one of those managers. Conditions and
// `end` callbacks may run on the calling thread.
bt_result bt_editor_sync(bt_editor editor, int32_t *is_at_breakpoint);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* BT_H */
