#include "rig.h"

#include <ftw.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <stdio.h>

void rig_init_tests(int *argc, char ***argv)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *program = g_canonicalize_filename("../../../duly-launcher", self);
    g_setenv("DULY_LAUNCHER", program, true);
    g_test_init(argc, argv, NULL);
}

static Trial *running_trial(Rig *rig, uint64_t id)
{
    Trial *trial = rig->trials->pdata[id];
    g_assert_false(trial->ended);
    return trial;
}

static void on_output(void *rig, uint64_t id, int64_t offset, const char *data, size_t size)
{
    Trial *trial = running_trial(rig, id);
    g_assert_cmpint(offset, >=, trial->output_end);
    if (trial->output_end < trial->launch.head_bytes)
        g_assert_cmpint(offset, ==, trial->output_end);
    g_string_append_len(trial->output, data, (gssize)size);
    trial->output_end = offset + (int64_t)size;
}

static void on_report(void *rig, uint64_t id, const char *line)
{
    g_ptr_array_add(running_trial(rig, id)->lines, g_strdup(line));
}

static void on_ended(void *context, uint64_t id, const LaunchResult *result)
{
    Rig *rig = context;
    Trial *trial = running_trial(rig, id);
    trial->ended = true;
    trial->result = *result;
    if (result->message)
        trial->result.message = g_string_chunk_insert(rig->strings, result->message);
}

static void trial_free(void *data)
{
    Trial *trial = data;
    g_string_free(trial->output, true);
    g_ptr_array_unref(trial->lines);
    g_free(trial);
}

Rig *rig_new(void)
{
    Rig *rig = g_new0(Rig, 1);
    rig->folder = g_dir_make_tmp("duly-launcher-XXXXXX", NULL);
    g_assert_cmpint(g_chmod(rig->folder, 0755), ==, 0);
    rig->record_path = g_build_filename(rig->folder, "record", NULL);
    rig->trials = g_ptr_array_new_with_free_func(trial_free);
    rig->strings = g_string_chunk_new(1024);
    LauncherEvents events = {on_output, on_report, on_ended, rig};
    rig->launcher = launcher_new(rig->record_path, &events, NULL);
    g_assert_nonnull(rig->launcher);
    return rig;
}

void rig_close(Rig *rig)
{
    launcher_free(g_steal_pointer(&rig->launcher));
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    return remove(path);
}

void rig_free(Rig *rig)
{
    rig_close(rig);
    nftw(rig->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    g_ptr_array_unref(rig->trials);
    g_string_chunk_free(rig->strings);
    g_free(rig->record_path);
    g_free(rig->folder);
    g_free(rig);
}

static const char *hold(Rig *rig, char *text)
{
    g_autofree char *owned = text;
    return g_string_chunk_insert(rig->strings, owned);
}

const char *rig_path(Rig *rig, const char *name)
{
    return hold(rig, g_build_filename(rig->folder, name, NULL));
}

Trial *rig_prepare(Rig *rig, const char *script)
{
    const char *run_dir = hold(rig, g_strdup_printf("%s/run-%u", rig->folder, rig->trials->len));
    Trial *trial = g_new(Trial, 1);
    *trial = (Trial){
        .launch = {.id = rig->trials->len,
                   .argv = trial->argv,
                   .env = trial->env,
                   .dir = rig->folder,
                   .run_dir = run_dir,
                   .report_name = "report",
                   .timeout_us = DULY_FOREVER,
                   .lease_us = DULY_HOUR,
                   .head_bytes = RIG_HEAD_BYTES,
                   .tail_bytes = RIG_TAIL_BYTES},
        .argv = {"sh", "-c", hold(rig, g_strdup(script))},
        .env = {"PATH=/usr/bin:/bin", hold(rig, g_strconcat("DULY_RUN_DIR=", run_dir, NULL)),
                hold(rig, g_strconcat("DULY_REPORT=", run_dir, "/report", NULL))},
        .output = g_string_new(""),
        .lines = g_ptr_array_new_with_free_func(g_free),
    };
    g_ptr_array_add(rig->trials, trial);
    return trial;
}

Trial *rig_start(Rig *rig, const char *script)
{
    Trial *trial = rig_prepare(rig, script);
    launcher_start(rig->launcher, &trial->launch);
    return trial;
}

void rig_run_prepared(Rig *rig, Trial *trial)
{
    launcher_start(rig->launcher, &trial->launch);
    DISPATCH_UNTIL(rig, trial->ended);
}

Trial *rig_run(Rig *rig, const char *script)
{
    Trial *trial = rig_prepare(rig, script);
    rig_run_prepared(rig, trial);
    return trial;
}

void rig_turn(Rig *rig)
{
    if (poll(&(struct pollfd){launcher_fd(rig->launcher), POLLIN}, 1, 10) > 0)
        launcher_dispatch(rig->launcher);
}

void rig_write(Rig *rig, const char *name, const char *text)
{
    g_assert_true(g_file_set_contents(rig_path(rig, name), text, -1, NULL));
}

static char *read_or_empty(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static pid_t read_pid(const char *path)
{
    g_autofree char *text = read_or_empty(path);
    return g_ascii_strtoll(text, NULL, 10);
}

pid_t rig_await_pid(Rig *rig, const char *name)
{
    const char *path = rig_path(rig, name);
    pid_t pid;
    WAIT_UNTIL((pid = read_pid(path)) > 0);
    return pid;
}

Trial *rig_prepare_family(Rig *rig, bool ignores_sigterm)
{
    static const char *const lines[] = {
        "(setsid " SLEEPER("detached") " &)",
        "(env -i " SLEEPER("unmarked") " &)",
        "setsid env -i " SLEEPER("detached-unmarked") " &",
        "sh -c 'echo $$ >stopped; kill -STOP $$; exec sleep 100' &",
        "exec " SLEEPER("command"),
        NULL,
    };
    g_autofree char *script = g_strjoinv("\n", (char **)lines);
    const char *prelude = ignores_sigterm ? "trap '' TERM; " : "";
    return rig_prepare(rig, hold(rig, g_strconcat(prelude, script, NULL)));
}

Family rig_await_family(Rig *rig)
{
    static const char *const names[FAMILY_SIZE] = {"command", "detached", "unmarked",
                                                   "detached-unmarked", "stopped"};
    Family family;
    for (int i = 0; i < FAMILY_SIZE; i++)
        family.pids[i] = rig_await_pid(rig, names[i]);
    return family;
}

guint count_alive(const Family *family)
{
    guint count = 0;
    for (int i = 0; i < FAMILY_SIZE; i++)
        count += is_alive(family->pids[i]);
    return count;
}

static char *read_status(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);
    return read_or_empty(path);
}

int64_t status_number(pid_t pid, const char *key)
{
    g_autofree char *status = read_status(pid);
    g_autofree char *label = g_strdup_printf("\n%s:", key);
    const char *found = strstr(status, label);
    return found ? g_ascii_strtoll(found + strlen(label), NULL, 10) : -1;
}

bool is_alive(pid_t pid)
{
    g_autofree char *status = read_status(pid);
    return *status && !strstr(status, "State:\tZ") && !strstr(status, "State:\tX");
}

pid_t parent_of(pid_t pid)
{
    pid_t parent = status_number(pid, "PPid");
    g_assert_cmpint(parent, >, 1);
    return parent;
}

guint count_children(pid_t pid)
{
    g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
    guint count = 0;
    for (const char *name; (name = g_dir_read_name(proc));)
        count += status_number(g_ascii_strtoll(name, NULL, 10), "PPid") == pid;
    return count;
}

guint count_descriptors(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    guint count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}
