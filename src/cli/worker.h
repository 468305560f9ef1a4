/* A Node as a command runs it: with options from the command line, and stopped by signals. */
#pragma once

#include "cli/cli.h"
#include "cli/journal.h"
#include "cli/supervision.h"
#include "http/server.h"
#include "service/watch.h"

/* clang-format off */
#define WORKER_OPTIONS \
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
} Worker;

/* Completes `options` from the command line. NULL after printing why. */
Worker *worker_new(Cli *cli, NodeOptions *options);
void worker_free(Worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Worker, worker_free)

/* Works for at most `longest_us`. False after printing why it cannot go on. */
bool worker_work(Cli *cli, Worker *worker, int64_t longest_us);

/* Works until the node is done. */
ExitStatus worker_finish(Cli *cli, Worker *worker);
