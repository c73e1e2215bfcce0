// What the tests share: checks, and a small game to run nodes in.

#ifndef TEST_HPP
#define TEST_HPP

#include <bt.hpp>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#define CHECK(...) expect(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

// Checks that a result has that code, and that its message has that text.
#define CHECK_ERROR(result, code, text)                                                            \
    expect_error((result).error(), code, text, __FILE__, __LINE__)

// Checks that the game has had exactly one message since the last such check.
#define CHECK_MESSAGE(game, kind, text) (game).expect_message(kind, text, __FILE__, __LINE__)

using bt::Context;
using bt::Field;
using bt::Status;

inline void expect(bool holds, const std::string &what, const char *file, int line) {
    if (!holds) {
        std::fprintf(stderr, "%s:%d: failed: %s\n", file, line, what.c_str());
        std::exit(EXIT_FAILURE);
    }
}

inline bool has(const std::string &text, const char *part) {
    return text.find(part) != std::string::npos;
}

inline void expect_error(const bt::Error &error, bt_result code, const char *text, const char *file,
                         int line) {
    expect(error.code() == code && has(error.what(), text),
           "the error is " + std::to_string(error.code()) + ": " + error.what(), file, line);
}

struct Game {
    bt::Library library = bt::Library::create().value();
    bt::Manager manager = bt::Manager::create<&Game::on_message>(library, *this).value();
    bt::Tree tree;
    bt::Agent agent;
    std::vector<std::pair<bt_message_kind, std::string>> messages;

    // A message that no test asked for is a failure.
    ~Game() {
        for (const auto &message : messages) {
            expect(false, "an unexpected message: " + message.second, __FILE__, __LINE__);
        }
    }

    void on_message(const bt::Message &message) {
        messages.emplace_back(message.kind, message.text);
    }

    void expect_message(bt_message_kind kind, const char *text, const char *file, int line) {
        std::string all;
        for (const auto &message : messages) {
            all += message.second + '\n';
        }
        expect(messages.size() == 1 && messages[0].first == kind && has(all, text),
               "the messages are: " + all, file, line);
        messages.clear();
    }

    template <class Node> void define(const Node &node) { library.register_node(node).value(); }

    bt::Result<bt::Tree> load(const std::string &root, const std::string &variables = "") {
        const std::string name = "tree" + std::to_string(loads_++);
        library.add(name, R"({"blackboard": [)" + variables + R"(], "root": )" + root + "}")
            .value();
        return library.load(name);
    }

    void start(const std::string &root, const std::string &variables = "") {
        tree = load(root, variables).value();
        agent = manager.add(tree, {{7}}).value();
    }

    Status tick(double dt = 1) const { return agent.tick(dt).value(); }
    bt::Value get(const char *name) const { return agent.get(tree.variable(name).value()).value(); }
    void set(const char *name, bt::Value value) const {
        agent.set(tree.variable(name).value(), value).value();
    }

private:
    int loads_ = 0;
};

#endif
