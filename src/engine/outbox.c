#include "engine/outbox.h"

#include "base/address.h"

#define FIRST_BACK_OFF_US (2 * DULY_SECOND)
#define LONGEST_BACK_OFF_US (10 * DULY_MINUTE)
#define MAX_DOUBLINGS 20
#define MAX_HELD_JOBS 100

/* A mailbox is the same under any name. */
static char *key_of(const Addressee *addressee)
{
    g_autoptr(Address) address =
        addressee->channel == CHANNEL_MAIL ? address_parse(addressee->address, NULL) : NULL;
    g_autofree char *same =
        address ? g_ascii_strdown(address->mailbox, -1)
                : g_strconcat(CHANNEL_NAMES[addressee->channel], " ", addressee->address, NULL);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, same, -1);
}

static Recipient *find_or_make(Turn *turn, const Addressee *addressee)
{
    g_autofree char *key = key_of(addressee);
    Recipient *recipient = store_recipients_find(turn->db, key);
    if (!recipient) {
        Recipient fresh = {g_steal_pointer(&key), addressee->channel};
        recipient = g_memdup2(&fresh, sizeof fresh);
    }
    run_set_text(&recipient->address, addressee->address);
    return recipient;
}

static void save(Turn *turn, Recipient *recipient)
{
    if (recipient->waiting == 0) {
        recipient->send_at = recipient->held ? recipient->hour_ends_at : DULY_NEVER;
        recipient->attempts = 0;
    }
    if (recipient->send_at == DULY_NEVER)
        g_clear_pointer(&recipient->error, g_free);
    store_recipients_put(turn->db, recipient);
    turn->head.notices_at = MIN(turn->head.notices_at, recipient->send_at);
}

static void append(Turn *turn, Recipient *recipient, const json_t *facts, bool is_capped)
{
    g_autofree char *text = json_to_text(facts);
    store_notices_add(
        turn->db, &(Notice){turn_take_ticket(turn), recipient->key, turn->now, is_capped, text});
    if (recipient->waiting++ == 0)
        recipient->send_at = turn->now;
    recipient->waiting_capped += is_capped;
}

static void discard(Turn *turn, Recipient *recipient, const Notice *notice)
{
    store_notices_remove(turn->db, notice);
    recipient->waiting--;
    recipient->waiting_capped -= notice->is_capped;
}

static json_t *held_jobs_of(const Recipient *recipient)
{
    json_t *jobs = recipient->held_jobs ? json_loads(recipient->held_jobs, 0, NULL) : NULL;
    return jobs ? jobs : json_object();
}

static bool is_summary(const json_t *facts)
{
    return g_strcmp0(json_member_text(facts, "event"), EVENT_HELD) == 0;
}

static void hold(Recipient *recipient, const json_t *facts)
{
    recipient->held++;
    const char *job = json_member_text(facts, "job");
    g_autoptr(json_t) jobs = held_jobs_of(recipient);
    if (json_object_size(jobs) < MAX_HELD_JOBS || json_object_get(jobs, job))
        json_object_set(jobs, job, json_object_get(facts, "result"));
    g_free(recipient->held_jobs);
    recipient->held_jobs = json_to_text(jobs);
}

/* What waits counts too, so that the end of an outage brings no flood. */
static int64_t room_under_cap(const Turn *turn, const Recipient *recipient)
{
    int64_t cap = turn->catalog->settings.notices_per_hour;
    return cap ? cap - recipient->sent_capped - recipient->waiting_capped : INT64_MAX;
}

static void start_hour_if_due(Turn *turn, Recipient *recipient)
{
    if (turn->now < recipient->hour_ends_at)
        return;
    recipient->hour_ends_at = turn->now + DULY_HOUR;
    recipient->sent_capped = 0;
    if (recipient->held == 0 || room_under_cap(turn, recipient) <= 0 ||
        recipient->waiting >= OUTBOX_MAX_WAITING)
        return;
    g_autoptr(json_t) facts =
        json_pack("{ss sI so}", "event", EVENT_HELD, "held", (json_int_t)recipient->held, "jobs",
                  held_jobs_of(recipient));
    append(turn, recipient, facts, true);
    recipient->held = 0;
    g_clear_pointer(&recipient->held_jobs, g_free);
}

static void put_for(Turn *turn, Recipient *recipient, const json_t *facts, bool is_capped)
{
    start_hour_if_due(turn, recipient);
    int64_t room = is_capped ? room_under_cap(turn, recipient) : INT64_MAX;
    if (room <= 0 || recipient->waiting >= OUTBOX_MAX_WAITING) {
        hold(recipient, facts);
        return;
    }
    g_autoptr(json_t) own = json_copy((json_t *)facts);
    if (room == 1)
        json_object_set_new(own, "quiet_until", json_time(recipient->hour_ends_at));
    append(turn, recipient, own, is_capped);
}

void outbox_put(Turn *turn, const GPtrArray *audience, const json_t *facts, bool is_capped)
{
    for (guint i = 0; i < audience->len; i++) {
        g_autoptr(Recipient) recipient = find_or_make(turn, audience->pdata[i]);
        put_for(turn, recipient, facts, is_capped);
        save(turn, recipient);
    }
}

void dispatch_free(Dispatch *dispatch)
{
    g_clear_pointer(&dispatch->recipient, recipient_free);
    g_clear_pointer(&dispatch->notice, notice_free);
    json_decref(dispatch->facts);
    g_free(dispatch);
}

/* A summary that grows too old leaves nothing behind, so an address that is gone is forgotten. */
static Dispatch *first_fresh(Turn *turn, Recipient *recipient)
{
    for (Notice *notice; (notice = store_notices_oldest(turn->db, recipient->key));) {
        g_autoptr(Dispatch) dispatch = g_new0(Dispatch, 1);
        *dispatch = (Dispatch){NULL, notice, json_loads(notice->facts, 0, NULL)};
        if (turn->now - notice->created_at <= OUTBOX_MAX_AGE_US)
            return g_steal_pointer(&dispatch);
        discard(turn, recipient, notice);
        if (!is_summary(dispatch->facts))
            hold(recipient, dispatch->facts);
    }
    recipient->waiting = recipient->waiting_capped = 0;
    return NULL;
}

Dispatch *outbox_take(Turn *turn)
{
    for (Recipient *due; (due = store_recipients_first_due(turn->db, turn->now));) {
        g_autoptr(Recipient) recipient = due;
        start_hour_if_due(turn, recipient);
        Dispatch *dispatch = first_fresh(turn, recipient);
        recipient->token = dispatch ? turn_take_ticket(turn) : 0;
        recipient->send_at = turn->now + 2 * OUTBOX_SEND_US;
        save(turn, recipient);
        if (dispatch) {
            store_recipients_remove_idle(turn->db, turn->now);
            dispatch->recipient = g_steal_pointer(&recipient);
            return dispatch;
        }
    }
    return NULL;
}

void outbox_settle(Turn *turn, const Dispatch *dispatch, const char *error, bool is_rejected)
{
    g_autoptr(Recipient) recipient = store_recipients_find(turn->db, dispatch->recipient->key);
    if (!recipient || recipient->token != dispatch->recipient->token)
        return;
    recipient->token = 0;
    recipient->send_at = turn->now;
    run_set_text(&recipient->error, error);
    if (!error) {
        discard(turn, recipient, dispatch->notice);
        recipient->sent_capped += dispatch->notice->is_capped;
        recipient->attempts = 0;
    } else if (is_rejected && !is_summary(dispatch->facts)) {
        discard(turn, recipient, dispatch->notice);
        hold(recipient, dispatch->facts);
    } else {
        int64_t back_off_us = FIRST_BACK_OFF_US << MIN(recipient->attempts, MAX_DOUBLINGS);
        recipient->send_at += MIN(back_off_us, LONGEST_BACK_OFF_US);
        recipient->attempts++;
    }
    save(turn, recipient);
}
