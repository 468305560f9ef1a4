/* The jobs of one file, in whichever format it is written. */
#pragma once

#include "base/progress.h"
#include "model/declarations.h"

#define JOB_SET_MAX_BYTES (256 * 1024 * 1024)
#define JOB_SET_MAX_JOBS 2000000
#define JOB_SET_TOO_MANY_JOBS "a file may hold at most " G_STRINGIFY(JOB_SET_MAX_JOBS) " jobs"

/* Of each severity. One more problem then says that the list was cut. */
#define JOB_SET_MAX_PROBLEMS 1000

typedef enum {
    FORMAT_JOB_FILE, /* YAML, and so JSON */
    FORMAT_CRONTAB,
    FORMAT_SYSTEMD_TIMER,
    FORMAT_QUARTZ_XML,
} FileFormat;

typedef struct {
    char *name;
    char *definition; /* canonical JSON text, with `defaults:` merged in and `dir` resolved */
    int line;
} JobEntry;

typedef struct {
    FileFormat format;
    GPtrArray *jobs;     /* JobEntry, in the file's order; those without errors */
    json_t *declared;    /* see declared_of_kind; only the kinds that the file has */
    GPtrArray *problems; /* Problem, in the file's order */
} JobSet;

typedef struct {
    const char *path;   /* as the user gave it, for messages and for telling the format */
    const char *folder; /* absolute: what the file's relative paths start from */
    bool system;        /* a crontab has a user column, wherever it is */
    JobContext context; /* its declarations are those known already; the file's own come first */
    Onlooker *progress; /* or NULL */
} JobSource;

/* Reads and checks a file's content. Never NULL: what is wrong is in `problems`. The only file
 * that it opens is a systemd timer's service, in `folder`. */
JobSet *job_set_read(const JobSource *source, const char *text, size_t size);

/* What job_set_read gives for more than JOB_SET_MAX_BYTES, for a file that need not be read. */
JobSet *job_set_too_large(const JobSource *source);
void job_set_free(JobSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JobSet, job_set_free)
