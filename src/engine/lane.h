/* A lane names all that a process must have to take a run: its group, host and kind. Ready runs are
 * indexed by lane, so a process never reads the runs that it could not take, however many wait. */
#pragma once

#include "engine/turn.h"
#include "store/nodes.h"

typedef struct {
    const char *group, *kind;
    ExecutorChoice executor;
    const char *node;    /* the only node that may take it, or "" */
    const char *hosts;   /* the job's `hosts`, separated by spaces; none if there is a node */
    const char *handler; /* or "" */
    bool needs_key;      /* its job uses secrets */
    const char *values;  /* the application's that its job uses, separated by spaces */
    bool is_checked;     /* a handler's job with a precondition, which no worker can check */
    char **parts;
} Lane;

char *lane_of_run(const Run *run, const Job *job);

/* The lane of a run that is tied to no node. */
Lane lane_of_job(const Job *job);

Lane lane_parse(const char *text);
void lane_clear(Lane *lane);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lane, lane_clear)

/* From the worst fit to the best. */
typedef enum {
    FIT_WRONG_EXECUTOR,
    FIT_NOT_OFFERED, /* an application, but without the handler or a value */
    FIT_WRONG_HOST,
    FIT_WRONG_GROUP,
    FIT_NO_KEY,
    FIT_GOOD
} LaneFit;

/* Whether only an application or a worker can take its runs. */
bool lane_needs_app(const Lane *lane);

LaneFit lane_fit(const Lane *lane, const Process *process, const Settings *settings);

/* Whether one of the names, globs and tags in `hosts` matches. An empty list matches any node. */
bool hosts_match(const char *const *hosts, const char *node, const char *tags);
