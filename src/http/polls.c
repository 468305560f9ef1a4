#include "http/polls.h"

#include "http/reply.h"

/* However busy the store is, looks take only a part of one thread. */
#define REST_PER_LOOK_US DULY_MILLISECOND

struct Polls {
    Lanes *lanes; /* NULL once they are ended */
    struct event *timer;
    GQueue held;
    size_t limit;
    int64_t rests_until_us;
    gint changes, held_count; /* atomic */
};

void poll_present(Exchange *exchange, json_t *result)
{
    const json_t *hold = json_object_get(result, "hold");
    if (!hold)
        return;
    int64_t now_us = g_get_monotonic_time();
    if (!exchange->poll.ends_at_us)
        exchange->poll.ends_at_us = now_us + json_member_integer(hold, "longest_us");
    exchange->poll.look_at_us = now_us + json_member_integer(hold, "look_in_us");
    json_object_update(exchange->input, json_object_get(hold, "next"));
    json_object_del(result, "hold");
}

void polls_stamp(Polls *polls, Exchange *exchange)
{
    exchange->poll.changes_seen = g_atomic_int_get(&polls->changes);
}

bool polls_note_change(Polls *polls)
{
    g_atomic_int_inc(&polls->changes);
    return g_atomic_int_get(&polls->held_count) > 0;
}

static int64_t next_look_us(Polls *polls, const Exchange *exchange)
{
    bool is_stale = exchange->poll.changes_seen != g_atomic_int_get(&polls->changes);
    return MAX(is_stale ? 0 : exchange->poll.look_at_us, polls->rests_until_us);
}

static void look_again(Polls *polls, Exchange *exchange)
{
    polls_stamp(polls, exchange);
    exchange->poll.look_at_us = 0;
    exchange->lane = LANE_POLLS;
    lanes_push(polls->lanes, exchange);
}

/* A poll whose time is up has its last answer, which is empty. One that nobody would read must not
 * claim anything. */
void polls_look(Polls *polls)
{
    int64_t now_us = g_get_monotonic_time(), wake_at_us = DULY_NEVER, looks = 0;
    for (guint left = polls->held.length; left > 0; left--) {
        Exchange *exchange = g_queue_pop_head(&polls->held);
        int64_t due_us = MIN(next_look_us(polls, exchange), exchange->poll.ends_at_us);
        if (due_us > now_us) {
            g_queue_push_tail(&polls->held, exchange);
            wake_at_us = MIN(wake_at_us, due_us);
        } else if (exchange->poll.ends_at_us <= now_us || client_has_hung_up(exchange->client)) {
            reply_send(exchange);
        } else {
            look_again(polls, exchange);
            looks++;
        }
    }
    g_atomic_int_set(&polls->held_count, (int)polls->held.length);
    if (looks > 0)
        polls->rests_until_us = now_us + looks * REST_PER_LOOK_US;
    int64_t sleep_us = wake_at_us - now_us;
    if (polls->held.length > 0)
        evtimer_add(polls->timer,
                    (&(struct timeval){sleep_us / DULY_SECOND, sleep_us % DULY_SECOND}));
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *polls)
{
    polls_look(polls);
}

/* An empty answer would bring the next poll at once. */
static bool turn_away(Exchange *exchange, const char *reason)
{
    exchange->ends_connection = true;
    return reply_refuse(exchange, STATUS_UNAVAILABLE, "%s", reason);
}

bool polls_take(Polls *polls, Exchange *exchange)
{
    if (!exchange->poll.look_at_us)
        return false;
    if (!polls->lanes)
        return turn_away(exchange, "the service is stopping");
    if (polls->held.length >= polls->limit)
        return turn_away(exchange, "too many polls are open");
    g_queue_push_tail(&polls->held, exchange);
    /* Counted before the changes are read again, so that none goes unnoticed. */
    g_atomic_int_inc(&polls->held_count);
    event_active(polls->timer, EV_TIMEOUT, 0);
    return true;
}

void polls_end(Polls *polls)
{
    polls->lanes = NULL;
    for (Exchange *exchange; (exchange = g_queue_pop_head(&polls->held));) {
        turn_away(exchange, "the service is stopping");
        reply_send(exchange);
    }
}

Polls *polls_new(struct event_base *loop, Lanes *lanes, size_t limit)
{
    Polls *polls = g_new(Polls, 1);
    *polls = (Polls){lanes, evtimer_new(loop, on_timer, polls), .limit = limit};
    return polls;
}

void polls_free(Polls *polls)
{
    event_free(polls->timer);
    g_free(polls);
}
