/* Real engines on one real store, with a virtual clock and work that only pretends.
 *
 * A process is stepped only when its engine asks for it, its work has news or the store gives
 * notice, so a wake-up that the engine forgets shows as something that does not happen. */
#pragma once

#include "engine/engine.h"
#include "link.h"

typedef struct Rig Rig;
typedef struct Node Node;

/* The rig's monotonic clock, and a wall clock that is `offset_us` ahead of it. */
typedef struct {
    Clock clock;
    const Rig *rig;
    int64_t offset_us;
} RigClock;

typedef enum {
    WORK_GOING,
    WORK_FINISHED,
    WORK_STOPPED, /* by the engine */
    WORK_EXPIRED, /* by the launcher, when its lease ran out */
    WORK_KILLED,  /* with its service, or as a leftover */
} WorkEnding;

/* A call that really ran. */
typedef struct {
    Node *node;
    Run *run; /* as it was handed over */
    Job *job;
    Call *call; /* NULL once the engine has been told of the end */

    /* Its plan. */
    int64_t ends_us;
    RunState state;
    GString *report;

    WorkEnding ending;
    int64_t ended_us;
} Work;

/* A process with an engine. The rig owns it, also after its end. */
struct Node {
    Executor executor;
    Neighbours neighbours;
    RigClock clock;
    Rig *rig;
    Scheduler scheduler;
    Engine *engine; /* NULL after its end */
    Process *process;

    GPtrArray *works; /* those whose end the engine has not been told of */
    int64_t renewed_us;
    bool notified, dead, stepping;
    bool launcher_dies_too; /* so that its work outlives it */
    int64_t cut_until_us, frozen_until_us;
    GError *error; /* of its last step */
};

/* Ways for a test to interfere and to watch. Each may be NULL. */
typedef struct {
    bool (*holds)(void *context, Node *node, LinkPoint point);
    const char *(*rewrite)(void *context, Node *node, const char *sql);
    void (*plan)(void *context, Work *work); /* in the place of work_follow_script */
    void (*ended)(void *context, const Work *work);
    void (*observe)(void *context, const Run *run);
    void (*stepped)(void *context, Node *node);
    void *context;
} RigHooks;

struct Rig {
    int64_t monotonic_us;
    RigClock store_clock;
    Db *db;
    Neighbours no_neighbours;
    Scheduler desk;    /* the operator's */
    char *zone_folder; /* for catalogs made from now on; NULL for the system's */
    RigHooks hooks;
    bool store_may_fail; /* otherwise only links do, and a refused statement is a bug */
    GPtrArray *nodes, *live_nodes;
    GPtrArray *works, *going_works; /* in the order of their starts */
};

Rig *rig_new(DulyTime now);
void rig_free(Rig *rig);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rig, rig_free)

/* By the store's clock. */
DulyTime rig_now(const Rig *rig);

/* Lets time pass, with all that happens in it; 0 for what happens at once. */
void rig_pass(Rig *rig, int64_t duration_us);

/* Steps every wall clock. Nothing happens until time passes. */
void rig_step_clocks(Rig *rig, int64_t step_us);

void rig_notify(Rig *rig);

RigClock rig_clock(const Rig *rig, int64_t offset_us);

/* Starts a process, which takes its first step when time passes. Of `options.process` only `node`
 * is needed; its host is then named like it. A tick or a draining service leaves once it is idle.
 */
Node *node_start(Rig *rig, const EngineOptions *options);

/* As by SIGKILL. May be called from a hook, in the middle of a step. */
void node_kill(Node *node);

/* For the rig. */
int64_t node_wake_us(const Node *node);
void node_step(Node *node);
void node_free(Node *node);

/* Plans work by the words of its job's command or query, such as "takes=30s fails=2":
 *   takes=DURATION  holds (takes forever)    fails, or fails=N in its first N attempts
 *   items=N (in chunks)    asks (until confirmed)    warns    anything else with "=" is reported */
void work_follow_script(Work *work);

/* For the rig and its nodes. */
void work_start(Node *node, Call *call);
int64_t work_deadline_us(const Work *work);
void work_end(Work *work, WorkEnding ending);
void work_tell_engine(Work *work);
void work_free(Work *work);
