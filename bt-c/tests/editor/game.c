// A game of three agents with the editor attached, for the editor's browser tests. Its argument is
// a project's folder.

#include <bt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void must(bt_result result) {
    if (result < 0) {
        fprintf(stderr, "%s\n", bt_last_error());
        exit(EXIT_FAILURE);
    }
}

static bt_status whistle(bt_context context, const bt_call *call) {
    bt_log(context, BT_LEVEL_INFO, call->fields[0].as.text.data);
    return BT_SUCCESS;
}

static const char whistle_meta[] =
    BT_META({
    "name": "Whistle", "kind": "action", "description": "Whistles a tune.",
    "fields": [{ "name": "tune", "type": "string", "default": "a jig" }]
});

int main(int argc, char **argv) {
    const char *folder = argv[argc - 1];
    const bt_node_type node_type = {sizeof node_type, .meta = whistle_meta, .tick = whistle};
    bt_library library;
    bt_tree tree;
    bt_manager manager;
    bt_agent agent;
    bt_editor editor;
    bt_text url;
    must(bt_library_new(NULL, &library));
    must(bt_library_register(library, &node_type));
    must(bt_library_load_folder(library, folder));
    must(bt_library_find(library, "worker", &tree));
    must(bt_manager_new(library, NULL, &manager));
    for (int count = 0; count < 3; count++) {
        must(bt_agent_new(manager, tree, NULL, &agent));
    }
    must(bt_editor_start(library, folder, 0, &editor));
    must(bt_editor_url(editor, &url));
    puts(url.data);
    fflush(stdout);
    for (;;) {
        must(bt_manager_tick(manager, 0.02));
        must(bt_editor_sync(editor, NULL));
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
}
