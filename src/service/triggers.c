#include "service/triggers.h"

#include "engine/lane.h"
#include "engine/pace.h"
#include "engine/presence.h"
#include "service/operation.h"
#include "store/page_ticks.h"
#include "store/queue.h"

#include <unistd.h>

#define ANSWER_TO_WORK "A tick is starting.\n"

/* GIF89a, 1 by 1, with two colours of which the one that is used is transparent. */
static const char PIXEL[] = "GIF89a\1\0\1\0\200\0\0"
                            "\0\0\0\377\377\377"
                            "!\371\4\1\0\0\0\0"
                            ",\0\0\0\0\1\0\1\0\0"
                            "\2\2D\1\0;";

typedef enum {
    NEED_NONE,
    NEED_UPKEEP, /* to show that something schedules, and to recover what the dead have left */
    NEED_WORK,
} Need;

/* A stamp that the clock has been set back over holds nothing up. */
static bool is_recent(const Turn *turn, DulyTime stamp, int64_t interval_us)
{
    return stamp <= turn->now && turn->now - stamp < PACE_LEAST_GAP_US(interval_us);
}

/* A tick that is past its budget only waits for its runs, and must not hold up other jobs. */
static bool makes_tick_needless(const Turn *turn, const Process *process)
{
    if (process->draining)
        return false;
    return process->role == ROLE_TICK ||
           (process->role == ROLE_SERVICE && !*process->groups &&
            process_is_neighbour(turn, process) &&
            turn->catalog->settings.service_interval_us == INTERVAL_EXACT);
}

static bool has_ready_runs(Turn *turn)
{
    static const Process tick = {.role = ROLE_TICK, .node = "", .tags = "", .groups = ""};
    g_auto(GStrv) lanes = store_queue_lanes(turn->db);
    for (char **text = lanes; *text; text++) {
        g_auto(Lane) lane = lane_parse(*text);
        if (lane_fit(&lane, &tick, &turn->catalog->settings) != FIT_WRONG_EXECUTOR)
            return true;
    }
    return false;
}

static bool has_work(Turn *turn)
{
    NextEvents next = store_queue_next_events(turn->db);
    return MIN(MIN(next.due_at, next.wake_at), MIN(next.look_at, turn->head.notices_at)) <=
               turn->now ||
           has_ready_runs(turn);
}

static Need need_of(Turn *turn)
{
    if (turn->catalog->settings.app_interval_us == INTERVAL_OFF)
        return NEED_NONE;
    int64_t interval_us = MAX(turn->catalog->settings.app_interval_us, DULY_SECOND);
    PageTicks last = store_page_ticks_read(turn->db);
    if (is_recent(turn, last.worked_at, interval_us))
        return NEED_NONE;
    int64_t upkeep_us = MAX(interval_us, HEARTBEAT_US);
    g_autoptr(GPtrArray) processes = store_processes_list(turn->db);
    for (guint i = 0; i < processes->len; i++) {
        if (!process_is_live(turn, processes->pdata[i]))
            upkeep_us = interval_us;
        else if (makes_tick_needless(turn, processes->pdata[i]))
            return NEED_NONE;
    }
    if (has_work(turn))
        return NEED_WORK;
    return is_recent(turn, last.ticked_at, upkeep_us) ? NEED_NONE : NEED_UPKEEP;
}

/* By chance rather than by count, since processes share no counter. */
static Need need_if_sampled(Turn *turn)
{
    bool is_sampled = g_random_int_range(0, (gint32)turn->catalog->settings.trigger_sample) == 0;
    return is_sampled ? need_of(turn) : NEED_NONE;
}

bool triggers_want_tick(Service *service, bool *wants, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &service->scheduler, DB_READ, error))
        return false;
    *wants = need_if_sampled(&turn) != NEED_NONE;
    return turn_commit(&turn, error);
}

static bool stamp_if_needed(Service *service, Need *need, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &service->scheduler, DB_WRITE, error))
        return false;
    *need = need_of(&turn);
    if (*need != NEED_NONE)
        store_page_ticks_note(turn.db, turn.now, *need == NEED_WORK);
    return turn_commit(&turn, error);
}

/* The host's lock keeps a crowd of requests from queueing for the store's, and stands for the tick
 * until the store lists it. */
bool triggers_claim_tick(Service *service, int *permit, GError **error)
{
    g_autoptr(GError) failure = NULL;
    *permit = home_take_lock(service->home, "ticking", 0, &failure);
    if (*permit < 0)
        return failure->code == DULY_ERROR_BUSY ||
               error_set(error, failure->code, "%s", failure->message);
    Need need = NEED_NONE;
    bool stamped = stamp_if_needed(service, &need, error);
    if (!stamped || need == NEED_NONE) {
        close(*permit);
        *permit = -1;
    }
    return stamped;
}

static json_t *answer_of(Need need, const char *body, size_t size)
{
    return json_pack("{sb so}", "tick", need != NEED_NONE, "body",
                     json_stringn_nocheck(body, size));
}

json_t *triggers_tick(const Request *request, GError **error)
{
    Need need = need_if_sampled(request->turn);
    Identity caller = {0};
    if (!turn_commit(request->turn, error) ||
        !access_check_token(request->service, json_member_text(request->input, "token"), &caller,
                            error))
        return NULL;
    /* URLs end up in logs, so none may work with a token that can do more. */
    if (caller.role != ROLE_TICK_TOKEN) {
        error_set(error, DULY_ERROR_FORBIDDEN,
                  "this URL takes only a token from `duly token create NAME --role tick`");
        return NULL;
    }
    return answer_of(need, ANSWER_TO_WORK, need == NEED_WORK ? strlen(ANSWER_TO_WORK) : 0);
}

json_t *triggers_pixel(const Request *request, GError **error)
{
    if (request->turn->catalog->settings.trigger_pixel)
        return answer_of(need_if_sampled(request->turn), PIXEL, sizeof PIXEL - 1);
    error_set(error, DULY_ERROR_NOT_FOUND,
              "the image is off; `duly config set trigger.pixel on` turns it on");
    return NULL;
}
