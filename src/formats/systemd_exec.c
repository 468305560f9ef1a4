#include "formats/systemd_exec.h"

#include "formats/systemd_value.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

/* Commands that run in order until one fails, in both forms that a job can have. */
typedef struct {
    SystemdUnit *unit;
    GString *line;
    json_t *arguments;
    bool has_user;
    bool needs_shell;
    bool splits_variables; /* so that the shell must not take their words for patterns */
} Script;

static void append_quoted(GString *line, const char *text, size_t length)
{
    g_autofree char *part = g_strndup(text, length);
    bool plain = length && strspn(part, NAME_CHARACTERS "%+,-./:=@") == length;
    g_autofree char *quoted = plain ? NULL : g_shell_quote(part);
    g_string_append(line, plain ? part : quoted);
}

static size_t name_length(const char *text)
{
    return g_ascii_isdigit(*text) ? 0 : strspn(text, NAME_CHARACTERS);
}

/* systemd replaces $NAME only as a whole word, and ${NAME} and $$ anywhere. */
static void append_expanding(Script *script, const char *word)
{
    if (word[0] == '$' && word[1] && name_length(word + 1) == strlen(word + 1)) {
        script->needs_shell = script->splits_variables = true;
        g_string_append(script->line, word);
        return;
    }
    g_autoptr(GString) literal = g_string_new(NULL);
    for (const char *next = word; *next; next++) {
        size_t name = next[0] == '$' && next[1] == '{' ? name_length(next + 2) : 0;
        if (!name || next[name + 2] != '}') {
            g_string_append_c(literal, *next);
            next += next[0] == '$' && next[1] == '$';
            continue;
        }
        if (literal->len)
            append_quoted(script->line, literal->str, literal->len);
        g_string_truncate(literal, 0);
        g_string_append_printf(script->line, "\"${%.*s}\"", (int)name, next + 2);
        script->needs_shell = true;
        next += name + 2;
    }
    if (literal->len || !*word)
        append_quoted(script->line, literal->str, literal->len);
    json_array_append_new(script->arguments, json_text(literal->str));
}

static void append_word(Script *script, const UnitSetting *setting, const char *text, bool expands)
{
    g_autofree char *word = systemd_expand(script->unit, setting, text);
    if (expands) {
        append_expanding(script, word);
        return;
    }
    append_quoted(script->line, word, strlen(word));
    json_array_append_new(script->arguments, json_text(word));
}

static void start_command(Script *script)
{
    if (script->line->len) {
        g_string_append(script->line, " && ");
        script->needs_shell = true;
    }
}

static void check_prefixes(const Script *script, const UnitSetting *setting, const char *prefixes)
{
    SystemdUnit *unit = script->unit;
    if (strchr(prefixes, '@'))
        systemd_unit_report(unit, PROBLEM_WARNING, setting,
                            "the prefix @ is not carried over: the program sees its own name");
    if (strpbrk(prefixes, "+!") && script->has_user)
        systemd_unit_report(
            unit, PROBLEM_WARNING, setting,
            "the prefixes + and ! are not carried over: this runs as the job's user");
}

static void append_command(Script *script, const UnitSetting *setting, char **words, guint count)
{
    g_autofree char *prefixes = g_strndup(words[0], strspn(words[0], "@-:+!"));
    const char *program = words[0] + strlen(prefixes);
    if (!*program || (*program != '/' && *program != '%' && strpbrk(program, "/=$")))
        systemd_unit_report(script->unit, PROBLEM_ERROR, setting,
                            "a command starts with an absolute path or a program's plain name");
    check_prefixes(script, setting, prefixes);
    bool may_fail = strchr(prefixes, '-');
    script->needs_shell |= may_fail;

    start_command(script);
    g_string_append(script->line, may_fail ? "{ " : "");
    append_word(script, setting, program, false);
    for (guint i = strchr(prefixes, '@') ? 2 : 1; i < count; i++) {
        g_string_append_c(script->line, ' ');
        append_word(script, setting, words[i], !strchr(prefixes, ':'));
    }
    g_string_append(script->line, may_fail ? " || true; }" : "");
}

static void append_setting(Script *script, const UnitSetting *setting)
{
    g_autoptr(GPtrArray) words = systemd_split_words(script->unit, setting, setting->value, true);
    for (guint start = 0, end = 0; start < words->len; start = ++end) {
        while (end < words->len && words->pdata[end])
            end++;
        if (end > start)
            append_command(script, setting, (char **)words->pdata + start, end - start);
    }
}

/* Returns whether the service has any command under that key. */
static bool append_key(Script *script, const char *key)
{
    g_autoptr(GPtrArray) settings = systemd_unit_take_list(script->unit, "Service", UNIT_KEYS(key));
    for (guint i = 0; i < settings->len; i++)
        append_setting(script, settings->pdata[i]);
    return settings->len > 0;
}

static const struct {
    const char *key, *test;
} PATH_CONDITIONS[] = {
    {"ConditionPathExists", "-e"},         {"ConditionPathIsDirectory", "-d"},
    {"ConditionPathIsSymbolicLink", "-L"}, {"ConditionFileNotEmpty", "-s"},
    {"ConditionFileIsExecutable", "-x"},
};

static void append_condition(Script *script, const UnitSetting *setting, const char *test)
{
    if (*setting->value == '|') {
        systemd_unit_report(script->unit, PROBLEM_WARNING, setting,
                            "a condition with | is not carried over");
        return;
    }
    bool negated = *setting->value == '!';
    start_command(script);
    script->needs_shell = true;
    g_string_append_printf(script->line, "test %s%s ", negated ? "! " : "", test);
    append_word(script, setting, setting->value + negated, false);
}

static void append_conditions(Script *script)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(PATH_CONDITIONS); kind++) {
        g_autoptr(GPtrArray) settings =
            systemd_unit_take_list(script->unit, "Unit", UNIT_KEYS(PATH_CONDITIONS[kind].key));
        for (guint i = 0; i < settings->len; i++)
            append_condition(script, settings->pdata[i], PATH_CONDITIONS[kind].test);
    }
    append_key(script, "ExecCondition");
}

static void append_work(Script *script)
{
    append_key(script, "ExecStartPre");
    if (!append_key(script, "ExecStart"))
        systemd_unit_report(script->unit, PROBLEM_ERROR, NULL, "the service has no ExecStart=");
    append_key(script, "ExecStartPost");
}

/* NULL if `fill` finds no command. `preamble` is shell text that must come first. */
static json_t *build_command(SystemdUnit *unit, const char *preamble, void (*fill)(Script *))
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(json_t) arguments = json_array();
    Script script = {unit, line, arguments, systemd_unit_take(unit, "Service", "User") != NULL};
    fill(&script);
    if (!line->len)
        return NULL;
    if (!script.needs_shell && !*preamble)
        return g_steal_pointer(&arguments);
    g_string_prepend(line, script.splits_variables ? "set -f; " : "");
    return json_text(g_string_prepend(line, preamble)->str);
}

/* The files are read by each run, as in systemd, so that their secrets stay out of the job. */
static char *load_environment_files(SystemdUnit *unit)
{
    g_autoptr(GPtrArray) files =
        systemd_unit_take_list(unit, "Service", UNIT_KEYS("EnvironmentFile"));
    GString *preamble = g_string_new(files->len ? "set -a; " : "");
    for (guint i = 0; i < files->len; i++) {
        const UnitSetting *setting = files->pdata[i];
        bool optional = *setting->value == '-';
        g_autofree char *path = systemd_expand(unit, setting, setting->value + optional);
        g_autoptr(GString) quoted = g_string_new(NULL);
        append_quoted(quoted, path, strlen(path));
        if (optional)
            g_string_append_printf(preamble, "test ! -e %s || ", quoted->str);
        g_string_append_printf(preamble, ". %s; ", quoted->str);
        systemd_unit_report(unit, PROBLEM_WARNING, setting,
                            "the shell will read this file, as the job's user: put quotes around "
                            "values that have spaces or shell characters");
        if (*path != '/' || strpbrk(path, "*?["))
            systemd_unit_report(unit, PROBLEM_ERROR, setting,
                                "EnvironmentFile= needs an absolute path without wildcards");
    }
    return g_string_free(g_string_append(preamble, files->len ? "set +a; " : ""), false);
}

static void add_variables(SystemdUnit *unit, const UnitSetting *setting, json_t *env)
{
    g_autoptr(GPtrArray) words = systemd_split_words(unit, setting, setting->value, false);
    for (guint i = 0; i < words->len; i++) {
        g_autofree char *assignment = systemd_expand(unit, setting, words->pdata[i]);
        size_t length = name_length(assignment);
        if (length && assignment[length] == '=')
            json_object_setn_new(env, assignment, length, json_text(assignment + length + 1));
        else
            systemd_unit_report(unit, PROBLEM_WARNING, setting,
                                "systemd ignores word %u, which is not NAME=value; a value with "
                                "spaces needs quotes",
                                i + 1);
    }
}

void systemd_exec_convert(SystemdUnit *service, json_t *job)
{
    g_autoptr(json_t) env = json_object();
    g_autoptr(GPtrArray) settings =
        systemd_unit_take_list(service, "Service", UNIT_KEYS("Environment"));
    for (guint i = 0; i < settings->len; i++)
        add_variables(service, settings->pdata[i], env);
    if (json_object_size(env))
        json_object_set(job, "env", env);

    g_autofree char *preamble = load_environment_files(service);
    json_object_set_new(job, "command", build_command(service, preamble, append_work));
    json_t *condition = build_command(service, preamble, append_conditions);
    if (condition)
        json_object_set_new(job, "precondition",
                            json_pack("{so ss}", "command", condition, "otherwise", "skip"));
}
