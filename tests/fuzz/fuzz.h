/* Fuzz targets. Each feeds any bytes to one parser and asserts what must hold of every result.
 * libfuzzer.c searches for inputs, and replay.c runs the kept ones as ordinary tests. */
#pragma once

#include "calendar/schedule.h"

#include <stdint.h>

typedef struct {
    const char *bytes; /* exactly `size` of them, so that a read past the end is seen */
    size_t size;
    const char *text;   /* the same, up to a NUL */
    Zones *zones;       /* shared by all inputs */
    const char *folder; /* for scratch files; shared by all inputs */
} FuzzInput;

typedef struct {
    const char *name;
    void (*run)(const FuzzInput *input);
    const char *samples; /* a glob of seeds besides those in seeds/NAME, or NULL */
} FuzzTarget;

/* Ends with an entry that has no name. */
extern const FuzzTarget FUZZ_TARGETS[];

/* The target's seeds and findings, as GBytes. Each line of a file named *.lines is one. */
GPtrArray *fuzz_seeds(const FuzzTarget *target);

/* A few zones, linked into `folder`. Looking for a near miss among all would take most of the time.
 */
Zones *fuzz_zones(const char *folder);

void fuzz_run(const FuzzTarget *target, Zones *zones, const char *folder, const void *bytes,
              size_t size);

/* Writes a file in the input's folder, and returns its path. */
char *fuzz_write(const FuzzInput *input, const char *name, const char *bytes, size_t size);

void fuzz_schedule(const FuzzInput *input);
void fuzz_zone(const FuzzInput *input);
void fuzz_crontab(const FuzzInput *input);
void fuzz_timer(const FuzzInput *input);
void fuzz_job_file(const FuzzInput *input);
void fuzz_quartz(const FuzzInput *input);
void fuzz_report(const FuzzInput *input);
void fuzz_template(const FuzzInput *input);
void fuzz_import(const FuzzInput *input);
