/* Reading job files in tests, as if from /srv/app/jobs.yaml. */
#pragma once

#include "formats/job_set.h"

#include "model/definitions.h"

static inline JobSet *read_bytes(const char *bytes, size_t size)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    g_autoptr(json_t) declared =
        json_of("{'calendars': {'stored': ['2027-01-01'], 'own': ['nonsense']}}");
    JobSource source = {"jobs.yaml", "/srv/app", .context = {zones, "UTC", declared}};
    return job_set_read(&source, bytes, size);
}

static inline JobSet *read_file(const char *text)
{
    return read_bytes(text, strlen(text));
}

/* Names to definitions, of a set that must have no problems. */
static inline json_t *jobs_of(const JobSet *set)
{
    if (set->problems->len)
        g_error("%s", problem_format(set->problems->pdata[0]));
    json_t *jobs = json_object();
    for (guint i = 0; i < set->jobs->len; i++) {
        const JobEntry *entry = set->jobs->pdata[i];
        json_object_set_new(jobs, entry->name, json_loads(entry->definition, 0, NULL));
    }
    return jobs;
}
