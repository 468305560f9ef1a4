#include "formats/systemd_unit.h"

#include "formats/conversion.h"

#include <string.h>

static void setting_free(void *data)
{
    UnitSetting *setting = data;
    g_ref_string_release(setting->section);
    g_free(setting->key);
    g_free(setting->value);
    g_free(setting->source_line);
    g_free(setting);
}

void systemd_unit_free(SystemdUnit *unit)
{
    g_ptr_array_unref(unit->settings);
    g_free(unit->path);
    g_free(unit->name);
    g_free(unit);
}

void systemd_unit_report(SystemdUnit *unit, Severity severity, const UnitSetting *setting,
                         const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    unit->failed |= severity == PROBLEM_ERROR;

    /* The builder knows only the timer's file. */
    Problem *problem = job_set_builder_problem(unit->builder, severity, 0, 0, "%s", message);
    g_free(problem->file);
    problem->file = g_strdup(unit->path);
    if (!setting)
        return;
    g_free(problem->source_line);
    problem->source_line = g_utf8_make_valid(setting->source_line, -1);
    problem->line = setting->line;
    problem->column = 1;
    problem->width = conversion_width(setting->source_line, strlen(setting->source_line));
}

static bool is_comment(const char *line)
{
    line += strspn(line, " \t");
    return *line == '#' || *line == ';';
}

static bool is_continued(const char *line)
{
    size_t length = strlen(line), backslashes = 0;
    while (backslashes < length && line[length - 1 - backslashes] == '\\')
        backslashes++;
    return backslashes % 2;
}

/* Joins the line at `*index` with those that continue it, leaving `*index` at the last of them. */
static char *join_lines(char **lines, int *index)
{
    GString *joined = g_string_new(lines[*index]);
    for (bool continued = is_continued(lines[*index]); continued;) {
        joined->str[joined->len - 1] = ' ';
        while (lines[*index + 1] && is_comment(lines[*index + 1]))
            ++*index;
        if (!lines[*index + 1])
            break;
        g_string_append(joined, lines[++*index]);
        continued = is_continued(lines[*index]);
    }
    return g_strstrip(g_string_free(joined, false));
}

static void add_setting(SystemdUnit *unit, const UnitSetting *place, const char *text)
{
    const char *equals = strchr(text, '=');
    if (!equals || !place->section) {
        systemd_unit_report(unit, PROBLEM_WARNING, place, "systemd ignores this line, which %s",
                            equals ? "stands before any [Section]" : "has no =");
        return;
    }
    UnitSetting *setting = g_memdup2(place, sizeof *place);
    setting->section = g_ref_string_acquire(place->section);
    setting->source_line = g_strdup(place->source_line);
    setting->key = g_strchomp(g_strndup(text, equals - text));
    setting->value = g_strchug(g_strdup(equals + 1));
    g_ptr_array_add(unit->settings, setting);
}

static void read_lines(SystemdUnit *unit, char **lines)
{
    g_autoptr(GRefString) section = NULL;
    for (int i = 0; lines[i]; i++) {
        if (is_comment(lines[i]))
            continue;
        UnitSetting place = {.section = section, .source_line = lines[i], .line = i + 1};
        g_autofree char *text = join_lines(lines, &i);
        if (!g_utf8_validate(text, -1, NULL)) {
            systemd_unit_report(unit, PROBLEM_ERROR, &place, "the line is not UTF-8");
        } else if (*text == '[' && !g_str_has_suffix(text, "]")) {
            systemd_unit_report(unit, PROBLEM_ERROR, &place, "a section's line must end with ]");
        } else if (*text == '[') {
            g_clear_pointer(&section, g_ref_string_release);
            section = g_ref_string_new_len(text + 1, (gssize)strlen(text) - 2);
        } else if (*text) {
            add_setting(unit, &place, text);
        }
    }
}

SystemdUnit *systemd_unit_parse(JobSetBuilder *builder, const char *path, const char *name,
                                const char *text)
{
    SystemdUnit *unit = g_new(SystemdUnit, 1);
    *unit = (SystemdUnit){builder, g_strdup(path), g_utf8_make_valid(name, -1),
                          g_ptr_array_new_with_free_func(setting_free)};
    if (strlen(text) > SYSTEMD_UNIT_MAX_BYTES) {
        systemd_unit_report(unit, PROBLEM_ERROR, NULL, "a unit file has at most %d MiB",
                            SYSTEMD_UNIT_MAX_BYTES >> 20);
        return unit;
    }
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    read_lines(unit, lines);
    return unit;
}

GPtrArray *systemd_unit_take_list(SystemdUnit *unit, const char *section, const char *const *keys)
{
    GPtrArray *list = g_ptr_array_new();
    for (guint i = 0; i < unit->settings->len; i++) {
        UnitSetting *setting = unit->settings->pdata[i];
        if (!g_str_equal(setting->section, section) || !g_strv_contains(keys, setting->key))
            continue;
        setting->taken = true;
        if (*setting->value)
            g_ptr_array_add(list, setting);
        else
            g_ptr_array_set_size(list, 0);
    }
    return list;
}

const UnitSetting *systemd_unit_take(SystemdUnit *unit, const char *section, const char *key)
{
    g_autoptr(GPtrArray) list = systemd_unit_take_list(unit, section, UNIT_KEYS(key));
    return list->len ? list->pdata[list->len - 1] : NULL;
}

/* Settings whose meaning every job has anyway. */
static bool goes_without_saying(const UnitSetting *setting)
{
    static const char *const settings[] = {
        "WantedBy=timers.target", "StandardOutput=journal", "StandardError=journal",
        "StandardError=inherit",  "StandardInput=null",     "FixedRandomDelay=true",
        "RemainAfterExit=no",     "RemainAfterExit=false",  NULL};
    g_autofree char *text = g_strconcat(setting->key, "=", setting->value, NULL);
    return g_strv_contains(settings, text) || g_str_equal(setting->key, "AccuracySec");
}

void systemd_unit_report_rest(SystemdUnit *unit)
{
    for (guint i = 0; i < unit->settings->len; i++) {
        const UnitSetting *setting = unit->settings->pdata[i];
        if (!setting->taken && !goes_without_saying(setting))
            systemd_unit_report(unit, PROBLEM_WARNING, setting, "%.80s= is not carried over",
                                setting->key);
    }
    g_autofree char *drop_ins =
        g_strdup_printf("%s/%s.d", job_set_builder_source(unit->builder)->folder, unit->name);
    if (g_file_test(drop_ins, G_FILE_TEST_IS_DIR))
        systemd_unit_report(unit, PROBLEM_WARNING, NULL,
                            "the drop-in files in %s.d are not carried over; convert what "
                            "\"systemctl cat\" prints",
                            unit->name);
}

bool systemd_unit_is_users(const SystemdUnit *unit)
{
    return g_str_has_suffix(job_set_builder_source(unit->builder)->folder, "/systemd/user");
}
