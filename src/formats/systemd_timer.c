#include "formats/systemd_timer.h"

#include "base/duration.h"
#include "formats/conversion.h"
#include "formats/systemd_service.h"
#include "formats/systemd_value.h"

#include <string.h>

typedef struct {
    SystemdUnit *unit;
    json_t *job;
    bool at_boot;
} Timer;

/* The text needs no `dialect`, since recognition tries systemd's reading first. */
static void convert_calendar(Timer *timer, const UnitSetting *setting)
{
    g_autofree char *text = systemd_expand(timer->unit, setting, setting->value);
    g_autoptr(GError) error = NULL;
    g_autoptr(Schedule) schedule =
        conversion_parse_schedule(timer->unit->builder, text, DIALECT_SYSTEMD, NULL, &error);
    if (!schedule) {
        systemd_unit_report(timer->unit, PROBLEM_ERROR, setting, "%s",
                            strchr(text, '#') ? "systemd cannot read this schedule either: a "
                                                "comment needs a line of its own"
                                              : error->message);
    } else if (schedule_traits(schedule) & SCHEDULE_IMPOSSIBLE) {
        systemd_unit_report(timer->unit, PROBLEM_WARNING, setting,
                            "no date matches, so this schedule is left out");
    } else {
        conversion_add_schedule(timer->job, text);
    }
}

static void convert_boot(Timer *timer, const UnitSetting *setting)
{
    if (systemd_span_us(timer->unit, setting) > 0)
        systemd_unit_report(timer->unit, PROBLEM_WARNING, setting,
                            "the delay is not carried over: @reboot fires as soon as the first "
                            "service of a boot starts");
    if (!timer->at_boot)
        conversion_add_schedule(timer->job, "@reboot");
    timer->at_boot = true;
}

static void convert_period(Timer *timer, const UnitSetting *setting)
{
    int64_t period_us = systemd_span_us(timer->unit, setting);
    if (period_us == DULY_FOREVER || timer->unit->failed)
        return;
    g_autofree char *period = conversion_period(MAX(period_us, 1));
    if (period_us % DULY_SECOND || !period_us)
        systemd_unit_report(timer->unit, PROBLEM_WARNING, setting,
                            "periods are whole seconds, so this becomes %s", period);
    g_autofree char *schedule = g_str_equal(setting->key, "OnUnitActiveSec")
                                    ? g_strconcat("every ", period, NULL)
                                    : g_strconcat(period, " after each run", NULL);
    conversion_add_schedule(timer->job, schedule);
}

static void convert_trigger(Timer *timer, const UnitSetting *setting)
{
    if (g_str_equal(setting->key, "OnCalendar"))
        convert_calendar(timer, setting);
    else if (g_str_has_prefix(setting->key, "OnUnit"))
        convert_period(timer, setting);
    else
        convert_boot(timer, setting);
}

/* Returns the line of the first trigger. */
static int convert_triggers(SystemdUnit *unit, json_t *job)
{
    g_autoptr(GPtrArray) triggers =
        systemd_unit_take_list(unit, "Timer",
                               UNIT_KEYS("OnCalendar", "OnBootSec", "OnStartupSec", "OnActiveSec",
                                         "OnUnitActiveSec", "OnUnitInactiveSec"));
    if (!triggers->len) {
        systemd_unit_report(unit, PROBLEM_ERROR, NULL,
                            "[Timer] has no OnCalendar=, OnBootSec= or the like");
        return 0;
    }
    Timer timer = {unit, job};
    for (guint i = 0; i < triggers->len; i++)
        convert_trigger(&timer, triggers->pdata[i]);
    return ((const UnitSetting *)triggers->pdata[0])->line;
}

static void convert_policies(SystemdUnit *unit, json_t *job)
{
    /* A timer that elapses while its service is active starts it once more when it has ended. */
    bool defers = systemd_take_boolean(unit, "Timer", "DeferReactivation");
    conversion_set_text(job, "overlap", defers ? "skip" : "queue");
    if (systemd_take_boolean(unit, "Timer", "Persistent"))
        conversion_set_text(job, "grace", "forever");
    int64_t jitter_us =
        systemd_span_us(unit, systemd_unit_take(unit, "Timer", "RandomizedDelaySec"));
    if (jitter_us)
        conversion_set_text(job, "jitter", duration_format(jitter_us).text);
}

bool systemd_timer_recognise(const char *text)
{
    return g_str_has_prefix(text, "[Timer]") || strstr(text, "\n[Timer]");
}

void systemd_timer_read(JobSetBuilder *builder, const char *text)
{
    const char *path = job_set_builder_source(builder)->path;
    g_autofree char *file = g_path_get_basename(path);
    g_autoptr(SystemdUnit) timer = systemd_unit_parse(builder, path, file, text);
    if (g_str_has_suffix(file, ".service"))
        systemd_unit_report(timer, PROBLEM_ERROR, NULL, "give the timer that starts this service");
    if (timer->failed)
        return;

    /* The service's description, which says what is done, replaces the timer's. */
    g_autoptr(json_t) job = json_object();
    g_autofree char *description = systemd_take_text(timer, "Unit", "Description");
    conversion_set_text(job, "description", description);
    int line = convert_triggers(timer, job);
    convert_policies(timer, job);
    bool has_service = systemd_service_convert(timer, job);
    systemd_unit_report_rest(timer);
    if (!has_service || timer->failed)
        return;

    if (g_str_has_suffix(file, ".timer"))
        *strrchr(file, '.') = '\0';
    g_autofree char *name = conversion_job_name(file);
    job_set_builder_add(builder, name, job, line);
}
