/* Why a job ran, did not run or is waiting, in a sentence or two. */
#include "engine/fire.h"
#include "engine/pace.h"
#include "engine/presence.h"
#include "engine/waiting.h"
#include "service/views.h"
#include "store/queue.h"
#include "store/runs.h"

typedef struct {
    Turn *turn;
    const JobRecord *record;
    const Job *job;
    const Zone *zone;
    GString *text;
    Run *run; /* the one that the answer is about, or NULL */
} Why;

#define WHEN(time) (zone_format_time(why->zone, (time)).text)

G_GNUC_PRINTF(2, 3) static void say(Why *why, const char *format, ...)
{
    if (why->text->len)
        g_string_append_c(why->text, ' ');
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(why->text, format, arguments);
    va_end(arguments);
    if (!g_str_has_suffix(why->text->str, "."))
        g_string_append_c(why->text, '.');
}

static const char *const CAUSES[] = {
    [TRIGGER_SCHEDULE] = "due at",
    [TRIGGER_CATCH_UP] = "caught up for",
    [TRIGGER_BACKFILL] = "backfilled for",
    [TRIGGER_MANUAL] = "asked for at",
    [TRIGGER_AFTER] = "set off by another job at",
    [TRIGGER_BOOT] = "set off by the boot at",
};

static const char *const RESULTS[] = {
    [RUN_SUCCEEDED] = "succeeded",     [RUN_FINISHED_WITH_ERRORS] = "finished with errors",
    [RUN_FAILED] = "failed",           [RUN_TIMED_OUT] = "timed out",
    [RUN_CANCELLED] = "was cancelled", [RUN_SKIPPED] = "was skipped",
    [RUN_MISSED] = "was missed",
};

static bool is_attended(Turn *turn, const Run *run)
{
    Process *process = store_processes_find(turn->db, run->process_id);
    bool is_live = !process || process_is_live(turn, process);
    g_clear_pointer(&process, process_free);
    return is_live;
}

static void say_run(Why *why, const Run *run)
{
    g_autofree char *subject =
        run->due_count > 1
            ? g_strdup_printf("Each of the %" G_GINT64_FORMAT " due times from %s to %s",
                              run->due_count, WHEN(run->due_at), WHEN(run->last_due_at))
            : g_strdup_printf("Run %" G_GINT64_FORMAT ", %s %s,", run->id, CAUSES[run->trigger],
                              WHEN(run->due_at));
    g_autofree char *wait = waiting_explain(why->turn, run, why->zone);
    const char *colon = run->message ? ": " : "", *message = run->message ? run->message : "";
    if (run->state == RUN_NEEDS_CONFIRMATION)
        say(why, "%s needs confirmation (%s) and is waiting for %s", subject, message, wait);
    else if (wait)
        say(why, "%s is waiting for %s", subject, wait);
    else if (run->state == RUN_RUNNING)
        say(why, "%s has been running on %s since %s%s", subject, run->node, WHEN(run->started_at),
            is_attended(why->turn, run) ? "" : ", but its process is dead or silent");
    else if (run->started_at)
        say(why, "%s ran on %s and %s%s%s", subject, run->node, RESULTS[run->state], colon,
            message);
    else
        say(why, "%s %s%s%s", subject, RESULTS[run->state], colon, message);
    if (!why->run)
        why->run = run_copy(run);
}

static bool say_newest(Why *why, DulyTime from, DulyTime to)
{
    RunFilter filter = {why->record->name, .from = from, .to = to, .limit = 1};
    g_autoptr(GPtrArray) runs = store_runs_list(why->turn->db, &filter);
    if (runs->len)
        say_run(why, runs->pdata[0]);
    return runs->len;
}

/* When the first of the takers that keep time will find a due time; DULY_NEVER if there is none. */
static DulyTime first_check_for(Turn *turn, DulyTime due_at)
{
    const GPtrArray *takers = turn_takers(turn);
    DulyTime first = DULY_NEVER;
    for (guint i = 0; i < takers->len; i++) {
        const Process *taker = takers->pdata[i];
        int64_t interval_us = pace_interval_us(taker->role, &turn->catalog->settings);
        if (interval_us != INTERVAL_OFF)
            first = MIN(first, pace_check_for(interval_us, due_at));
    }
    return first;
}

static void say_due(Why *why)
{
    Turn *turn = why->turn;
    const Settings *settings = &turn->catalog->settings;
    DulyTime due_at = why->record->next_due_at, check_at = first_check_for(turn, due_at);
    const char *verb = due_at > turn->now ? "is next" : "was";
    bool needs_service = why->job->executor == EXECUTOR_SERVICE && settings->use_service &&
                         settings->service_interval_us != INTERVAL_OFF;
    if (!turn_has_scheduler(turn))
        say(why, "It %s due at %s, but %s", verb, WHEN(due_at),
            needs_service ? "no `duly serve` is running" : turn_explain_no_scheduler(turn));
    else if (check_at > due_at && check_at != DULY_NEVER)
        say(why, "It %s due at %s, and the check for that is at %s", verb, WHEN(due_at),
            WHEN(check_at));
    else
        say(why, "It %s due at %s", verb, WHEN(due_at));
}

static void say_future(Why *why)
{
    const JobRecord *record = why->record;
    DulyTime now = why->turn->now,
             paused_until = fire_paused_until(why->turn, record->paused_until);
    const char *subject = record->paused_until > now ? "The job" : "Everything";
    if (!record->enabled)
        say(why, "The job is disabled; `duly enable %s` switches it on", record->name);
    else if (paused_until == DULY_NEVER)
        say(why, "%s is paused until `duly resume`", subject);
    else if (paused_until > now)
        say(why, "%s is paused until %s", subject, WHEN(paused_until));
    else if (record->next_due_at != DULY_NEVER)
        say_due(why);
    else if (why->job->after_count > 0)
        say(why, "It runs after %s", why->job->after[0].job);
    else if (record->at_boot)
        say(why, "It runs when the first service of a boot starts");
    else if (timetable_schedule_count(why->job->timetable) == 0)
        say(why, "It has no schedule, and runs only when asked");
    else if (!record->has_live_runs)
        say(why, "Its schedule has no more due times");
}

/* A run that is ready has said so itself. */
static void say_lack(Why *why)
{
    g_auto(Lane) lane = lane_of_job(why->job);
    g_autofree char *lack = why->job->is_ping ? NULL : waiting_find_lack(why->turn, &lane);
    if (lack && !(why->run && why->run->stage == STAGE_READY))
        say(why, "Nothing present can run it: it needs %s", lack);
}

static void say_present(Why *why)
{
    g_autoptr(GPtrArray) live = store_queue_of_job(why->turn->db, why->record->name);
    for (guint i = 0; i < MIN(live->len, 2); i++)
        say_run(why, live->pdata[i]);
    if (live->len > 2)
        say(why, "Behind them, %u more wait", live->len - 2);
    if (live->len == 0 && !say_newest(why, 0, DULY_NEVER))
        say(why, "It has not run yet");
    say_future(why);
    say_lack(why);
}

/* A time typed to the minute stands for that whole minute. */
static void say_moment(Why *why, DulyTime from)
{
    const JobRecord *record = why->record;
    const Timetable *timetable = why->job->timetable;
    DulyTime to = from + (from % DULY_MINUTE == 0 ? DULY_MINUTE : DULY_SECOND) - 1;
    Rhythm rhythm = job_record_rhythm(record);
    DulyTime due = timetable_next(timetable, &rhythm, from - 1);
    const char *exception = timetable_exception_at(timetable, from);
    if (say_newest(why, from, from) && (due <= to || why->run->due_count == 1))
        return;
    g_string_truncate(why->text, 0);
    g_clear_pointer(&why->run, run_free);
    if (due <= to && say_newest(why, from, to))
        return;
    if (to < record->created_at) {
        say(why, "The job did not exist at %s: it was created at %s", WHEN(from),
            WHEN(record->created_at));
    } else if (exception) {
        say(why, "Nothing starts at %s, because of the exception %s", WHEN(from), exception);
    } else if (due > to) {
        g_autofree char *words = timetable_describe(timetable);
        say(why, "%s is not a due time of its schedule (%s)", WHEN(from), words);
        if (due != DULY_NEVER)
            say(why, "The first one after it is %s", WHEN(due));
    } else if (due > record->settled_at || !record->enabled) {
        say(why, "%s is a due time that has not %s", WHEN(due),
            due > why->turn->now ? "come yet" : "run");
        say_future(why);
    } else {
        say(why, "At %s the job was disabled or had another schedule", WHEN(due));
    }
}

json_t *jobs_why(const Request *request, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    const Zone *zone =
        record ? request_chosen_zone(request, request_job_zone(request, record), error) : NULL;
    DulyTime at = 0;
    if (!zone || !request_time(request, "at", zone, false, &at, error))
        return NULL;
    g_autoptr(GError) fault = NULL;
    g_autoptr(Job) job = turn_parse_job(request->turn, record, &fault);
    g_autoptr(GString) text = g_string_new(NULL);
    Why why = {request->turn, record, job, zone, text};
    if (!job || record->error)
        say(&why, "The job cannot be used: %s",
            view_fault(request, record->error ? record->error : fault->message));
    else if (at)
        say_moment(&why, time_whole_second(at));
    else
        say_present(&why);
    g_autoptr(Run) run = why.run;
    return json_pack("{so so so}", "job", json_text(record->name), "answer", json_text(text->str),
                     "run", run ? view_run_explained(request, run) : json_null());
}
