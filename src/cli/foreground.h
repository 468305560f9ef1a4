/* A Node as a command runs it: with options from the command line, and stopped by signals. */
#pragma once

#include "cli/cli.h"
#include "cli/journal.h"
#include "cli/supervision.h"
#include "http/server.h"
#include "service/watch.h"

/* clang-format off */
#define NODE_OPTIONS \
    {"node", OPTION_TEXT, "NAME", "This node's name (default: $DULY_NODE or the host's name)"}, \
    {"allow-run-as", OPTION_LIST, "USERS", "As root, switch only to these accounts"}, \
    {"deny-run-as", OPTION_LIST, "NAMES", "As root, never run jobs as these accounts or groups"}
/* clang-format on */

typedef struct {
    Node *node;
    Journal *journal;
    Watch *watch;   /* the owner may set it; SIGHUP then reloads the files */
    Server *server; /* the owner may set it; it lets go of its port when the node drains */
    Ticker *ticker; /* a service's */
    struct event *signals[3];
    Supervision supervision;
    int stop_requests;
    bool logs_runs;
    char **tags, **groups, **allowed, **denied;
    int64_t started, ended, failed; /* runs */
} Foreground;

/* Completes `options` from the command line. NULL after printing why. */
Foreground *foreground_new(Cli *cli, NodeOptions *options);
void foreground_free(Foreground *foreground);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Foreground, foreground_free)

/* Works for at most `longest_us`. False after printing why it cannot go on. */
bool foreground_work(Cli *cli, Foreground *foreground, int64_t longest_us);

/* Works until the node is done. */
ExitStatus foreground_finish(Cli *cli, Foreground *foreground);
