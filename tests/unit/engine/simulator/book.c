/* The book of due times. A job of the form "every N seconds" in cron is due at the multiples of N,
 * so what must be on record follows from the edits and the clock alone. */
#include "simulation.h"

enum {
    MUST = 1 << 0, /* be on record */
    MAY = 1 << 1,  /* it passed only by a clock that then stepped back */

    /* It came round a second time, so a stretch may count it beside another record. */
    REVISITED = 1 << 2,

    HAS_RUN = 1 << 3,
    IN_STRETCH = 1 << 4,
    BACKFILLED = 1 << 5,
};

static uint8_t *entry(const Simulation *sim, const SimJob *job, DulyTime due)
{
    int64_t index = (due - sim->began_at) / DULY_SECOND + SIM_REACH_S;
    g_assert_true(index >= 0 && index < 2 * SIM_REACH_S);
    return &job->seconds[index];
}

static void mark(Simulation *sim, SimJob *job, int period_s, DulyTime after, DulyTime until,
                 int flags)
{
    int64_t period_us = period_s * DULY_SECOND;
    for (DulyTime due = period_s ? after - after % period_us + period_us : DULY_NEVER; due <= until;
         due += period_us)
        *entry(sim, job, due) |= flags;
}

static int period_in_force_s(const SimJob *job)
{
    return job->enabled && job->timing == TIMING_CRON ? job->period_s : 0;
}

DulyTime book_last_write(Simulation *sim)
{
    return operator_query(sim->rig, "SELECT clock_at FROM duly_store");
}

void book_note_change(Simulation *sim, SimJob *job, const SimJob *before)
{
    DulyTime now = rig_now(sim->rig), reached = book_last_write(sim);
    mark(sim, job, period_in_force_s(before), job->booked_until, now, MUST);
    mark(sim, job, period_in_force_s(before), now, reached, MAY);
    mark(sim, job, period_in_force_s(job), now, reached, MAY);
    if (!before->exists)
        mark(sim, job, 1, now, reached, REVISITED);
    job->booked_until = MAX(now, reached);
}

static void rewind_job(Simulation *sim, SimJob *job, DulyTime now, DulyTime reached)
{
    mark(sim, job, period_in_force_s(job), job->booked_until, now, MUST);
    mark(sim, job, period_in_force_s(job), now, reached, MAY);
    for (DulyTime due = time_whole_second(now) + DULY_SECOND; due <= reached; due += DULY_SECOND) {
        uint8_t *flags = entry(sim, job, due);
        *flags = (*flags & (MUST | MAY) ? MAY : 0) | REVISITED;
    }
    job->booked_until = now;
}

void book_follow_clock(Simulation *sim)
{
    DulyTime reached = sim->rewinds_from;
    if (reached - rig_now(sim->rig) < DULY_HOUR)
        reached = 0;
    sim->rewinds_from = 0;
    for (int i = 0; reached && i < sim->job_count; i++)
        rewind_job(sim, &sim->jobs[i], rig_now(sim->rig), reached);
}

void book_settle_clock(Simulation *sim)
{
    if (!sim->rewinds_from)
        return;
    Turn turn;
    operator_begin(sim->rig, &turn);
    operator_commit(sim->rig, &turn);
    book_follow_clock(sim);
}

static void enter(Simulation *sim, const SimJob *job, const Run *run, DulyTime due, int kind)
{
    uint8_t *flags = entry(sim, job, due);
    bool is_by_hand = run->trigger == TRIGGER_BACKFILL || g_strcmp0(run->message, SKIP_REASON) == 0;
    int excused = *flags & REVISITED ? IN_STRETCH | (kind == IN_STRETCH ? HAS_RUN : 0) : 0;
    if (kind != BACKFILLED && *flags & (HAS_RUN | IN_STRETCH) & ~excused)
        sim_fail(sim, "doubled: run %d is a second record of %s at %s", (int)run->id, job->name,
                 time_format(due).text);
    if (!is_by_hand && !(*flags & (MUST | MAY)))
        sim_fail(sim, "undue: run %d has %s at %s, when it was not due", (int)run->id, job->name,
                 time_format(due).text);
    if (!is_by_hand && kind == HAS_RUN && run->created_at < due)
        sim_fail(sim, "early: run %d was made before it was due", (int)run->id);
    /* An edit can put due times before one that was skipped ahead of its time. */
    *flags |= kind | (is_by_hand && kind != BACKFILLED ? REVISITED : 0);
}

static void enter_stretch(Simulation *sim, const SimJob *job, const Run *run)
{
    int64_t length_us = run->last_due_at - run->due_at;
    int64_t period_us = run->due_count > 1 ? length_us / (run->due_count - 1) : DULY_SECOND;
    if (period_us % DULY_SECOND != 0 || period_us * (run->due_count - 1) != length_us) {
        sim_fail(sim, "vanished: run %d has a wrong count", (int)run->id);
        return;
    }
    for (int64_t i = 0; i < run->due_count; i++)
        enter(sim, job, run, run->due_at + i * period_us, IN_STRETCH);
}

static bool is_sibling(const Run *run, const Run *last)
{
    return last && run->due_at == last->due_at && run->created_at == last->created_at &&
           *last->target && *run->target && !g_str_equal(run->target, last->target);
}

static void enter_records(Simulation *sim, const SimJob *job)
{
    g_autoptr(GPtrArray) runs = operator_list_runs(sim->rig, job->name);
    const Run *last = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        if (run->trigger > TRIGGER_BACKFILL || is_sibling(run, last))
            continue;
        last = run;
        if (run->trigger == TRIGGER_BACKFILL)
            enter(sim, job, run, run->due_at, BACKFILLED);
        else if (run->tie)
            enter_stretch(sim, job, run);
        else
            enter(sim, job, run, run->due_at, HAS_RUN);
    }
}

void book_audit(Simulation *sim, SimJob *job)
{
    if (job->timing != TIMING_CRON || sim->violation)
        return;
    enter_records(sim, job);
    for (int64_t i = 0; i < 2 * SIM_REACH_S; i++) {
        if (!(job->seconds[i] & MUST))
            continue;
        sim_count(sim, TALLY_DUE_TIMES);
        if (!(job->seconds[i] & (HAS_RUN | IN_STRETCH | BACKFILLED)))
            sim_fail(sim, "vanished: nothing is on record for %s at %s", job->name,
                     time_format(sim->began_at + (i - SIM_REACH_S) * DULY_SECOND).text);
    }
}
