/* What the simulator's parts share. */
#pragma once

#include "../rig/operator.h"
#include "engine/crowd.h"
#include "simulate.h"

#define SIM_MAX_HOSTS 3
#define SIM_MAX_JOBS 6

/* Each seed that is a multiple of the first also has so many jobs, all due together. */
#define SIM_CROWDED_SEEDS 20
#define SIM_CROWD_JOBS (CROWD_MIN_JOBS + 6)
#define SIM_CROWD_PERIOD_S 30

#define SIM_LONGEST_LEASE_US (20 * DULY_SECOND)

/* The store's clock stays this near to where it began, in seconds. */
#define SIM_REACH_S (4 * 3600)

typedef enum {
    TIMING_CRON, /* the only one whose due times the book keeps */
    TIMING_INTERVAL,
    TIMING_AFTER_EACH_RUN,
    TIMING_NONE
} Timing;

typedef struct {
    char name[16];
    Timing timing;
    bool is_in_crowd, runs_on_all, exists, enabled;
    int period_s, revision;

    /* The book: what is known of each second within reach, complete up to `booked_until`. */
    uint8_t *seconds;
    DulyTime booked_until;
} SimJob;

/* What has befallen a node, by the monotonic clock. */
typedef struct {
    int64_t started_us, died_us;
    int64_t trouble_since_us; /* 0 once a step has gone well */
    int64_t trouble_until_us;
    bool is_stalled, was_stalled; /* in the middle of its present step */
} Health;

typedef struct {
    Campaign *campaign;
    GRand *random;
    Rig *rig;
    DulyTime began_at;
    char *violation;

    int host_count, job_count;
    int crowd_count; /* the last of the jobs */
    SimJob jobs[SIM_MAX_JOBS + SIM_CROWD_JOBS];
    GPtrArray *healths; /* in the order of the rig's nodes */

    /* The weather, which each seed has its own of. */
    unsigned event_kinds; /* a bit for each */
    double mishap_rate;
    bool is_calm; /* for good: the faults are over */
    int64_t calm_from_us, next_event_us, clock_stepped_us;
    const Node *thawed; /* is finishing a step that it began long ago */

    DulyTime latest_now;   /* of the store's clock */
    DulyTime rewinds_from; /* the store's last write, if a large step back is yet to be seen */

    /* The witness's. */
    GHashTable *tracks;       /* of runs, by id */
    GHashTable *due_runs;     /* "job target due" to the id of the run that worked for it */
    GHashTable *lock_holders; /* to the last Work under each */
} Simulation;

/* Random choices: from 0 to below `count`, one time in `count`, and a duration. */
int sim_pick(Simulation *sim, int count);
bool sim_one_in(Simulation *sim, int count);
int64_t sim_span_us(Simulation *sim, int64_t least_us, int64_t most_us);

void sim_count(Simulation *sim, Tally tally);
void sim_trace(Simulation *sim, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sim_fail(Simulation *sim, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Lets time pass, with the events that fall in it. */
void sim_pass(Simulation *sim, int64_t duration_us);

/* cluster.c: processes, and what goes wrong with them. */
Health *cluster_health(const Simulation *sim, const Node *node);
int64_t cluster_trouble_us(const Simulation *sim, const Node *node);
void cluster_start_services(Simulation *sim);
void cluster_kill(Simulation *sim, Node *node);
bool cluster_link_holds(void *context, Node *node, LinkPoint point);
void cluster_note_step(void *context, Node *node);

/* jobs.c: definitions, and what their work does. */
void jobs_create(Simulation *sim);
SimJob *jobs_pick(Simulation *sim);
void jobs_define(Simulation *sim, SimJob *job);
void jobs_unschedule(Simulation *sim, SimJob *job);
void jobs_plan_work(Simulation *sim, Work *work);

/* Events, in cluster.c and acts.c. */
void event_start_service(Simulation *sim);
void event_tick(Simulation *sim);
void event_crash(Simulation *sim);
void event_shutdown(Simulation *sim);
void event_freeze(Simulation *sim);
void event_partition(Simulation *sim);
void event_outage(Simulation *sim);
void event_step_node_clock(Simulation *sim);
void event_step_store_clock(Simulation *sim);
void event_edit(Simulation *sim);
void event_remove(Simulation *sim);
void event_switch(Simulation *sim);
void event_pause(Simulation *sim);
void event_run(Simulation *sim);
void event_skip(Simulation *sim);
void event_backfill(Simulation *sim);
void event_act_on_run(Simulation *sim);

/* book.c: the due times that must be on record, worked out without the calendar or the engine. */
DulyTime book_last_write(Simulation *sim);

/* Before any act of an operator. */
void book_settle_clock(Simulation *sim);

/* After any commit that may have been the first since a large step back. */
void book_follow_clock(Simulation *sim);

/* Closes the time in which the job was as `before` says. */
void book_note_change(Simulation *sim, SimJob *job, const SimJob *before);
void book_audit(Simulation *sim, SimJob *job);

/* witness.c: the promises about work, checked as it starts and ends. */
void witness_start(Simulation *sim, const Work *work);
void witness_end(void *context, const Work *work);
void witness_news(void *context, const Run *run);
void witness_operator_retry(Simulation *sim, int64_t run_id);

/* Whether a service that is up should have put this due time on record by now. */
bool witness_is_overdue(const Simulation *sim, DulyTime due_at);

void witness_check_progress(Simulation *sim);
void witness_audit(Simulation *sim);

/* sabotage.c */
void sabotage_store(Simulation *sim);
