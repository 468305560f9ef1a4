#include "formats/systemd_service.h"

#include "base/duration.h"
#include "formats/conversion.h"
#include "formats/file_text.h"
#include "formats/systemd_exec.h"
#include "formats/systemd_value.h"

#include <glib/gstdio.h>
#include <string.h>

/* systemd's own defaults. */
#define DEFAULT_START_LIMIT "5"
#define DEFAULT_RESTART_DELAY_US (100 * DULY_MILLISECOND)

static char *service_name(SystemdUnit *timer, const UnitSetting *setting)
{
    if (setting)
        return systemd_expand(timer, setting, setting->value);
    const char *dot = strrchr(timer->name, '.');
    return g_strdup_printf("%.*s.service", dot ? (int)(dot - timer->name) : -1, timer->name);
}

/* An instance, backup@home.service, usually has only its template, backup@.service. */
static char *service_file(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const char *at = strchr(name, '@');
    if (!at || g_file_test(path, G_FILE_TEST_EXISTS))
        return g_strdup(name);
    return g_strdup_printf("%.*s@.service", (int)(at - name), name);
}

static char *read_unit_file(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0) {
        error_set_errno(error, "it must lie beside the timer");
        return NULL;
    }
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!S_ISREG(status.st_mode) || status.st_size > SYSTEMD_UNIT_MAX_BYTES)
        error_set(error, DULY_ERROR_INVALID, "it is not a plain file of at most %d MiB",
                  SYSTEMD_UNIT_MAX_BYTES >> 20);
    else if (g_file_get_contents(path, &text, &size, error))
        return file_text_decode(text, size, &(int){0}, error);
    return NULL;
}

static SystemdUnit *load_service(SystemdUnit *timer)
{
    const UnitSetting *setting = systemd_unit_take(timer, "Timer", "Unit");
    g_autofree char *name = service_name(timer, setting);
    if (!g_str_has_suffix(name, ".service") || strchr(name, '/')) {
        systemd_unit_report(timer, PROBLEM_ERROR, setting,
                            "only a timer that starts a service, named NAME.service, makes a job");
        return NULL;
    }
    const char *folder = job_set_builder_source(timer->builder)->folder;
    g_autofree char *file = service_file(folder, name);
    g_autofree char *path = g_build_filename(folder, file, NULL);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = read_unit_file(path, &error);
    if (!text) {
        systemd_unit_report(timer, PROBLEM_ERROR, setting, "cannot read %s: %s", file,
                            error->message);
        return NULL;
    }
    const char *slash = strrchr(timer->path, '/');
    g_autofree char *shown_path =
        g_strdup_printf("%.*s%s", slash ? (int)(slash + 1 - timer->path) : 0, timer->path, file);
    return systemd_unit_parse(timer->builder, shown_path, name, text);
}

static void convert_folder(SystemdUnit *service, json_t *job)
{
    const UnitSetting *setting = systemd_unit_take(service, "Service", "WorkingDirectory");
    conversion_set_text(job, "dir", systemd_unit_is_users(service) ? "~" : "/");
    if (!setting)
        return;
    bool optional = *setting->value == '-';
    g_autofree char *folder = systemd_expand(service, setting, setting->value + optional);
    conversion_set_text(job, "dir", folder);
    if (*folder != '/' && !g_str_equal(folder, "~"))
        systemd_unit_report(service, PROBLEM_ERROR, setting,
                            "WorkingDirectory= needs an absolute path without quotes, or ~");
    else if (optional)
        systemd_unit_report(service, PROBLEM_WARNING, setting,
                            "the prefix - is not carried over: without the folder, a run fails");
}

/* A one-shot service is starting for as long as it works; any other has started at once. */
static void convert_timeout(SystemdUnit *service, json_t *job)
{
    const UnitSetting *type = systemd_unit_take(service, "Service", "Type");
    if (type && !g_strv_contains(UNIT_KEYS("oneshot", "simple", "exec", "idle"), type->value))
        systemd_unit_report(service, PROBLEM_WARNING, type,
                            "this Type= is not carried over: a run ends when its command exits");
    g_autoptr(GPtrArray) limits =
        type && g_str_equal(type->value, "oneshot")
            ? systemd_unit_take_list(service, "Service", UNIT_KEYS("TimeoutStartSec", "TimeoutSec"))
            : systemd_unit_take_list(service, "Service", UNIT_KEYS("RuntimeMaxSec"));
    int64_t timeout_us = limits->len ? systemd_span_us(service, limits->pdata[limits->len - 1]) : 0;
    if (timeout_us && timeout_us != DULY_FOREVER)
        conversion_set_text(job, "timeout", duration_format(timeout_us).text);
}

static void add_exit_codes(SystemdUnit *service, const UnitSetting *setting, json_t *codes)
{
    g_autoptr(GPtrArray) words = systemd_split_words(service, setting, setting->value, false);
    size_t known = json_array_size(codes);
    for (guint i = 0; i < words->len; i++) {
        guint64 code = 0;
        if (!g_ascii_string_to_unsigned(words->pdata[i], 10, 0, UINT8_MAX, &code, NULL))
            systemd_unit_report(service, PROBLEM_WARNING, setting,
                                "%.40s is not carried over; only exit codes in digits are",
                                (const char *)words->pdata[i]);
        else if (code)
            json_array_append_new(codes, json_integer((json_int_t)code));
    }
    if (json_array_size(codes) > known)
        systemd_unit_report(service, PROBLEM_WARNING, setting,
                            "these codes end a run as finished_with_errors, not as succeeded, and "
                            "later commands do not start");
}

static void convert_exit_codes(SystemdUnit *service, json_t *job)
{
    g_autoptr(json_t) codes = json_array();
    g_autoptr(GPtrArray) settings =
        systemd_unit_take_list(service, "Service", UNIT_KEYS("SuccessExitStatus"));
    for (guint i = 0; i < settings->len; i++)
        add_exit_codes(service, settings->pdata[i], codes);
    if (json_array_size(codes))
        json_object_set(job, "warn_exit_codes", codes);
}

static void convert_restart(SystemdUnit *service, json_t *job)
{
    const UnitSetting *restart = systemd_unit_take(service, "Service", "Restart");
    if (!restart || g_str_equal(restart->value, "no"))
        return;
    if (!g_strv_contains(UNIT_KEYS("on-failure", "always"), restart->value)) {
        systemd_unit_report(service, PROBLEM_WARNING, restart,
                            "this Restart= is not carried over; `retry` follows every failure");
        return;
    }
    const UnitSetting *limit = systemd_unit_take(service, "Unit", "StartLimitBurst");
    limit = limit ? limit : systemd_unit_take(service, "Service", "StartLimitBurst");
    const char *attempts =
        limit && strcmp(limit->value, "0") != 0 ? limit->value : DEFAULT_START_LIMIT;
    const UnitSetting *delay = systemd_unit_take(service, "Service", "RestartSec");
    DurationText pause =
        duration_format(delay ? systemd_span_us(service, delay) : DEFAULT_RESTART_DELAY_US);
    json_object_set_new(job, "retry",
                        json_pack("{ss ss ss}", "attempts", attempts, "delay", pause.text,
                                  "max_delay", pause.text));
    systemd_unit_report(service, PROBLEM_WARNING, restart,
                        "a run is tried again only after a failure, and %.20s times in all",
                        attempts);
}

bool systemd_service_convert(SystemdUnit *timer, json_t *job)
{
    g_autoptr(SystemdUnit) service = load_service(timer);
    if (!service || service->failed)
        return false;
    g_autofree char *description = systemd_take_text(service, "Unit", "Description");
    g_autofree char *user = systemd_take_text(service, "Service", "User");
    conversion_set_text(job, "description", description);
    conversion_set_text(job, "user", user);
    systemd_exec_convert(service, job);
    convert_folder(service, job);
    convert_timeout(service, job);
    convert_exit_codes(service, job);
    convert_restart(service, job);
    systemd_unit_report_rest(service);
    return !service->failed;
}
