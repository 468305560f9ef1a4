#include "engine/notices.h"

#include "base/duration.h"
#include "engine/outbox.h"
#include "store/runs.h"

/* A run hangs once this many due times were skipped behind it, and it has taken this many times as
 * long as usual. */
#define HANG_SKIPS 3
#define HANG_FACTOR 2

/* The last is under a day, so that each failure of a daily job is told. */
static const int64_t REMINDER_GAPS_US[] = {DULY_HOUR, 4 * DULY_HOUR, 23 * DULY_HOUR};

/* The store keeps these as bits. */
typedef enum {
    SORT_FAILED,
    SORT_ERRORS,
    SORT_QUESTION,
    SORT_MISSED,
    SORT_HANGING,
    SORT_OVERDUE,
    SORT_SLOW,
    SORT_UNUSABLE,
} Sort;

static const struct {
    const char *result; /* NULL for the state of its run */
    bool counts;        /* towards `after`, which it then waits for */
} SORTS[] = {
    [SORT_FAILED] = {NULL, true},       [SORT_ERRORS] = {NULL, true},
    [SORT_QUESTION] = {NULL, false},    [SORT_MISSED] = {"missed", true},
    [SORT_HANGING] = {"hanging", true}, [SORT_OVERDUE] = {"overdue", false},
    [SORT_SLOW] = {"slow", false},      [SORT_UNUSABLE] = {"unusable", false},
};

typedef struct {
    const char *name;
    const Job *job;
    const Run *run;       /* or NULL */
    const char *sentence; /* or NULL for the run's message */
    int64_t run_id;       /* without a run: of the record to link to, or 0 */
} Happening;

static NotifyWhen when_of(const Job *job)
{
    return job ? job->notify.when : NOTIFY_FAILURE;
}

static bool wants_failures(const Job *job)
{
    return when_of(job) == NOTIFY_FAILURE || when_of(job) == NOTIFY_ALWAYS;
}

static json_t *run_facts(const Run *run)
{
    return json_pack(
        "{ss so sI so so so so so so sI sI}", "result", RUN_STATE_NAMES[run->state], "message",
        json_text(run->message), "run", (json_int_t)run->id, "node", json_text(run->node), "due_at",
        json_time(run->due_at), "started_at", json_time_precise(run->started_at), "finished_at",
        json_time_precise(run->finished_at), "exit_code",
        run->exit_code < 0 ? json_null() : json_integer(run->exit_code), "counts", run_counts(run),
        "error_count", (json_int_t)run->error_count, "output_bytes", (json_int_t)run->log_size);
}

static json_t *facts_of(const Happening *happening, const char *event, const Trouble *trouble)
{
    json_t *facts = json_pack("{ss ss}", "event", event, "job", happening->name);
    if (happening->run)
        json_object_update_new(facts, run_facts(happening->run));
    else if (happening->run_id)
        json_object_set_new(facts, "run", json_integer(happening->run_id));
    if (happening->sentence)
        json_object_set_new(facts, "message", json_text(happening->sentence));
    if (trouble) {
        json_object_set_new(facts, "failures", json_integer(trouble->failures));
        json_object_set_new(facts, "since", json_time(trouble->since));
    }
    return facts;
}

/* The catalog may also name jobs that have recovered since. New troubles show in the head, so
 * those that are in no trouble need no query. */
static Trouble *find_trouble(Turn *turn, const char *job)
{
    Catalog *catalog = turn->catalog;
    if (catalog->last_trouble_id < turn->head.last_trouble_id) {
        g_autofree char **jobs = store_troubles_jobs_after(turn->db, catalog->last_trouble_id);
        for (char **name = jobs; *name; name++)
            g_hash_table_add(catalog->troubled_jobs, *name);
        catalog->last_trouble_id = turn->head.last_trouble_id;
    }
    if (!g_hash_table_contains(catalog->troubled_jobs, job))
        return NULL;
    Trouble *trouble = store_troubles_find(turn->db, job);
    if (!trouble)
        g_hash_table_remove(catalog->troubled_jobs, job);
    return trouble;
}

static Trouble *find_or_begin_trouble(Turn *turn, const char *job)
{
    Trouble *found = find_trouble(turn, job);
    if (found)
        return found;
    Trouble trouble = {turn_take_ticket(turn), g_strdup(job), turn->now};
    turn->head.last_trouble_id = trouble.id;
    return g_memdup2(&trouble, sizeof trouble);
}

/* The event that a failure makes, or NULL if it is passed over in silence. */
static const char *judge(Trouble *trouble, Sort sort, int64_t after, DulyTime now)
{
    trouble->failures += SORTS[sort].counts;
    bool is_new = !(trouble->told & 1 << sort);
    if ((SORTS[sort].counts && trouble->failures < after) || (!is_new && now < trouble->remind_at))
        return NULL;
    trouble->told |= 1 << sort;
    trouble->reminders += !is_new;
    size_t gap = MIN((size_t)trouble->reminders, G_N_ELEMENTS(REMINDER_GAPS_US) - 1);
    trouble->remind_at = now + REMINDER_GAPS_US[gap];
    return is_new ? EVENT_FAILURE : EVENT_REMINDER;
}

static void add_failure(Turn *turn, const Happening *happening, Sort sort,
                        const GPtrArray *audience, Trouble *trouble)
{
    const char *event =
        judge(trouble, sort, happening->job ? happening->job->notify.after : 1, turn->now);
    if (!event)
        return;
    g_autoptr(json_t) facts = facts_of(happening, event, trouble);
    if (SORTS[sort].result)
        json_object_set_new(facts, "result", json_string(SORTS[sort].result));
    outbox_put(turn, audience, facts, true);
}

static void fail(Turn *turn, const Happening *happening, Sort sort)
{
    g_autoptr(GPtrArray) audience = audience_of_job(turn, happening->name, happening->job);
    if (audience->len == 0)
        return;
    g_autoptr(Trouble) trouble = find_or_begin_trouble(turn, happening->name);
    if (!SORTS[sort].result)
        trouble->skips = 0;
    add_failure(turn, happening, sort, audience, trouble);
    store_troubles_put(turn->db, trouble);
}

static void tell(Turn *turn, const Happening *happening, const char *event, const Trouble *trouble)
{
    g_autoptr(GPtrArray) audience = audience_of_job(turn, happening->name, happening->job);
    g_autoptr(json_t) facts = audience->len ? facts_of(happening, event, trouble) : NULL;
    outbox_put(turn, audience, facts, trouble);
}

static void recover(Turn *turn, const Happening *happening)
{
    g_autoptr(Trouble) trouble = find_trouble(turn, happening->name);
    if (!trouble)
        return;
    store_troubles_remove(turn->db, happening->name);
    g_hash_table_remove(turn->catalog->troubled_jobs, happening->name);
    NotifyWhen when = when_of(happening->job);
    if (trouble->told && when != NOTIFY_NEVER && when != NOTIFY_ALWAYS)
        tell(turn, happening, EVENT_RECOVERY, trouble);
}

/* It could not start, or was killed or lost. Under cron, the complaint about that is output. */
static bool had_no_say(const Run *run)
{
    return run->exit_code < 0;
}

void notices_of_run(Turn *turn, const Job *job, const Run *run)
{
    bool asks = run->state == RUN_NEEDS_CONFIRMATION, failed = run_state_is_failure(run->state);
    if (run->dry_run || (run->attempt == 0 && !failed))
        return;
    Happening happening = {run->job, job, run};
    NotifyWhen when = when_of(job);
    if (when == NOTIFY_ALWAYS && run->state != RUN_SKIPPED)
        tell(turn, &happening, EVENT_RESULT, NULL);
    else if (when == NOTIFY_OUTPUT && run->log_size > 0 && !asks)
        tell(turn, &happening, EVENT_OUTPUT, NULL);
    else if (when == NOTIFY_FAILURE && asks)
        fail(turn, &happening, SORT_QUESTION);
    else if (failed && (when == NOTIFY_FAILURE || (when == NOTIFY_OUTPUT && had_no_say(run))))
        fail(turn, &happening, run->state == RUN_FINISHED_WITH_ERRORS ? SORT_ERRORS : SORT_FAILED);
    if (run->state == RUN_SUCCEEDED)
        recover(turn, &happening);
}

void notices_of_missed(Turn *turn, const Job *job, int64_t run_id, const char *why)
{
    if (wants_failures(job))
        fail(turn, &(Happening){job->name, job, NULL, why, run_id}, SORT_MISSED);
}

void notices_of_unusable(Turn *turn, const char *name, const char *why)
{
    fail(turn, &(Happening){name, NULL, NULL, why}, SORT_UNUSABLE);
}

static void fail_if_hanging(Turn *turn, const Job *job, int64_t ahead_id, const GPtrArray *audience,
                            Trouble *trouble)
{
    g_autoptr(Run) ahead = store_runs_find(turn->db, ahead_id);
    if (!ahead)
        return;
    int64_t lasted_us = turn->now - (ahead->started_at ? ahead->started_at : ahead->created_at);
    if (lasted_us <= HANG_FACTOR * store_runs_usual_duration_us(turn->db, job->name))
        return;
    g_autofree char *sentence =
        g_strdup_printf("Run %" G_GINT64_FORMAT " has been %s for %s, and %" G_GINT64_FORMAT
                        " due times have been skipped",
                        ahead_id, RUN_STATE_NAMES[ahead->state],
                        duration_format_rough(lasted_us).text, trouble->skips);
    add_failure(turn, &(Happening){job->name, job, ahead, sentence}, SORT_HANGING, audience,
                trouble);
}

void notices_of_skip(Turn *turn, const Job *job, int64_t ahead_id)
{
    g_autoptr(GPtrArray) audience =
        wants_failures(job) ? audience_of_job(turn, job->name, job) : NULL;
    if (!audience || audience->len == 0)
        return;
    g_autoptr(Trouble) trouble = find_or_begin_trouble(turn, job->name);
    if (++trouble->skips >= HANG_SKIPS)
        fail_if_hanging(turn, job, ahead_id, audience, trouble);
    store_troubles_put(turn->db, trouble);
}

void notices_alert(Turn *turn, const Job *job, const Run *run, const char *sentence)
{
    if (when_of(job) != NOTIFY_NEVER)
        fail(turn, &(Happening){job->name, job, run, sentence}, run ? SORT_SLOW : SORT_OVERDUE);
}
