#include "cli/follow.h"

#include "cli/foreground.h"
#include "cli/terminal.h"
#include "store/logs.h"

#define FIRST_LOOK_US (5 * DULY_MILLISECOND)
#define LONGEST_LOOK_US (200 * DULY_MILLISECOND)

/* A wait shorter than this needs no explaining. */
#define QUIET_WAIT_US DULY_SECOND

Following following_new(int64_t run_id, FILE *file)
{
    return (Following){run_id, file, .ends_line = true};
}

void following_clear(Following *following)
{
    json_decref(following->run);
}

static void pass_on(Following *following, const char *data, size_t size)
{
    if (following->collected)
        g_string_append_len(following->collected, data, (gssize)size);
    else
        fwrite(data, 1, size, following->file);
    following->ends_line = size > 0 ? data[size - 1] == '\n' : following->ends_line;
}

static void take_piece(Following *following, const json_t *piece)
{
    int64_t start = json_member_integer(piece, "start");
    if (start > following->position) {
        g_autofree char *mark = g_strdup_printf(LOG_GAP_FORMAT, following->ends_line ? "" : "\n",
                                                start - following->position);
        pass_on(following, mark, strlen(mark));
    }
    gsize size;
    g_autofree char *data = (char *)g_base64_decode(json_member_text(piece, "data"), &size);
    pass_on(following, data, size);
    following->position = start + (int64_t)size;
}

bool following_read(Cli *cli, Following *following)
{
    g_autoptr(json_t) log = cli_call(cli, "runs.log",
                                     json_pack("{sI sI}", "run", (json_int_t)following->run_id,
                                               "from", (json_int_t)following->position));
    if (!log)
        return false;
    const json_t *pieces = json_object_get(log, "pieces");
    for (size_t i = 0; i < json_array_size(pieces); i++)
        take_piece(following, json_array_get(pieces, i));
    fflush(following->file);
    json_decref(following->run);
    following->run = json_incref(json_object_get(log, "run"));
    following->has_service = json_member_is_true(log, "has_service");
    return true;
}

static bool is_in_state(const Following *following, RunState state)
{
    return g_str_equal(json_member_text(following->run, "state"), RUN_STATE_NAMES[state]);
}

typedef struct {
    Foreground *foreground;
    char *reason, *explained;
    int64_t reason_since_us;
} Wait;

static void wait_clear(Wait *wait)
{
    g_clear_pointer(&wait->foreground, foreground_free);
    g_free(wait->reason);
    g_free(wait->explained);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Wait, wait_clear)

static void explain(Wait *wait, const Following *following)
{
    const char *reason =
        is_in_state(following, RUN_QUEUED) ? json_member_text(following->run, "waiting_for") : NULL;
    if (g_strcmp0(reason, wait->reason) != 0) {
        run_set_text(&wait->reason, reason);
        wait->reason_since_us = g_get_monotonic_time();
    }
    if (!reason || g_get_monotonic_time() - wait->reason_since_us < QUIET_WAIT_US ||
        g_strcmp0(reason, wait->explained) == 0)
        return;
    run_set_text(&wait->explained, reason);
    /* The message also says why the last attempt failed. */
    g_autofree char *message = terminal_clean(json_member_text(following->run, "message"));
    fprintf(stderr, "%s\n", message);
}

static bool cancel(Cli *cli, const Following *following)
{
    json_decref(
        cli_call(cli, "runs.cancel", json_pack("{sI}", "run", (json_int_t)following->run_id)));
    return cli->failure == EXIT_DONE;
}

static bool work(Cli *cli, Wait *wait, const Following *following, int64_t longest_us)
{
    NodeOptions options = {ROLE_WAIT, .only_job = json_member_text(following->run, "job"),
                           .last_run_id = following->run_id};
    if (!wait->foreground && !(wait->foreground = foreground_new(cli, &options)))
        return false;
    if (!node_is_done(wait->foreground->node))
        return foreground_work(cli, wait->foreground, longest_us);
    /* It was interrupted while the run was not running. */
    return cancel(cli, following);
}

bool following_wait(Cli *cli, Following *following, bool executes)
{
    g_auto(Wait) wait = {0};
    for (int64_t look_us = FIRST_LOOK_US;; look_us = MIN(look_us * 5 / 4, LONGEST_LOOK_US)) {
        if (!following_read(cli, following))
            return false;
        if (!is_in_state(following, RUN_QUEUED) && !is_in_state(following, RUN_RUNNING))
            break;
        if (following->is_interrupted && !cancel(cli, following))
            return false;
        explain(&wait, following);
        if (!wait.foreground && (!executes || cli->service->remote || following->is_interrupted ||
                                 following->has_service))
            g_usleep(look_us);
        else if (!work(cli, &wait, following, look_us))
            return false;
    }
    if (!wait.foreground)
        return true;
    following->is_interrupted = wait.foreground->stop_requests > 1;
    node_drain(wait.foreground->node);
    return foreground_finish(cli, wait.foreground) == EXIT_DONE;
}
