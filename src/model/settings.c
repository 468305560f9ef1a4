#include "model/settings.h"

#include "base/duration.h"
#include "base/text.h"

#include <string.h>

static bool read_zone_name(const char *text, void *member, GError **error)
{
    size_t room = sizeof((Settings *)NULL)->timezone;
    if (strlen(text) >= room)
        return error_set(error, DULY_ERROR_INVALID, "\"%.40s...\" is not a time zone", text);
    g_strlcpy(member, text, room);
    return true;
}

#define ORIGIN_SHAPE "https?://([\\w.-]+|\\[[\\da-f:.]+\\])(:[1-9]\\d{0,4})?"

/* Neither shape lets through anything that a header or HTML would take for its own. */
static bool read_address(const char *text, const char *shape, char *member)
{
    size_t size = strlen(text), room = sizeof((Settings *)NULL)->public_url;
    if (size > 0 && (size >= room || !g_regex_match_simple(shape, text, G_REGEX_RAW, 0) ||
                     !g_uri_is_valid(text, G_URI_FLAGS_NONE, NULL)))
        return false;
    g_strlcpy(member, text, size + !g_str_has_suffix(text, "/"));
    return true;
}

static bool read_public_url(const char *text, void *member, GError **error)
{
    return read_address(text, "^" ORIGIN_SHAPE "(/[\\w.~-]+)*/?\\z", member) ||
           error_set(error, DULY_ERROR_INVALID,
                     "\"%.80s\" is not an address such as https://ops.example.org/duly", text);
}

static bool read_origin(const char *text, void *member, GError **error)
{
    return read_address(text, "^" ORIGIN_SHAPE "/?\\z", member) ||
           error_set(
               error, DULY_ERROR_INVALID,
               "\"%.80s\" is not one origin, without a path, such as https://admin.example.org",
               text);
}

static bool read_switch(const char *text, void *member, GError **error)
{
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1", NULL};
    g_autofree char *lower = g_ascii_strdown(text, -1);
    int index = text_index(lower, words);
    if (index < 0)
        return error_set(error, DULY_ERROR_INVALID, "\"%.40s\" is neither on nor off", text);
    *(bool *)member = index % 2;
    return true;
}

static bool read_duration(const char *text, void *member, GError **error)
{
    int64_t duration_us;
    if (!duration_parse(text, &duration_us, error))
        return false;
    if (duration_us == 0)
        return error_set(error, DULY_ERROR_INVALID, "the duration must be longer than 0");
    *(int64_t *)member = duration_us;
    return true;
}

static bool read_interval(const char *text, void *member, GError **error)
{
    int64_t interval_us = INTERVAL_OFF;
    if (g_ascii_strcasecmp(text, "exact") == 0)
        interval_us = INTERVAL_EXACT;
    else if (strcmp(text, "0") != 0 && g_ascii_strcasecmp(text, "off") != 0 &&
             (!duration_parse(text, &interval_us, NULL) ||
              (interval_us > 0 && interval_us < DULY_SECOND)))
        return error_set(error, DULY_ERROR_INVALID,
                         "\"%.40s\" is not exact, a duration from 1s with its unit, or 0 for off",
                         text);
    *(int64_t *)member = interval_us;
    return true;
}

static bool read_app_mode(const char *text, void *member, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    int index = text_index(lower, (const char *const[]){"request", "timer", NULL});
    if (index < 0)
        return error_set(error, DULY_ERROR_INVALID, "\"%.40s\" is neither request nor timer", text);
    *(AppMode *)member = index;
    return true;
}

static bool read_count(const char *text, void *member, GError **error)
{
    return g_ascii_string_to_signed(text, 10, 1, INT32_MAX, member, NULL) ||
           error_set(error, DULY_ERROR_INVALID, "\"%.40s\" is not a whole number from 1 to %d",
                     text, INT32_MAX);
}

static bool read_limit(const char *text, void *member, GError **error)
{
    if (strcmp(text, "0") != 0 && g_ascii_strcasecmp(text, "none") != 0)
        return read_count(text, member, error);
    *(int64_t *)member = 0;
    return true;
}

static bool read_forever(const char *text, void *member)
{
    if (g_ascii_strcasecmp(text, "forever") != 0)
        return false;
    *(int64_t *)member = DULY_FOREVER;
    return true;
}

static bool read_kept_duration(const char *text, void *member, GError **error)
{
    return read_forever(text, member) || read_duration(text, member, error);
}

static bool read_kept_count(const char *text, void *member, GError **error)
{
    return read_forever(text, member) || read_count(text, member, error);
}

const Setting SETTINGS[] = {
    {"timezone", "UTC", "The zone of jobs that name none", read_zone_name,
     offsetof(Settings, timezone)},
    {"public_url", "", "Where people reach the service; without it, the listen address",
     read_public_url, offsetof(Settings, public_url)},
    {"console.frame_origin", "", "The site whose pages may show the console in a frame",
     read_origin, offsetof(Settings, frame_origin)},
    {"use_service", "on", "Whether `executor: service` jobs run only in duly serve", read_switch,
     offsetof(Settings, use_service)},
    {"service.interval", "exact", "How often a service checks: exact, a duration, or 0 for never",
     read_interval, offsetof(Settings, service_interval_us)},
    {"app.mode", "request", "Whether an application checks after a request or on a timer",
     read_app_mode, offsetof(Settings, app_mode)},
    {"app.interval", "60s",
     "How often an application or a page trigger checks: exact, a duration, or 0 for never",
     read_interval, offsetof(Settings, app_interval_us)},
    {"tick.budget", "50s", "How long a tick goes on starting work", read_duration,
     offsetof(Settings, tick_budget_us)},
    {"tick.max_jobs", "none", "The most runs that one tick works on", read_limit,
     offsetof(Settings, tick_max_jobs)},
    {"tick.chunks", "none", "The most chunks that one tick gives a run", read_limit,
     offsetof(Settings, tick_chunks)},
    {"chunk.size", "500", "Items for each call of jobs that name no chunk size", read_count,
     offsetof(Settings, chunk_size)},
    {"trigger.sample", "1", "A page trigger acts on one request in this many", read_count,
     offsetof(Settings, trigger_sample)},
    {"trigger.pixel", "off", "Whether the 1x1 image is served", read_switch,
     offsetof(Settings, trigger_pixel)},
    {"mail.url", "", "The SMTP server; without one, the host's sendmail", read_mail_url,
     offsetof(Settings, mail.url)},
    {"mail.from", "", "The sender of mail", read_mail_from, offsetof(Settings, mail.from)},
    {"mail.to", "", "Who is told when a job's owner has no address", read_mail_to,
     offsetof(Settings, mail.to)},
    {"mail.subject", MAIL_DEFAULT_SUBJECT, "The template of a notice's subject", read_mail_subject,
     offsetof(Settings, mail.subject)},
    {"mail.body", MAIL_DEFAULT_BODY, "The template of its text", read_mail_body,
     offsetof(Settings, mail.body)},
    {"notify.max_per_hour", "20", "The most notices of failures that one recipient gets",
     read_limit, offsetof(Settings, notices_per_hour)},
    {"keep.files", "14d", "How long runs' logs and folders stay", read_kept_duration,
     offsetof(Settings, keep.files_us)},
    {"keep.runs", "90d", "How long runs stay on record", read_kept_duration,
     offsetof(Settings, keep.runs_us)},
    {"keep.runs_per_job", "10000", "How many runs of a job stay on record", read_kept_count,
     offsetof(Settings, keep.run_count)},
    {NULL},
};

const Setting *setting_find(const char *key, GError **error)
{
    const char *keys[G_N_ELEMENTS(SETTINGS)];
    for (size_t i = 0; i < G_N_ELEMENTS(SETTINGS); i++)
        keys[i] = SETTINGS[i].key;
    int index = text_index(key, keys);
    if (index >= 0)
        return &SETTINGS[index];
    const char *nearest = text_nearest(key, keys);
    if (nearest)
        error_set(error, DULY_ERROR_INVALID, "there is no setting \"%s\"; did you mean \"%s\"?",
                  key, nearest);
    else
        error_set(error, DULY_ERROR_INVALID, "there is no setting \"%s\"; duly config lists them",
                  key);
    return NULL;
}

bool settings_set(Settings *settings, const Setting *setting, const char *text, GError **error)
{
    if (setting->read(text, G_STRUCT_MEMBER_P(settings, setting->offset), error))
        return true;
    g_prefix_error(error, "%s: ", setting->key);
    return false;
}

Settings settings_defaults(void)
{
    Settings settings = {0};
    for (const Setting *setting = SETTINGS; setting->key; setting++)
        settings_set(&settings, setting, setting->fallback, NULL);
    return settings;
}
