// The tests' harness, and the small game that most of them play.

#ifndef CHECK_H
#define CHECK_H

#include <bt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void add_##name(void) { add_test(#name, name); }           \
    static void name(void)

#define HERE __FILE__, __LINE__
#define CHECK(condition) check(HERE, (condition), #condition)
#define RETURNS(call, code) check_result(HERE, (call), (code), NULL)
#define OK(call) RETURNS(call, BT_OK)
// The call returns the error `code`, and its message contains `words`.
#define FAILS(call, code, words) check_result(HERE, (call), (code), (words))
// These are all the notes since the last check of them.
#define NOTES(expected) check_notes(HERE, (expected), true)
#define NOTES_HAVE(words) check_notes(HERE, (words), false)

#define JSON BT_META
#define NODE(...) (&(bt_node_type){.size = sizeof(bt_node_type), __VA_ARGS__})
#define NUMBER(value) (&(bt_value){.type = BT_NUMBER, .as.number = (value)})
#define BOOLEAN(value) (&(bt_value){.type = BT_BOOLEAN, .as.boolean = (value)})
#define ENTITY(value) (&(bt_value){.type = BT_ENTITY, .as.entity = (value)})
#define TEXT(kind, value) (&(bt_value){.type = (kind), .as.text = {(value), strlen(value)}})
#define COUNT(array) (sizeof(array) / sizeof *(array))

void add_test(const char *name, void (*test)(void));
void check(const char *file, int line, bool holds, const char *condition);
void check_result(const char *file, int line, bt_result result, bt_result code, const char *words);
void check_notes(const char *file, int line, const char *expected, bool is_whole);

// Records something that happened. Notes are joined with "; ".
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);
// Notes a message as its kind and its summary.
void note_message(void *user, const bt_message *message);

// Each test starts with a new library and manager, which are freed after it.
extern struct Game {
    bt_library library;
    bt_manager manager;
    bt_tree tree;
    bt_agent agent;
} game;

void start_game(void);
void end_game(void);
void add_node(const bt_node_type *node_type);
// Loads `json` as the game's tree, "main".
bt_result load(const char *json);
// Loads the tree, and creates the game's agent with the entity 7.
void play(const char *json);
// Ticks the manager by one second, and returns the agent's status.
bt_status frame(void);
bt_result set(const char *name, const bt_value *value);
bt_value get(const char *name);
bt_agent_info info_of(bt_agent agent);

void write_file(const char *path, const char *text);
// The caller frees the result.
char *read_file(const char *path);

#endif
