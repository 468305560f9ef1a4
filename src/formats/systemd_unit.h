/* A systemd unit file as a list of settings. Readers take the settings that they understand, and
 * those that nobody took are reported as not carried over. */
#pragma once

#include "formats/job_set_builder.h"

#define SYSTEMD_UNIT_MAX_BYTES (1024 * 1024)

typedef struct {
    char *section, *key, *value;
    char *source_line; /* the first, if it is continued */
    int line;
    bool taken;
} UnitSetting;

typedef struct {
    JobSetBuilder *builder;
    char *path;          /* for messages */
    char *name;          /* "backup@home.service" */
    GPtrArray *settings; /* UnitSetting, in the file's order */
    bool failed;         /* an error has been reported */
} SystemdUnit;

/* Never NULL: lines that systemd would not understand are reported. */
SystemdUnit *systemd_unit_parse(JobSetBuilder *builder, const char *path, const char *name,
                                const char *text);
void systemd_unit_free(SystemdUnit *unit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SystemdUnit, systemd_unit_free)

/* The setting that counts for a key with one value: the last, or NULL if that is empty. */
const UnitSetting *systemd_unit_take(SystemdUnit *unit, const char *section, const char *key);

/* The settings of the NULL-terminated `keys`, which form one list, since its last reset by an empty
 * value. The array borrows them. */
GPtrArray *systemd_unit_take_list(SystemdUnit *unit, const char *section, const char *const *keys);

#define UNIT_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Adds a problem at a setting's line, or for the whole file if `setting` is NULL. */
void systemd_unit_report(SystemdUnit *unit, Severity severity, const UnitSetting *setting,
                         const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Warns of each setting that was not taken, and of drop-in files. */
void systemd_unit_report_rest(SystemdUnit *unit);

/* Whether it lies where units of a user's own service manager do. */
bool systemd_unit_is_users(const SystemdUnit *unit);
