/* The coming hours: when each job will run, for how long, and what it will meet. */
#include "base/duration.h"
#include "engine/fire.h"
#include "service/operation.h"
#include "store/runs.h"

#define DEFAULT_SPAN_US (24 * DULY_HOUR)
#define MAX_SPAN_US (31 * DULY_DAY)
#define MAX_TIMES_PER_JOB 1500
#define MAX_TIMES 200000

/* The calendar that says which hours are peak hours. */
#define PEAK_CALENDAR "peak"

/* What a job that has never run is taken to need. */
#define LEAST_DURATION_US DULY_SECOND

/* Short runs that merely start together are in nobody's way. */
#define LEAST_CROWDING_US DULY_MINUTE

typedef struct {
    DulyTime start, end;
    Job *job;
    json_t *view; /* owned by its job's view */
} Slot;

typedef struct {
    Turn *turn;
    DulyTime from, to;
    Timetable *peak;
    GArray *slots;
    GPtrArray *jobs;
    const Request *request;
    json_t *views;
} Agenda;

static Timetable *peak_hours(const Request *request)
{
    Timetable *peak = timetable_new((Zone *)request_zone(request));
    const json_t *entries =
        declared_find(request->turn->catalog->declared, DECLARED_CALENDAR, PEAK_CALENDAR);
    for (size_t i = 0; i < json_array_size(entries); i++)
        timetable_add_exception(peak, json_string_value(json_array_get(entries, i)), NULL, NULL);
    return peak;
}

/* Peak hours are whole minutes, so a look at each minute of the run finds them. */
static bool touches_peak(const Agenda *agenda, const Slot *slot)
{
    for (DulyTime time = slot->start; time < MIN(slot->end, slot->start + DULY_DAY);
         time += DULY_MINUTE)
        if (timetable_exception_at(agenda->peak, time))
            return true;
    return timetable_exception_at(agenda->peak, slot->end - 1);
}

static json_t *plan_job(Agenda *agenda, const JobRecord *record, Job *job)
{
    Rhythm rhythm = job_record_rhythm(record);
    DulyTime after = MAX(agenda->from, fire_paused_until(agenda->turn, record->paused_until));
    DulyTime due = timetable_next(job->timetable, &rhythm, MAX(after, record->settled_at));
    if (due > agenda->to)
        return NULL;
    int64_t usual_us = store_runs_usual_duration_us(agenda->turn->db, job->name);
    json_t *times = json_array();
    while (due <= agenda->to && json_array_size(times) < MAX_TIMES_PER_JOB &&
           (agenda->slots->len < MAX_TIMES || json_array_size(times) == 0)) {
        Slot slot = {due, due + (usual_us ? usual_us : LEAST_DURATION_US), job};
        slot.view = json_pack("{so sb sn}", "due_at", json_time(due), "peak",
                              touches_peak(agenda, &slot), "collision");
        json_array_append_new(times, slot.view);
        g_array_append_val(agenda->slots, slot);
        rhythm.last_end = slot.end;
        due = timetable_next(job->timetable, &rhythm, due);
    }
    g_ptr_array_add(agenda->jobs, job_ref(job));
    return json_pack("{ss so so so}", "name", job->name, "usual_duration_seconds",
                     usual_us ? json_real((double)usual_us / DULY_SECOND) : json_null(), "times",
                     times, "more_from", json_time(due <= agenda->to ? due : 0));
}

static void plan_if_due(Turn *turn, JobRecord *record, void *context)
{
    Agenda *agenda = context;
    if (record->next_due_at > agenda->to || g_str_equal(record->name, HOUSEKEEPING_JOB))
        return;
    g_autoptr(Job) job = turn_parse_job(turn, record, NULL);
    json_t *view = job && request_matches_tags(agenda->request, job->definition)
                       ? plan_job(agenda, record, job)
                       : NULL;
    if (view)
        json_array_append_new(agenda->views, view);
}

static int by_start(const void *a, const void *b)
{
    const Slot *first = a, *second = b;
    return (first->start > second->start) - (first->start < second->start);
}

static void mark(const Slot *slot, const Slot *other, const char *over)
{
    if (json_is_null(json_object_get(slot->view, "collision")))
        json_object_set_new(slot->view, "collision",
                            json_pack("{ss so}", "job", other->job->name, "over", json_text(over)));
}

/* Takes one of the `room` places in a resource, or collides with the run that frees one first. */
static void use(GHashTable *resources, const char *what, int64_t room, const Slot *slot)
{
    GPtrArray *users = g_hash_table_lookup(resources, what);
    if (!users) {
        users = g_ptr_array_new();
        g_hash_table_insert(resources, g_strdup(what), users);
    }
    guint first = 0;
    for (guint i = 1; i < users->len; i++)
        if (((const Slot *)users->pdata[i])->end < ((const Slot *)users->pdata[first])->end)
            first = i;
    const Slot *other = users->len ? users->pdata[first] : NULL;
    if (!other || (other->end > slot->start && users->len < room)) {
        g_ptr_array_add(users, (Slot *)slot);
        return;
    }
    if (other->end > slot->start) {
        mark(slot, other, what);
        mark(other, slot, what);
    }
    if (slot->end > other->end)
        users->pdata[first] = (Slot *)slot;
}

static void find_collisions(Agenda *agenda)
{
    g_autoptr(GHashTable) resources =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GString) what = g_string_new(NULL);
    g_array_sort(agenda->slots, by_start);
    for (guint i = 0; i < agenda->slots->len; i++) {
        const Slot *slot = &g_array_index(agenda->slots, Slot, i);
        const Job *job = slot->job;
        g_string_printf(what, "the job %s", job->name);
        if (job->overlap != OVERLAP_ALLOW)
            use(resources, what->str, 1, slot);
        for (const char **lock = job->locks; *lock; lock++) {
            g_string_printf(what, "the lock %s", *lock);
            use(resources, what->str, 1, slot);
        }
        int64_t slots = catalog_group_slots(agenda->turn->catalog, job->group, 0);
        g_string_printf(what, "the group %s", job->group);
        if (slots > 0)
            use(resources, what->str, slots, slot);
        if (slot->end - slot->start >= LEAST_CROWDING_US)
            use(resources, "the same time", 1, slot);
    }
}

static bool read_span(const Request *request, Agenda *agenda, GError **error)
{
    const char *text = json_member_text(request->input, "span");
    int64_t span_us = DEFAULT_SPAN_US;
    if (!request_time(request, "from", request_zone(request), false, &agenda->from, error) ||
        (text && !duration_parse(text, &span_us, error)))
        return false;
    agenda->to = agenda->from + span_us;
    return (span_us >= DULY_MINUTE && span_us <= MAX_SPAN_US) ||
           error_set(error, DULY_ERROR_INVALID, "an agenda covers from a minute to 31 days");
}

json_t *agenda_show(const Request *request, GError **error)
{
    g_autoptr(Timetable) peak = peak_hours(request);
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_unref);
    Agenda agenda = {request->turn, request->turn->now, 0, peak, slots, jobs, request};
    if (!read_span(request, &agenda, error))
        return NULL;
    json_t *views = agenda.views = json_array();
    turn_for_each_job(request->turn, plan_if_due, &agenda);
    find_collisions(&agenda);
    return json_pack("{so so so}", "from", json_time(agenda.from), "to", json_time(agenda.to),
                     "jobs", views);
}
