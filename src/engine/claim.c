#include "engine/claim.h"

#include "base/duration.h"
#include "engine/ending.h"
#include "engine/fire.h"
#include "engine/pings.h"
#include "engine/presence.h"
#include "store/logs.h"
#include "store/queue.h"
#include "store/runs.h"

/* The most runs that one turn wakes, and looks at for one group: it bounds the transaction. */
#define TURN_SHARE 2048

/* From a person, or from work done elsewhere. */
static bool awaits_word(const Run *run)
{
    return run->stage == STAGE_ASKING || run->stage == STAGE_LISTENING ||
           run->stage == STAGE_ELSEWHERE;
}

/* Reads the run afresh, since the end of another may have had it replaced. */
static void stop_awaiting(Turn *turn, int64_t run_id)
{
    g_autoptr(Run) run = store_runs_find(turn->db, run_id);
    if (!run || !awaits_word(run))
        return;
    if (run->stage != STAGE_ASKING) {
        pings_give_up(turn, run);
        return;
    }
    g_autofree char *reason =
        g_strdup_printf("Not confirmed within %s: %s",
                        duration_format(CONFIRMATION_PATIENCE_US).text, run->message);
    ending_cancel(turn, run, reason);
}

bool claim_wake_runs(Turn *turn)
{
    if (turn->head.wake_at > turn->now)
        return true;
    g_autoptr(GPtrArray) runs = store_queue_waking(turn->db, turn->now, TURN_SHARE);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (!awaits_word(run)) {
            run_move(run, STAGE_READY, 0);
            store_runs_save(turn->db, run);
        }
    }
    for (guint i = 0; i < runs->len; i++)
        if (awaits_word(runs->pdata[i]))
            stop_awaiting(turn, ((Run *)runs->pdata[i])->id);
    return runs->len < TURN_SHARE;
}

static bool has_taker(Turn *turn, const Run *run)
{
    g_auto(Lane) lane = lane_parse(run->lane);
    const GPtrArray *takers = turn_takers(turn);
    for (guint i = 0; i < takers->len; i++)
        if (lane_fit(&lane, takers->pdata[i], &turn->catalog->settings) == FIT_GOOD)
            return true;
    return false;
}

void claim_clear_lock_lines(Turn *turn)
{
    g_autoptr(GPtrArray) runs = store_locks_ready_runs(turn->db);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (!run->cursor && !has_taker(turn, run)) {
            ending_release_locks(turn, run);
            store_runs_save(turn->db, run);
        }
    }
}

static int count_of(GHashTable *counts, const void *key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, key));
}

void claim_count_slot(GHashTable *slots_used, const char *group, int change)
{
    g_hash_table_insert(slots_used, g_strdup(group),
                        GINT_TO_POINTER(count_of(slots_used, group) + change));
}

void claim_count_call(GHashTable *calls_given, int64_t run_id, int change)
{
    if (!calls_given)
        return;
    int count = count_of(calls_given, &run_id) + change;
    if (count > 0)
        g_hash_table_insert(calls_given, g_memdup2(&run_id, sizeof run_id), GINT_TO_POINTER(count));
    else
        g_hash_table_remove(calls_given, &run_id);
}

bool claim_is_within_limits(const EngineOptions *options, GHashTable *calls_given, const Run *run)
{
    if (options->only_job && run->id > options->last_run_id)
        return false;
    if (!calls_given)
        return true;
    int given = count_of(calls_given, &run->id);
    if (given == 0)
        return !options->max_runs || g_hash_table_size(calls_given) < options->max_runs;
    return !options->max_chunks || given < options->max_chunks;
}

/* The stage in which a pause or the job's hours hold a run that has not started, or STAGE_READY. */
static RunStage held_stage(const Turn *turn, const Candidate *candidate, const Job *job,
                           DulyTime *until)
{
    const Run *run = candidate->run;
    if (run->attempt_started_at || !run_is_automatic(run))
        return STAGE_READY;
    *until = fire_paused_until(turn, candidate->paused_until);
    if (*until > turn->now)
        return STAGE_PAUSED;
    Rhythm rhythm = {candidate->anchor_at, candidate->last_end_at, candidate->anchor_reset};
    *until = timetable_next_opening(job->timetable, &rhythm, run->due_at, turn->now);
    return *until > turn->now ? STAGE_CLOSED : STAGE_READY;
}

static bool take_locks(Turn *turn, Run *run, const Job *job)
{
    if (run->dry_run || !job->locks[0])
        return true;
    if (!run->lock_ticket) {
        run->lock_ticket = turn_take_ticket(turn);
        for (const char **name = job->locks; *name; name++)
            store_locks_join(turn->db, *name, run->lock_ticket, run->id);
    }
    int64_t first_run_id;
    g_autofree char *blocker = store_locks_blocker(turn->db, run->id, &first_run_id);
    return !blocker;
}

/* Takes a run through its gates: the clock, its job's earlier runs, its locks. A run joins the
 * lines for locks only here, so one that no process can take stands in nobody's way. */
static bool pass_gates(Turn *turn, const Candidate *candidate, const Job *job)
{
    Run *run = candidate->run;
    DulyTime until = 0;
    RunStage stage = held_stage(turn, candidate, job, &until);
    if (stage != STAGE_READY) {
        run_move(run, stage, until);
        return false;
    }
    if (candidate->is_behind && job->overlap != OVERLAP_ALLOW) {
        ending_put_behind(turn, run);
        return false;
    }
    run->has_turn = true;
    if (take_locks(turn, run, job))
        return true;
    run_move(run, STAGE_BEHIND_LOCK, 0);
    return false;
}

static void supersede_asking_runs(Turn *turn, const Run *newer)
{
    g_autoptr(GPtrArray) live = store_queue_of_job(turn->db, newer->job);
    for (guint i = 0; i < live->len; i++) {
        Run *older = live->pdata[i];
        if (older->stage != STAGE_ASKING || older->id > newer->id ||
            !g_str_equal(older->target, newer->target))
            continue;
        g_autofree char *reason = g_strdup_printf("Superseded by run %" G_GINT64_FORMAT ": %s",
                                                  newer->id, older->message);
        ending_cancel(turn, older, reason);
    }
}

static void begin_call(Turn *turn, Run *run)
{
    if (!run->attempt_started_at) {
        run->attempt++;
        run->attempt_started_at = turn->now;
        run_set_text(&run->message, NULL);
    }
    if (!run->started_at)
        run->started_at = turn->now;
    if (run->error_count > run->kept_error_count)
        store_errors_truncate(turn->db, run->id, run->kept_error_count);
    run->error_count = run->kept_error_count;
    g_clear_pointer(&run->chunk_counts, g_free);
    run->exit_code = -1;
}

/* Takes the candidate's run, and returns it for the caller to store. */
static Run *claim(Turn *turn, Claiming *claiming, Candidate *candidate, Job *job)
{
    const Process *process = &claiming->options->process;
    Call *call = call_new(g_steal_pointer(&candidate->run), job);
    Run *run = call->run;
    call->is_first = !run->attempt_started_at;
    call->last_success_at = candidate->last_success_at;
    call->chunk_size = job->chunk.size ? job->chunk.size : turn->catalog->settings.chunk_size;
    call->declared = declared_for_job(turn->catalog->declared, job);
    begin_call(turn, run);
    call->stored_error_count = run->error_count;
    run_move(run, STAGE_RUNNING, 0);
    g_clear_pointer(&run->lane, g_free);
    run->definition_id = candidate->definition_id;
    run_set_text(&run->node, process->node);
    run_set_text(&run->group, job->group);
    run->process_id = process->id;
    run->token = turn_take_ticket(turn);
    run->lease_us = job->lease_us;

    g_ptr_array_add(claiming->calls, call);
    claim_count_slot(claiming->slots_used, job->group, 1);
    claim_count_call(claiming->calls_given, run->id, 1);
    return run;
}

void claim_take_back(Claiming *claiming, guint index)
{
    Call *call = g_ptr_array_steal_index(claiming->calls, index);
    claim_count_slot(claiming->slots_used, call->run->group, -1);
    claim_count_call(claiming->calls_given, call->run->id, -1);
    call_free(call);
}

int64_t claim_free_slots(const Turn *turn, const Claiming *claiming, const char *group)
{
    int64_t slots = catalog_group_slots(turn->catalog, group, claiming->options->process.slots);
    int64_t free_slots = MAX(slots - count_of(claiming->slots_used, group), 0);
    return claiming->most_calls ? MIN(free_slots, claiming->most_calls - claiming->calls->len)
                                : free_slots;
}

bool claim_takes_lane(const Turn *turn, const Claiming *claiming, const Lane *lane)
{
    return !claiming->takes_none &&
           lane_fit(lane, &claiming->options->process, &turn->catalog->settings) == FIT_GOOD &&
           claiming->executor->can_run(claiming->executor, lane);
}

bool claim_new_run(Turn *turn, Claiming *claiming, const Job *job, const JobRecord *record,
                   Run **run)
{
    Candidate candidate = {*run,
                           record->definition_id,
                           .paused_until = record->paused_until,
                           .anchor_at = record->anchor_at,
                           .last_end_at = record->last_end_at,
                           .last_success_at = record->last_success_at,
                           .anchor_reset = record->anchor_reset};
    DulyTime until;
    if (claim_free_slots(turn, claiming, job->group) == 0 ||
        !claim_is_within_limits(claiming->options, claiming->calls_given, *run) ||
        held_stage(turn, &candidate, job, &until) != STAGE_READY)
        return false;
    g_steal_pointer(run)->has_turn = true;
    store_runs_insert(turn->db, claim(turn, claiming, &candidate, (Job *)job));
    return true;
}

/* A run that the clock holds stands in nobody's way, unless its work is half done. */
static void put_aside(Turn *turn, Claiming *claiming, Run *run)
{
    if ((run->stage == STAGE_PAUSED || run->stage == STAGE_CLOSED) && !run->cursor) {
        ending_make_way(turn, run);
        claiming->made_way = claiming->unfinished = true;
    } else {
        store_runs_save(turn->db, run);
    }
}

/* Returns false if what is known of the candidates may be out of date. */
static bool decide(Turn *turn, Claiming *claiming, Candidate *candidate)
{
    if (claiming->made_way && candidate->is_behind)
        return false;
    Run *run = candidate->run;
    g_autoptr(GError) error = NULL;
    g_autoptr(Job) job = catalog_job(turn->catalog, run->job, candidate->definition_id,
                                     candidate->definition, &error);
    if (!job || (run->dry_run && !job->can_dry_run)) {
        g_autofree char *message = g_strdup_printf("The job cannot be run: %s",
                                                   job ? "it has no dry run now" : error->message);
        ending_finish(turn, run, RUN_FAILED, message, turn->now);
        return false;
    }
    const Process *process = &claiming->options->process;
    if (*run->target && run->attempt == 0 && !hosts_match(job->hosts, run->target, process->tags)) {
        ending_finish(turn, run, RUN_SKIPPED, "Its node is no longer one of the job's hosts",
                      turn->now);
        return false;
    }
    if (!pass_gates(turn, candidate, job)) {
        put_aside(turn, claiming, run);
        return true;
    }
    store_runs_save(turn->db, claim(turn, claiming, candidate, job));
    if (candidate->has_asking_runs && !run->dry_run)
        supersede_asking_runs(turn, run);
    return !candidate->has_asking_runs;
}

static int by_priority_and_position(const void *a, const void *b)
{
    const Run *first = (*(Candidate *const *)a)->run;
    const Run *second = (*(Candidate *const *)b)->run;
    if (first->priority != second->priority)
        return first->priority > second->priority ? -1 : 1;
    return first->position < second->position ? -1 : 1;
}

static GPtrArray *first_candidates(Turn *turn, const Claiming *claiming, const GPtrArray *lanes,
                                   int64_t limit)
{
    GPtrArray *candidates = g_ptr_array_new_with_free_func((GDestroyNotify)candidate_free);
    for (guint i = 0; i < lanes->len; i++)
        store_queue_candidates(turn->db, lanes->pdata[i], claiming->options->only_job, limit,
                               candidates);
    if (lanes->len > 1)
        g_ptr_array_sort(candidates, by_priority_and_position);
    g_ptr_array_set_size(candidates, (int)MIN(candidates->len, limit));
    return candidates;
}

static void claim_in_group(Turn *turn, Claiming *claiming, const char *group,
                           const GPtrArray *lanes)
{
    int64_t moved = 0;       /* runs that have left the lanes */
    int64_t passed_over = 0; /* runs that stay in them, for another process or tick */
    while (claim_free_slots(turn, claiming, group) > 0 && moved < TURN_SHARE) {
        int64_t free_slots = claim_free_slots(turn, claiming, group);
        int64_t limit = MIN(MAX(free_slots, moved), TURN_SHARE) + 2 * passed_over;
        g_autoptr(GPtrArray) candidates = first_candidates(turn, claiming, lanes, limit);
        claiming->made_way = false;
        guint next = 0;
        bool is_current = true;
        for (passed_over = 0;
             next < candidates->len && is_current && claim_free_slots(turn, claiming, group) > 0;
             next++) {
            Candidate *candidate = candidates->pdata[next];
            if (claim_is_within_limits(claiming->options, claiming->calls_given, candidate->run)) {
                is_current = decide(turn, claiming, candidate);
                moved++;
            } else {
                passed_over++;
            }
        }
        if (is_current && next == candidates->len && candidates->len < limit) {
            claiming->left_ready |= passed_over > 0;
            return;
        }
    }
    claiming->left_ready = true;
    claiming->unfinished |= moved >= TURN_SHARE;
}

void claim_runs(Turn *turn, Claiming *claiming)
{
    int ended_before = turn->ended_count;
    g_auto(GStrv) names = store_queue_lanes(turn->db);
    g_autoptr(GPtrArray) lanes = g_ptr_array_new();
    /* Lanes are sorted and start with their group, so those of a group stand together. */
    for (char **name = names; *name; name++) {
        g_auto(Lane) lane = lane_parse(*name);
        g_auto(Lane) next = lane_parse(name[1]);
        if (claim_takes_lane(turn, claiming, &lane))
            g_ptr_array_add(lanes, *name);
        else
            claiming->left_ready = true;
        if (lanes->len && !g_str_equal(lane.group, next.group)) {
            claim_in_group(turn, claiming, lane.group, lanes);
            g_ptr_array_set_size(lanes, 0);
        }
    }
    /* Ending a run may have readied one in a lane that was passed already. */
    claiming->unfinished |= turn->ended_count > ended_before;
}
