#include "engine/expectations.h"

#include "base/duration.h"
#include "engine/fire.h"
#include "engine/notices.h"
#include "store/queue.h"
#include "store/watches.h"

#define LOOK_BATCH 500

/* For a job that is off, paused or unreadable, and so may come to matter without an edit. */
#define IDLE_LOOK_US DULY_MINUTE

/* The moment at which something is late, and the sentence for it. */
typedef struct {
    DulyTime at;
    char *complaint;
    Run *run; /* that takes too long, or NULL */
} Deadline;

static void deadline_clear(Deadline *deadline)
{
    g_free(deadline->complaint);
    run_free(deadline->run);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Deadline, deadline_clear)

void expectations_note_job(Turn *turn, const Job *job, bool is_new)
{
    if (job->expect.success_us || job->expect.duration_us)
        store_expectations_add(turn->db, job->name, turn->now);
    else if (!is_new)
        store_expectations_remove(turn->db, job->name);
}

static bool is_in_service(const Turn *turn, const JobRecord *record)
{
    return record->enabled && fire_paused_until(turn, record->paused_until) <= turn->now;
}

static Deadline success_deadline(const Turn *turn, const JobRecord *record, const Job *job,
                                 DulyTime since)
{
    if (!job->expect.success_us || !is_in_service(turn, record))
        return (Deadline){DULY_NEVER};
    /* A job that was switched on lately has a fresh anchor. */
    since = MAX(MAX(since, job->is_ping ? 0 : record->anchor_at), record->last_success_end_at);
    return (Deadline){since + job->expect.success_us,
                      g_strdup_printf("No success for more than %s",
                                      duration_format(job->expect.success_us).text)};
}

/* Of the first run that is late after `after`. */
static Deadline duration_deadline(Turn *turn, const JobRecord *record, const Job *job,
                                  DulyTime after)
{
    Deadline deadline = {DULY_NEVER};
    if (!job->expect.duration_us || !record->has_live_runs)
        return deadline;
    g_autoptr(GPtrArray) runs = store_queue_of_job(turn->db, record->name);
    const Run *first = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        DulyTime at = run->attempt_started_at + job->expect.duration_us;
        if (run->attempt_started_at && run->stage != STAGE_ASKING && !run->dry_run && at > after &&
            at < deadline.at) {
            deadline.at = at;
            first = run;
        }
    }
    if (!first)
        return deadline;
    deadline.run = run_copy(first);
    deadline.complaint = g_strdup_printf("Run %" G_GINT64_FORMAT " has taken more than %s",
                                         first->id, duration_format(job->expect.duration_us).text);
    return deadline;
}

char *expectations_complaint(Turn *turn, const JobRecord *record, const Job *job)
{
    DulyTime since = job->expect.success_us ? store_expectations_since(turn->db, job->name) : 0;
    g_auto(Deadline) success = success_deadline(turn, record, job, since);
    g_auto(Deadline) duration = duration_deadline(turn, record, job, 0);
    Deadline *first = success.at <= duration.at ? &success : &duration;
    return first->at <= turn->now ? g_steal_pointer(&first->complaint) : NULL;
}

/* Silence is told of again after each further period; notices space their own reminders. */
static DulyTime look_at_job(Turn *turn, Expectation *expectation, const JobRecord *record,
                            const Job *job)
{
    DulyTime look_at = DULY_NEVER;
    if (!is_in_service(turn, record)) {
        expectation->since = turn->now;
        look_at = turn->now + (job->expect.success_us ? MIN(job->expect.success_us, IDLE_LOOK_US)
                                                      : IDLE_LOOK_US);
    }
    g_auto(Deadline) success = success_deadline(turn, record, job, expectation->since);
    if (job->expect.success_us && success.at <= turn->now) {
        DulyTime latest = turn->now - (turn->now - success.at) % job->expect.success_us;
        if (latest > expectation->looked_at)
            notices_alert(turn, job, NULL, success.complaint);
        success.at = latest + job->expect.success_us;
    }
    g_auto(Deadline) late = duration_deadline(turn, record, job, expectation->looked_at);
    if (late.at <= turn->now)
        notices_alert(turn, job, late.run, late.complaint);
    g_auto(Deadline) next = duration_deadline(turn, record, job, turn->now);
    /* A run that starts just after this look is late no sooner than one period on. */
    if (job->expect.duration_us)
        look_at = MIN(look_at, turn->now + job->expect.duration_us);
    return MIN(look_at, MIN(success.at, next.at));
}

void expectations_look(Turn *turn)
{
    g_autoptr(GPtrArray) due = store_expectations_due(turn->db, turn->now, LOOK_BATCH);
    for (guint i = 0; i < due->len; i++) {
        Expectation *expectation = due->pdata[i];
        g_autoptr(JobRecord) record = store_jobs_find(turn->db, expectation->job);
        g_autoptr(Job) job = record ? turn_parse_job(turn, record, NULL) : NULL;
        expectation->look_at =
            job ? look_at_job(turn, expectation, record, job) : turn->now + IDLE_LOOK_US;
        expectation->looked_at = turn->now;
        g_autofree char *complaint = job ? expectations_complaint(turn, record, job) : NULL;
        expectation->was_unmet = complaint;
        store_expectations_put(turn->db, expectation);
    }
}
