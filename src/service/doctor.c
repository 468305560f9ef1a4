/* What is wrong with this installation, or soon will be: {"healthy", "findings": [{"check",
 * "level", "message"}]}, with the levels "ok", "warning" and "problem". */
#include "base/duration.h"
#include "launcher/spawn.h"
#include "service/notices.h"
#include "service/operation.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define LOW_SPACE_BYTES (UINT64_C(1) << 30)
#define LARGE_SKEW_US (5 * DULY_SECOND)
#define HOUSEKEEPING_LATE_US (2 * DULY_DAY)
#define MAX_JOB_FINDINGS 20

typedef struct {
    const Request *request;
    const char *check;
    json_t *findings;
} Exam;

G_GNUC_PRINTF(3, 4) static void find(Exam *exam, const char *level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(exam->findings, json_pack("{ss ss so}", "check", exam->check, "level",
                                                    level, "message", json_text(message)));
}

static bool is_shared(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_mode & (S_IRWXG | S_IRWXO);
}

static void examine_store(Exam *exam)
{
    const Service *service = exam->request->service;
    bool is_file = service->home->store_owner != NO_STORE_OWNER;
    const char *shared = is_file && is_shared(service->location) ? service->location
                         : is_shared(service->home->folder)      ? service->home->folder
                                                                 : NULL;
    if (shared)
        find(exam, "problem", "Other accounts may use %s, and so may run code: chmod go= it",
             shared);
    struct statfs disk;
    if (statfs(service->home->folder, &disk) != 0)
        return;
    unsigned type = (unsigned)disk.f_type;
    if (is_file &&
        (type == NFS_SUPER_MAGIC || type == SMB2_SUPER_MAGIC || type == CIFS_SUPER_MAGIC))
        find(exam, "problem",
             "The store is on a network file system, where SQLite's locks are unsafe");
    if (is_file && type == TMPFS_MAGIC)
        find(exam, "warning", "The store is in memory (tmpfs), and will not survive a reboot");
    uint64_t free_bytes = (uint64_t)disk.f_bavail * disk.f_bsize;
    g_autofree char *room = g_format_size(free_bytes);
    find(exam, free_bytes < LOW_SPACE_BYTES ? "warning" : "ok", "%s, with %s free on this host",
         service->label, room);
}

static void examine_clock(Exam *exam)
{
    const Turn *turn = exam->request->turn;
    int64_t skew_us = ABS(g_get_real_time() - turn->now);
    if (skew_us > LARGE_SKEW_US)
        find(exam, "warning", "This host's clock is %s off the store's, which due times go by",
             duration_format_rough(skew_us).text);
    else if (turn->head.clock_at - turn->now > LARGE_SKEW_US)
        find(exam, "warning", "The clock has been set back by %s, and schedules wait for it",
             duration_format_rough(turn->head.clock_at - turn->now).text);
    else
        find(exam, "ok", "%s", zone_format_time(request_zone(exam->request), turn->now).text);
}

static void examine_zones(Exam *exam)
{
    Catalog *catalog = exam->request->turn->catalog;
    g_autoptr(json_t) stored = store_settings_list(exam->request->turn->db, SECTION_ZONE);
    size_t before = json_array_size(exam->findings);
    const char *name;
    json_t *print;
    json_object_foreach(stored, name, print) {
        g_autofree char *own = catalog_zone_print(catalog, name);
        if (!g_str_equal(own, json_string_value(print)))
            find(
                exam, "warning",
                "This host's %s is missing, or is not the one that due times were worked out with: "
                "install the same tzdata on every node",
                name);
    }
    if (json_array_size(exam->findings) == before)
        find(exam, "ok", "This host has the rules that due times were worked out with");
}

static void examine_launcher(Exam *exam)
{
    g_autofree char *path = launcher_program_path();
    if (access(path, X_OK) == 0)
        find(exam, "ok", "%s", path);
    else
        find(exam, "problem", "%s cannot be run, so no command can", path);
}

/* Only of jobs that any node may run, and so this one. */
static char *job_fault(Turn *turn G_GNUC_UNUSED, const JobRecord *record G_GNUC_UNUSED,
                       const Job *job, void *context G_GNUC_UNUSED)
{
    if (!job || job->hosts[0] || !g_str_equal(job->kind, "command"))
        return NULL;
    if (job->dir && *job->dir == '/' && !g_file_test(job->dir, G_FILE_TEST_IS_DIR))
        return g_strdup_printf("its folder %s is not on this host", job->dir);
    g_autoptr(Account) account = job->user ? account_find(job->user) : NULL;
    return job->user && !account ? g_strdup_printf("its user %s is not on this host", job->user)
                                 : NULL;
}

static void examine_jobs(Exam *exam)
{
    g_auto(Census) faulty =
        census_take(exam->request->turn, MARK_SETTING, job_fault, NULL, MAX_JOB_FINDINGS);
    const char *name;
    json_t *fault;
    json_object_foreach(faulty.first, name, fault)
        find(exam, "warning", "Job %s would fail here: %s", name, json_string_value(fault));
    if (faulty.count > MAX_JOB_FINDINGS)
        find(exam, "warning", "So would %" G_GINT64_FORMAT " more",
             faulty.count - MAX_JOB_FINDINGS);
    if (faulty.count == 0)
        find(exam, "ok", "Their folders and users exist");
}

static void examine_housekeeping(Exam *exam)
{
    Turn *turn = exam->request->turn;
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, HOUSEKEEPING_JOB);
    if (!record)
        return;
    int64_t age_us = turn->now - MAX(record->last_success_at, record->created_at);
    if (age_us > HOUSEKEEPING_LATE_US || !record->enabled)
        find(exam, "warning", "History is not being pruned; see `duly why " HOUSEKEEPING_JOB "`");
    else if (record->last_success_at)
        find(exam, "ok", "It last ran %s ago", duration_format_rough(age_us).text);
    else
        find(exam, "ok", "It has not had to run yet");
}

static void examine_notices(Exam *exam)
{
    g_auto(Census) unheard = notices_find_unheard_jobs(exam->request->turn, 1);
    g_autofree char *others = g_strdup_printf(" and %" G_GINT64_FORMAT " more", unheard.count - 1);
    if (unheard.count == 0)
        find(exam, "ok", "Every job has someone to tell of a failure, or wants nobody told");
    else
        find(
            exam, "warning",
            "A failure of %s%s would reach nobody: set mail.url and mail.to, or the job's `notify`",
            json_object_iter_key(json_object_iter(unheard.first)), unheard.count > 1 ? others : "");
}

static void take_status(Exam *exam, const json_t *status)
{
    const json_t *problems = json_object_get(status, "problems");
    for (size_t i = 0; i < json_array_size(problems); i++)
        find(exam, "problem", "%s", json_string_value(json_array_get(problems, i)));
    if (g_str_equal(json_member_text(status, "scheduling"), "none"))
        find(exam, "warning", "No service or tick is at work: start `duly serve`");
    else if (json_member_is_true(status, "paused"))
        find(exam, "warning", "Everything is paused");
    else if (json_array_size(problems) == 0)
        find(exam, "ok", "It is advancing");
}

static const struct {
    const char *name;
    void (*examine)(Exam *exam);
} CHECKS[] = {
    {"store", examine_store},
    {"clock", examine_clock},
    {"zones", examine_zones},
    {"launcher", examine_launcher},
    {"jobs", examine_jobs},
    {"notices", examine_notices},
    {"housekeeping", examine_housekeeping},
};

json_t *doctor_examine(const Request *request, GError **error)
{
    g_autoptr(json_t) findings = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(CHECKS); i++)
        CHECKS[i].examine(&(Exam){request, CHECKS[i].name, findings});
    /* Last, since it ends the turn. */
    g_autoptr(json_t) status = status_show(request, error);
    if (!status)
        return NULL;
    take_status(&(Exam){request, "scheduling", findings}, status);
    bool is_healthy = true;
    for (size_t i = 0; i < json_array_size(findings); i++)
        is_healthy &=
            !g_str_equal(json_member_text(json_array_get(findings, i), "level"), "problem");
    return json_pack("{sb sO}", "healthy", is_healthy, "findings", findings);
}
