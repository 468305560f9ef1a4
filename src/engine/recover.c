#include "engine/recover.h"

#include "engine/ending.h"
#include "engine/engine.h"
#include "engine/presence.h"
#include "store/queue.h"
#include "store/runs.h"

/* How often to look while other processes work on the store: they may claim a run and die. */
#define NEIGHBOUR_LOOK_US (2 * DULY_SECOND)
#define PEER_LOOK_US (5 * DULY_SECOND)
#define LEFTOVERS_LOOK_US (50 * DULY_MILLISECOND)

/* A process that has no runs is taken off the list after this long. It can join again. */
#define FORGOTTEN_AFTER_US (10 * DULY_MINUTE)

void recover_give_up(Turn *turn, const Claim *claim)
{
    g_autoptr(Run) run = store_runs_find(turn->db, claim->run_id);
    if (!run)
        return;
    g_autoptr(Job) job = turn_parse_job_of_run(turn, run, NULL);
    run_set_text(&run->message, MESSAGE_ABANDONED);
    ending_conclude(turn, run, job, &(Verdict){RUN_FAILED, turn->now, .was_interrupted = true});
    turn->notify = true;
}

/* When a claim is next to be looked at; a time that has come means that it is over.
 *
 * Someone must first find its owner silent, and the last part of the lease runs from then. So after
 * an outage of the store, in which nobody could renew, the owner has time to. If the silence is
 * first found when it is longer than the lease, nobody was watching and the clock may have stepped:
 * the work could still be going, so a whole lease runs from then. */
static DulyTime lease_deadline(Turn *turn, const Claim *claim, const Process *owner)
{
    int64_t working_us = LEASE_SHARE_FOR_WORK(claim->lease_us);
    DulyTime suspected_at = claim->suspected_at;
    if (suspected_at < owner->seen_at + working_us || suspected_at > turn->now + working_us) {
        if (turn->now < owner->seen_at + working_us)
            return owner->seen_at + working_us;
        bool was_watched = turn->now <= owner->seen_at + claim->lease_us;
        suspected_at = turn->now + (was_watched ? 0 : working_us);
        store_queue_suspect(turn->db, claim->run_id, suspected_at);
    }
    return suspected_at + (claim->lease_us - working_us);
}

/* Returns when to look again, or 0 if the process is to be taken off the list. */
static DulyTime recover_process(Turn *turn, const Process *process, GPtrArray *claims)
{
    Neighbours *neighbours = turn->neighbours;
    bool is_neighbour = process_is_neighbour(turn, process);
    bool is_dead = is_neighbour && !neighbours->is_alive(neighbours, process->id);
    if (is_dead && !neighbours->end_leftovers(neighbours, process->id)) {
        turn->awaits_leftovers = true;
        return turn->now + LEFTOVERS_LOOK_US;
    }

    DulyTime look_at = turn->now + (is_neighbour ? NEIGHBOUR_LOOK_US : PEER_LOOK_US);
    bool has_runs = false;
    for (guint i = claims->len; i-- > 0;) {
        const Claim *claim = claims->pdata[i];
        if (claim->process_id != process->id)
            continue;
        DulyTime deadline = is_dead ? turn->now : lease_deadline(turn, claim, process);
        if (deadline <= turn->now) {
            recover_give_up(turn, claim);
            g_ptr_array_remove_index(claims, i);
        } else {
            has_runs = true;
            look_at = MIN(look_at, deadline);
        }
    }
    bool is_forgotten =
        !is_neighbour && !has_runs && turn->now - process->seen_at > FORGOTTEN_AFTER_US;
    return is_dead || is_forgotten ? 0 : look_at;
}

/* Only a step back of the clock leaves a process seen in the future. */
static void restart_leases_after_step_back(Turn *turn, const GPtrArray *processes)
{
    bool has_stepped = false;
    for (guint i = 0; i < processes->len; i++)
        has_stepped |= ((const Process *)processes->pdata[i])->seen_at > turn->now;
    if (!has_stepped)
        return;
    store_processes_renew_all(turn->db, turn->now);
    for (guint i = 0; i < processes->len; i++)
        ((Process *)processes->pdata[i])->seen_at = turn->now;
}

DulyTime recover_runs(Turn *turn, int64_t self_id, GPtrArray *processes, GPtrArray *claims)
{
    restart_leases_after_step_back(turn, processes);
    DulyTime look_at = DULY_NEVER;
    for (guint i = processes->len; i-- > 0;) {
        const Process *process = processes->pdata[i];
        if (process->id == self_id)
            continue;
        DulyTime next = recover_process(turn, process, claims);
        if (next) {
            look_at = MIN(look_at, next);
        } else {
            store_processes_remove(turn->db, process->id);
            g_ptr_array_remove_index(processes, i);
        }
    }
    return look_at;
}

void recover_all(Turn *turn)
{
    g_autoptr(GPtrArray) processes = store_processes_list(turn->db);
    g_autoptr(GPtrArray) claims = store_queue_claims(turn->db);
    recover_runs(turn, 0, processes, claims);
}
