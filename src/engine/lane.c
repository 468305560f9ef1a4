#include "engine/lane.h"

/* One more follows if the job uses values of the application. */
#define LANE_PARTS 7

static const char *const EXECUTOR_CODES[] = {"0", "1", "2"};

/* By whether the job needs the key, and whether it is checked. */
static const char *const NEEDS[2][2] = {{"", "check"}, {"key", "key check"}};

char *lane_of_run(const Run *run, const Job *job)
{
    const char *node = run->has_files ? run->node : run->target;
    g_autofree char *hosts = *node || !*job->hosts ? NULL : g_strjoinv(" ", (char **)job->hosts);
    const char *needs =
        NEEDS[job->uses[DECLARED_SECRET] != NULL][job->handler && job_has_precondition(job)];
    return g_strjoin("\t", job->group, job->kind, EXECUTOR_CODES[job->executor], node,
                     hosts ? hosts : "", job->handler ? job->handler : "", needs, job->app_values,
                     NULL);
}

Lane lane_of_job(const Job *job)
{
    g_autofree char *text = lane_of_run(&(Run){.target = ""}, job);
    return lane_parse(text);
}

Lane lane_parse(const char *text)
{
    char **parts = g_strsplit(text ? text : "", "\t", LANE_PARTS + 1);
    if (g_strv_length(parts) < LANE_PARTS)
        return (Lane){"", "", EXECUTOR_ANY, "", "", "", false, "", false, parts};
    return (Lane){parts[0],
                  parts[1],
                  parts[2][0] - '0',
                  parts[3],
                  parts[4],
                  parts[5],
                  strstr(parts[6], "key") != NULL,
                  parts[7] ? parts[7] : "",
                  strstr(parts[6], "check") != NULL,
                  parts};
}

void lane_clear(Lane *lane)
{
    g_strfreev(lane->parts);
}

static bool has_word(const char *words, const char *word)
{
    g_auto(GStrv) list = g_strsplit(words, " ", -1);
    return g_strv_contains((const char *const *)list, word);
}

bool hosts_match(const char *const *hosts, const char *node, const char *tags)
{
    for (const char *const *host = hosts; *host; host++)
        if (g_pattern_match_simple(*host, node) || has_word(tags, *host))
            return true;
    return !*hosts;
}

bool lane_needs_app(const Lane *lane)
{
    return lane->executor == EXECUTOR_APP || *lane->handler || *lane->values;
}

static bool is_right_executor(const Lane *lane, const Process *process, const Settings *settings)
{
    if (process->role == ROLE_WORKER)
        return *lane->handler && !lane->is_checked;
    if (lane_needs_app(lane))
        return process->role == ROLE_APP;
    return lane->executor == EXECUTOR_ANY || process->role == ROLE_SERVICE ||
           !settings->use_service;
}

static bool is_offered(const Lane *lane, const Offer *offer)
{
    g_auto(GStrv) values = *lane->values ? g_strsplit(lane->values, " ", -1) : NULL;
    for (char **value = values; value && *value; value++)
        if (!json_object_get(offer->values, *value))
            return false;
    return !*lane->handler || json_object_get(offer->handlers, lane->handler);
}

LaneFit lane_fit(const Lane *lane, const Process *process, const Settings *settings)
{
    if (!is_right_executor(lane, process, settings))
        return FIT_WRONG_EXECUTOR;
    if (!is_offered(lane, &process->offer))
        return FIT_NOT_OFFERED;
    g_auto(GStrv) hosts = g_strsplit(lane->hosts, " ", -1);
    if ((*lane->node && !g_str_equal(lane->node, process->node)) ||
        !hosts_match((const char *const *)hosts, process->node, process->tags))
        return FIT_WRONG_HOST;
    if (*process->groups && !has_word(process->groups, lane->group) &&
        !g_str_equal(lane->group, HOUSEKEEPING_JOB))
        return FIT_WRONG_GROUP;
    return lane->needs_key && process->lacks_key ? FIT_NO_KEY : FIT_GOOD;
}
