/* What the simulated operator does. */
#include "simulation.h"

static void begin_act(Simulation *sim)
{
    sim_count(sim, TALLY_OPERATOR_ACTS);
    book_settle_clock(sim);
}

/* NULL if the choice falls on a job that has been removed. */
static SimJob *begin_on_job(Simulation *sim, const char *act)
{
    SimJob *job = jobs_pick(sim);
    if (!job->exists)
        return NULL;
    begin_act(sim);
    sim_trace(sim, "the operator %s %s", act, job->name);
    return job;
}

void event_edit(Simulation *sim)
{
    begin_act(sim);
    jobs_define(sim, jobs_pick(sim));
}

void event_remove(Simulation *sim)
{
    SimJob *job = begin_on_job(sim, "removes");
    if (!job || operator_remove(sim->rig, job->name))
        return;
    SimJob before = *job;
    job->exists = job->enabled = false;
    book_note_change(sim, job, &before);
}

void event_switch(Simulation *sim)
{
    SimJob *job = begin_on_job(sim, "switches");
    if (!job)
        return;
    SimJob before = *job;
    job->enabled = !job->enabled;
    operator_switch(sim->rig, job->name, job->enabled);
    book_note_change(sim, job, &before);
}

void event_pause(Simulation *sim)
{
    bool resumes = sim_one_in(sim, 3);
    bool is_for_all = sim_one_in(sim, 4);
    const SimJob *job = begin_on_job(sim, resumes      ? "resumes"
                                          : is_for_all ? "pauses all with"
                                                       : "pauses");
    DulyTime until = rig_now(sim->rig) + sim_span_us(sim, 0, 20 * DULY_SECOND);
    if (job)
        operator_pause(sim->rig, is_for_all ? NULL : job->name, resumes ? 0 : until);
}

void event_run(Simulation *sim)
{
    const SimJob *job = begin_on_job(sim, "runs");
    int kind = sim_pick(sim, 4);
    if (job)
        operator_run(sim->rig, job->name, (ManualRun){kind == 0, kind == 1});
}

void event_skip(Simulation *sim)
{
    const SimJob *job = begin_on_job(sim, "skips");
    if (job)
        operator_skip(sim->rig, job->name);
}

void event_backfill(Simulation *sim)
{
    const SimJob *job = begin_on_job(sim, "backfills");
    DulyTime now = rig_now(sim->rig);
    if (job)
        operator_backfill(sim->rig, job->name, now - sim_span_us(sim, 0, 30 * DULY_SECOND), now);
}

void event_act_on_run(Simulation *sim)
{
    static const struct {
        const char *name, *choice;
    } acts[] = {
        [ACT_CANCEL] = {"cancels", "SELECT coalesce(min(id), 0) FROM run WHERE finished_at = 0"},
        [ACT_RETRY] = {"retries", "SELECT coalesce(max(id), 0) FROM run WHERE state IN"
                                  " ('failed', 'cancelled')"},
        [ACT_CONFIRM] = {"confirms", "SELECT coalesce(max(id), 0) FROM run WHERE stage = 'asking'"},
        [ACT_REJECT] = {"rejects", "SELECT coalesce(min(id), 0) FROM run WHERE stage = 'asking'"},
    };
    begin_act(sim);
    Act act = sim_pick(sim, G_N_ELEMENTS(acts));
    int64_t run_id = operator_query(sim->rig, acts[act].choice);
    run_id += sim_one_in(sim, 3) ? sim_pick(sim, 5) : 0;
    if (operator_act(sim->rig, act, run_id))
        return;
    sim_trace(sim, "the operator %s run %d", acts[act].name, (int)run_id);
    if (act == ACT_RETRY)
        witness_operator_retry(sim, run_id);
}
