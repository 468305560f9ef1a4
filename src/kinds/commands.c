#include "kinds/commands.h"

#include "base/duration.h"
#include "engine/ending.h"
#include "engine/engine.h"
#include "kinds/environment.h"
#include "launcher/client.h"
#include "store/logs.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

/* A burst of runs asks the user database once, and still follows changes to it. */
#define ACCOUNTS_KEPT_US DULY_SECOND

#define LAST_LINE_BYTES 200

struct Commands {
    CommandsOptions options;
    Launcher *launcher;
    struct event *readable;
    GHashTable *running;  /* Running, by the token of its call */
    GHashTable *accounts; /* by the job's `user`, or "" */
    int64_t accounts_since_us;
};

typedef struct {
    Call *call;
    bool reports;
    CommandDone done;
    const void *context;
    int64_t output_size;
    char last_line[LAST_LINE_BYTES + 1];
    size_t line_length; /* of the line being printed */
    enum {
        IN_TEXT,
        AFTER_ESCAPE,
        IN_SEQUENCE
    } colouring;
    MaskStream masking; /* for the last line, which is cut */
} Running;

/* Whether the byte is part of a sequence for a terminal, such as the ESC [ 3 1 m of a colour. */
static bool is_for_terminal(Running *running, char byte)
{
    if (g_ascii_iscntrl(byte)) {
        running->colouring = byte == '\033' ? AFTER_ESCAPE : IN_TEXT;
        return byte == '\033';
    }
    if (running->colouring == IN_TEXT)
        return false;
    if (running->colouring == AFTER_ESCAPE && byte == '[')
        running->colouring = IN_SEQUENCE;
    else if (byte >= (running->colouring == IN_SEQUENCE ? '@' : '0'))
        running->colouring = IN_TEXT;
    return true;
}

static void follow_last_line(Running *running, const char *data, size_t size)
{
    size_t from = size > 8 * LAST_LINE_BYTES ? size - 8 * LAST_LINE_BYTES : 0;
    for (size_t i = from; i < size; i++) {
        if (is_for_terminal(running, data[i]))
            continue;
        if (data[i] == '\n' || data[i] == '\r') {
            running->line_length = 0;
        } else if (running->line_length < LAST_LINE_BYTES &&
                   (running->line_length > 0 || !g_ascii_isspace(data[i]))) {
            running->last_line[running->line_length++] = g_ascii_iscntrl(data[i]) ? ' ' : data[i];
            running->last_line[running->line_length] = '\0';
        }
    }
}

static void running_free(Running *running)
{
    mask_stream_clear(&running->masking);
    g_free(running);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Running, running_free)

static void follow_output(Running *running, const char *data, size_t size, bool is_last)
{
    if (!running->call->mask) {
        follow_last_line(running, data, size);
        return;
    }
    g_autoptr(GString) safe = g_string_new(NULL);
    mask_stream_feed(&running->masking, running->call->mask, data, size, is_last, safe);
    follow_last_line(running, safe->str, safe->len);
}

static void on_output(void *context, uint64_t id, int64_t offset, const char *data, size_t size)
{
    Running *running = g_hash_table_lookup(((Commands *)context)->running, &id);
    call_print(running->call, offset - running->output_size, data, size);
    if (running->call->mask && offset > running->output_size)
        mask_stream_skip(&running->masking, running->call->mask);
    running->output_size = offset + (int64_t)size;
    follow_output(running, data, size, false);
}

static void on_report(void *context, uint64_t id, const char *line)
{
    Running *running = g_hash_table_lookup(((Commands *)context)->running, &id);
    if (!running->reports)
        return;
    bool is_cut = strlen(line) >= LAUNCH_MAX_REPORT_LINE_BYTES && g_str_has_prefix(line, "cursor");
    call_report(running->call, is_cut ? "error=The cursor is longer than 64 KiB" : line);
}

static char *describe_end(const Job *job, const LaunchResult *result, const char *last_line)
{
    switch (result->end) {
    case LAUNCH_EXITED:
        if (result->exit_code == 0)
            return NULL;
        return g_strdup_printf("Exit code %d%s%s", result->exit_code, *last_line ? ": " : "",
                               last_line);
    case LAUNCH_SIGNALLED:
        return g_strdup_printf("Ended by signal %d (%s)", result->signal,
                               g_strsignal(result->signal));
    case LAUNCH_NOT_STARTED:
        return g_strdup_printf("Could not start: %s", result->message);
    case LAUNCH_TIMED_OUT:
        return g_strdup_printf("Timed out after %s", duration_format(job->timeout_us).text);
    case LAUNCH_STOPPED:
        return g_strdup("Stopped");
    default:
        return g_strdup(MESSAGE_ABANDONED);
    }
}

static RunState state_of(const LaunchResult *result)
{
    if (result->end == LAUNCH_EXITED && result->exit_code == 0)
        return RUN_SUCCEEDED;
    if (result->end == LAUNCH_TIMED_OUT)
        return RUN_TIMED_OUT;
    return result->end == LAUNCH_STOPPED ? RUN_CANCELLED : RUN_FAILED;
}

static void on_ended(void *context, uint64_t id, const LaunchResult *result)
{
    g_autoptr(Running) running = NULL;
    g_hash_table_steal_extended(((Commands *)context)->running, &id, NULL, (void **)&running);
    Call *call = running->call;
    follow_output(running, "", 0, true);
    g_autofree char *message = describe_end(call->job, result, running->last_line);
    /* A shell says only "not found". */
    if (result->end == LAUNCH_EXITED && result->exit_code == 127) {
        const char *path = json_member_text(call->job->env, "PATH");
        g_autofree char *bare = message;
        message = g_strdup_printf("%s (PATH=%s)", bare, path ? path : DEFAULT_PATH);
    }
    Outcome outcome = {
        .state = state_of(result),
        .message = message,
        .overrules_report = result->end != LAUNCH_EXITED,
        .exit_code = result->end == LAUNCH_EXITED ? result->exit_code : -1,
        .started_monotonic_us = result->started_monotonic_us,
        .ended_monotonic_us = result->ended_monotonic_us,
        .cpu_us = result->cpu_us,
        .peak_memory_bytes = result->peak_memory_bytes,
        .left_files = result->left_files,
    };
    running->done(running->context, call, &outcome, running->last_line);
}

static void on_readable(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *context)
{
    launcher_dispatch(((Commands *)context)->launcher);
}

Commands *commands_new(struct event_base *loop, const CommandsOptions *options, GError **error)
{
    Commands *commands = g_new0(Commands, 1);
    commands->options = *options;
    LauncherEvents events = {on_output, on_report, on_ended, commands};
    commands->launcher = launcher_new(options->record_path, &events, error);
    if (!commands->launcher) {
        g_free(commands);
        return NULL;
    }
    commands->running =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)running_free);
    commands->accounts =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)account_unref);
    commands->readable = event_new(loop, launcher_fd(commands->launcher), EV_READ | EV_PERSIST,
                                   on_readable, commands);
    event_add(commands->readable, NULL);
    return commands;
}

void commands_free(Commands *commands)
{
    event_free(commands->readable);
    launcher_free(commands->launcher);
    g_hash_table_unref(commands->running);
    g_hash_table_unref(commands->accounts);
    g_free(commands);
}

static const Account *account_of(Commands *commands, const Job *job, GError **error)
{
    if (g_get_monotonic_time() - commands->accounts_since_us > ACCOUNTS_KEPT_US) {
        g_hash_table_remove_all(commands->accounts);
        commands->accounts_since_us = g_get_monotonic_time();
    }
    const char *key = job->user ? job->user : "";
    Account *account = g_hash_table_lookup(commands->accounts, key);
    if (!account && (account = account_for_job(job->user, &commands->options.run_as, error)))
        g_hash_table_insert(commands->accounts, g_strdup(key), account);
    return account;
}

/* Every account can pass through it, whatever our umask. */
static bool make_passable(const char *folder)
{
    return mkdir(folder, 0711) == 0 ? chmod(folder, 0711) == 0 : errno == EEXIST;
}

static bool make_shared_folder(const char *folder)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    return make_passable(parent) && make_passable(folder);
}

static char *run_dir_of(const Commands *commands, const Run *run, const Account *account,
                        GError **error)
{
    const CommandsOptions *options = &commands->options;
    const char *folder = account->needs_switch ? options->shared_runs_folder : options->runs_folder;
    if (account->needs_switch && !make_shared_folder(folder)) {
        error_set_errno(error, "Cannot create %s", folder);
        return NULL;
    }
    return g_strdup_printf("%s/%" G_GINT64_FORMAT, folder, run->id);
}

static char *working_dir_of(const Job *job, const Account *account)
{
    if (job->dir && *job->dir != '~')
        return g_strdup(job->dir);
    /* Accounts such as nobody have a home that does not exist. */
    if ((!job->dir || !job->dir[1]) && !g_file_test(account->home, G_FILE_TEST_IS_DIR))
        return g_strdup("/");
    return g_strconcat(account->home, job->dir ? job->dir + 1 : "", NULL);
}

void commands_start(Commands *commands, Call *call, const Command *command, bool reports,
                    CommandDone done, const void *context)
{
    const Job *job = call->job;
    g_autoptr(GError) error = NULL;
    const Account *account = account_of(commands, job, &error);
    g_autofree char *run_dir = account ? run_dir_of(commands, call->run, account, &error) : NULL;
    if (!run_dir) {
        g_assert(error);
        done(context, call, &(Outcome){RUN_FAILED, error->message, true, .exit_code = -1}, "");
        return;
    }
    Running running = {call, reports, done, context};
    g_hash_table_insert(commands->running, &call->run->token, g_memdup2(&running, sizeof running));

    g_auto(GStrv) env = environment_for_call(call, account, run_dir);
    for (const char *const *variable = command->env; variable && *variable; variable++) {
        g_auto(GStrv) parts = g_strsplit(*variable, "=", 2);
        env = g_environ_setenv(env, parts[0], parts[1], true);
    }
    g_autofree char *dir = working_dir_of(job, account);
    const char *shell_argv[] = {job->shell ? job->shell : DEFAULT_SHELL, "-c", command->line, NULL};
    Launch launch = {
        .id = call->run->token,
        .argv = command->argv ? command->argv : shell_argv,
        .env = (const char *const *)env,
        .dir = dir,
        .input = reports ? job->input : NULL,
        .switch_user = account->needs_switch,
        .uid = account->uid,
        .gid = account->gid,
        .groups = account->groups,
        .group_count = account->group_count,
        .run_dir = run_dir,
        .report_name = REPORT_NAME,
        .timeout_us = job->timeout_us,
        .lease_us = LEASE_SHARE_FOR_WORK(job->lease_us),
        .head_bytes = MAX(LOG_HEAD_BYTES - call->run->log_size, 0),
        .tail_bytes = LOG_TAIL_BYTES,
    };
    launcher_start(commands->launcher, &launch);
}

bool commands_stop(Commands *commands, Call *call)
{
    if (!g_hash_table_contains(commands->running, &call->run->token))
        return false;
    launcher_stop(commands->launcher, call->run->token);
    return true;
}

void commands_renew(Commands *commands, int64_t monotonic_us)
{
    launcher_renew(commands->launcher, monotonic_us);
}
