#include "engine/rounds.h"

#include "engine/enqueue.h"
#include "engine/fire.h"
#include "store/queue.h"
#include "store/runs.h"

#define NOTE_RUN "run_id"            /* that is pruning, or was last */
#define NOTE_BEGAN "began_at_run_id" /* the store's newest at the time */
#define NOTE_KEPT "kept_runs"

int64_t rounds_read_note(Db *db, const char *name)
{
    g_autoptr(json_t) notes = store_settings_list(db, SECTION_HOUSEKEEPING);
    const char *text = json_member_text(notes, name);
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

void rounds_write_note(Db *db, const char *name, int64_t value)
{
    g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);
    store_settings_put(db, SECTION_HOUSEKEEPING, name, text);
}

static bool is_pruning(Turn *turn, int64_t run_id)
{
    g_autoptr(Run) run = store_runs_find(turn->db, run_id);
    return run && run->stage == STAGE_RUNNING;
}

static bool is_ready_for(Turn *turn, const JobRecord *record, const char *node)
{
    return record->enabled && fire_paused_until(turn, record->paused_until) <= turn->now &&
           store_queue_length(turn->db, record->name, node).live == 0 &&
           !is_pruning(turn, rounds_read_note(turn->db, NOTE_RUN));
}

void rounds_hasten(Turn *turn, const char *node)
{
    if (turn->head.last_run_id < ROUND_LEAST_RUNS)
        return;
    int64_t made = turn->head.last_run_id - rounds_read_note(turn->db, NOTE_BEGAN);
    if (made < ROUND_LEAST_RUNS ||
        made < rounds_read_note(turn->db, NOTE_KEPT) / ROUND_SHARE_OF_KEPT)
        return;
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, HOUSEKEEPING_JOB);
    g_autoptr(Job) job = record ? turn_parse_job(turn, record, NULL) : NULL;
    if (!job || !is_ready_for(turn, record, node))
        return;
    /* Also a run that fails, or may not prune, is not repeated before as many more. */
    rounds_write_note(turn->db, NOTE_BEGAN, turn->head.last_run_id);
    g_autofree char *message = g_strdup_printf("After %" G_GINT64_FORMAT " runs", made);
    enqueue(turn, job, record,
            &(RunRequest){TRIGGER_AFTER, time_whole_second(turn->now), .message = message});
}

bool rounds_begin(Turn *turn, int64_t run_id)
{
    int64_t last_id = rounds_read_note(turn->db, NOTE_RUN);
    if (last_id != run_id && is_pruning(turn, last_id))
        return false;
    rounds_write_note(turn->db, NOTE_RUN, run_id);
    rounds_write_note(turn->db, NOTE_BEGAN, turn->head.last_run_id);
    return true;
}

void rounds_end(Turn *turn, int64_t kept_runs)
{
    rounds_write_note(turn->db, NOTE_KEPT, kept_runs);
}
