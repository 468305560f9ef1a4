/* Which events make notices, and how the outbox bears storms, outages and crashes. */
#include "rig/story.h"

#include "engine/notices.h"
#include "engine/outbox.h"

#include <string.h>

#define TO_OPS "'notify': {'email': 'ops@example.org'}"
#define EVERY_MINUTE "'schedule': '* * * * *', "

static Rig *rig_with_mail(void)
{
    Rig *rig = story_begin();
    operator_set(rig, SECTION_CONFIG, "mail.url", "smtp://localhost");
    return rig;
}

static Rig *serve_told_job(const char *keys)
{
    Rig *rig = rig_with_mail();
    put(rig, "a", keys);
    serve(rig, "one");
    return rig;
}

static Dispatch *take(Rig *rig)
{
    g_auto(Turn) turn = {0};
    operator_begin(rig, &turn);
    Dispatch *dispatch = outbox_take(&turn);
    operator_commit(rig, &turn);
    return dispatch;
}

static void settle(Rig *rig, const Dispatch *dispatch, const char *error, bool is_rejected)
{
    g_auto(Turn) turn = {0};
    operator_begin(rig, &turn);
    outbox_settle(&turn, dispatch, error, is_rejected);
    operator_commit(rig, &turn);
}

/* The facts of all that is due, with "to". With an `error` nothing gets through. */
static json_t *send_all(Rig *rig, const char *error)
{
    json_t *sent = json_array();
    for (Dispatch *dispatch; (dispatch = take(rig)); dispatch_free(dispatch)) {
        json_object_set_new(dispatch->facts, "to", json_string(dispatch->recipient->address));
        if (!error)
            json_array_append(sent, dispatch->facts);
        settle(rig, dispatch, error, false);
    }
    return sent;
}

/* "failure failed, recovery succeeded", or with `key` in the place of the result. */
static const char *told(Rig *rig, const char *key)
{
    g_autoptr(json_t) sent = send_all(rig, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(sent); i++) {
        const json_t *facts = json_array_get(sent, i), *value = json_object_get(facts, key);
        g_string_append_printf(text, "%s%s ", i ? ", " : "", json_member_text(facts, "event"));
        if (json_is_string(value))
            g_string_append(text, json_string_value(value));
        else
            g_string_append_printf(text, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    }
    return g_intern_string(text->str);
}

#define assert_told(rig, expected) g_assert_cmpstr(told(rig, "result"), ==, expected)

static void each_when_tells_of_its_own_runs(void)
{
    static const struct {
        const char *when, *command, *expected;
    } cases[] = {
        {"failure", "works", ""},
        {"failure", "fails", "failure failed"},
        {"failure", "warns", "failure finished_with_errors"},
        {"failure", "asks", "failure needs_confirmation"},
        {"always", "works", "result succeeded, result succeeded"},
        {"always", "fails", "result failed, result failed"},
        {"never", "fails", ""},
        {"output", "fails", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *keys =
            g_strdup_printf("'command': '%s', 'notify': {'when': '%s', 'email': 'a@example.org'}",
                            cases[i].command, cases[i].when);
        g_autoptr(Rig) rig = serve_told_job(keys);
        run_now(rig, "a");
        run_now(rig, "a");
        assert_told(rig, cases[i].expected);
    }
}

static void repeats_become_spaced_reminders_and_one_recovery(void)
{
    g_autoptr(Rig) rig = serve_told_job("'schedule': '*/10 * * * *', 'command': 'fails', " TO_OPS);
    rig_pass(rig, HOURS(30));
    g_assert_cmpstr(told(rig, "failures"), ==, "failure 1, reminder 7, reminder 31, reminder 169");
    put(rig, "a", "'schedule': '*/10 * * * *', 'command': 'works', " TO_OPS);
    rig_pass(rig, HOURS(1));
    g_assert_cmpstr(told(rig, "failures"), ==, "recovery 180");
}

static void after_waits_for_failures_in_a_row(void)
{
    const char *failing = "'command': 'fails', 'notify': {'email': 'a@example.org', 'after': 2}";
    g_autoptr(Rig) rig = serve_told_job(failing);
    run_now(rig, "a");
    put(rig, "a", "'command': 'works', " TO_OPS);
    run_now(rig, "a");
    put(rig, "a", failing);
    run_now(rig, "a");
    assert_told(rig, "");
    run_now(rig, "a");
    assert_told(rig, "failure failed");
}

static void a_retry_that_succeeds_and_a_dry_run_tell_nobody(void)
{
    g_autoptr(Rig) rig =
        serve_told_job("'command': 'fails=1', 'retry': 2, 'dry_run': true, " TO_OPS);
    run_now(rig, "a");
    rig_pass(rig, MINUTES(5));
    operator_run(rig, "a", (ManualRun){.dry_run = true});
    rig_pass(rig, MINUTES(5));
    assert_history(rig, "a", "12:00:00 succeeded, 12:05:00 failed");
    assert_told(rig, "");
}

static void a_run_whose_node_dies_is_a_failure(void)
{
    g_autoptr(Rig) rig = serve_told_job("'command': 'holds', " TO_OPS);
    run_now(rig, "a");
    node_kill(rig->nodes->pdata[0]);
    serve(rig, "two");
    rig_pass(rig, MINUTES(10));
    assert_told(rig, "failure failed");
}

static void a_missed_time_is_a_failure_unless_a_later_one_makes_up_for_it(void)
{
    g_autoptr(Rig) rig = rig_with_mail();
    put(rig, "a", EVERY_MINUTE "'command': 'works', " TO_OPS);
    rig_pass(rig, MINUTES(5));
    tick(rig, "one");
    assert_told(rig, "");
    rig_pass(rig, HOURS(1));
    tick(rig, "one");
    assert_told(rig, "failure missed, recovery succeeded");
}

static void skips_are_a_failure_only_behind_a_run_that_hangs(void)
{
    g_autoptr(Rig) rig = serve_told_job("'command': 'takes=270s', " TO_OPS);
    run_now(rig, "a");
    rig_pass(rig, MINUTES(5));
    put(rig, "a", EVERY_MINUTE "'command': 'takes=270s', 'overlap': 'skip', " TO_OPS);
    rig_pass(rig, MINUTES(30));
    assert_told(rig, "");
    put(rig, "a", EVERY_MINUTE "'command': 'holds', 'overlap': 'skip', " TO_OPS);
    rig_pass(rig, MINUTES(30));
    assert_told(rig, "failure hanging");
    finish(rig, "a");
    assert_told(rig, "recovery succeeded");
}

static void alert(Rig *rig)
{
    g_auto(Turn) turn = {0};
    operator_begin(rig, &turn);
    g_autoptr(JobRecord) record = turn_find_job(&turn, "a", NULL);
    g_autoptr(Job) job = turn_parse_job(&turn, record, NULL);
    notices_alert(&turn, job, NULL, "No success for a day");
    operator_commit(rig, &turn);
}

static void an_alert_is_told_once_and_any_node_sees_the_recovery(void)
{
    g_autoptr(Rig) rig = serve_told_job("'command': 'works', " TO_OPS);
    run_now(rig, "a");
    alert(rig);
    alert(rig);
    run_now(rig, "a");
    assert_told(rig, "failure overdue, recovery succeeded");
}

static bool is_root(const char *user)
{
    return !user || g_str_equal(user, "root");
}

static const char *audience_of(Rig *rig, const char *keys)
{
    put(rig, "a", keys);
    alert(rig);
    const char *names = told(rig, "to");
    operator_remove(rig, "a");
    return names;
}

static void notices_go_to_the_first_who_can_be_reached(void)
{
    g_autoptr(Rig) rig = story_begin();
    g_assert_cmpstr(audience_of(rig, "'command': 'x', " TO_OPS), ==, "");
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM recipient"), ==, 0);
    rig->desk.has_sendmail_for = is_root;
    g_assert_cmpstr(audience_of(rig, "'command': 'x', 'owner': 'team'"), ==, "");
    g_assert_cmpstr(audience_of(rig, "'command': 'x', 'owner': 'root'"), ==, "failure root");
    operator_set(rig, SECTION_CONFIG, "mail.to", "all@example.org");
    g_assert_cmpstr(audience_of(rig, "'command': 'x', 'owner': 'root'"), ==,
                    "failure all@example.org");
    g_assert_cmpstr(audience_of(rig, "'command': 'x', 'owner': 'me@example.org'"), ==,
                    "failure me@example.org");
    g_assert_cmpstr(audience_of(rig, "'command': 'x', 'owner': 'me@example.org', " TO_OPS), ==,
                    "failure ops@example.org");
    g_assert_cmpstr(audience_of(rig, "'command': 'x', 'notify': {'slack': {'secret': 's'}}"), ==,
                    "failure secret:s");
}

static const char *count_statement(void *count, Node *node G_GNUC_UNUSED, const char *sql)
{
    bool is_head = strstr(sql, "FROM duly_store");
    *(int *)count += !is_head && (strstr(sql, "trouble") || strstr(sql, "recipient"));
    return sql;
}

static void a_healthy_job_costs_no_statement_while_another_is_in_trouble(void)
{
    g_autoptr(Rig) rig = serve_told_job("'command': 'fails', " TO_OPS);
    put(rig, "b", EVERY_MINUTE "'command': 'works', " TO_OPS);
    int count = 0;
    rig->hooks = (RigHooks){.rewrite = count_statement, .context = &count};
    run_now(rig, "a");
    rig_pass(rig, MINUTES(1));
    g_assert_cmpint(count, >, 0);
    count = 0;
    rig_pass(rig, MINUTES(10));
    g_assert_cmpuint(rig->works->len, ==, 12);
    g_assert_cmpint(count, ==, 0);
    rig->hooks = (RigHooks){0};
}

static void a_notice_has_one_sender_until_that_one_is_given_up(void)
{
    g_autoptr(Rig) rig = serve_told_job("'command': 'fails', " TO_OPS);
    run_now(rig, "a");
    g_autoptr(Dispatch) lost = take(rig);
    g_assert_null(take(rig));
    rig_pass(rig, 2 * OUTBOX_SEND_US);
    g_assert_true(engine_has_notices_due(((Node *)rig->nodes->pdata[0])->engine));
    g_autoptr(Dispatch) again = take(rig);
    g_assert_cmpint(again->notice->id, ==, lost->notice->id);
    settle(rig, lost, "too late", false);
    g_assert_null(take(rig));
    settle(rig, again, NULL, false);
    rig_pass(rig, HOURS(2));
    assert_told(rig, "");
}

static void a_rejected_notice_does_not_hold_up_the_next(void)
{
    g_autoptr(Rig) rig =
        serve_told_job("'command': 'x', 'notify': {'when': 'always', 'email': 'a'}");
    run_now(rig, "a");
    run_now(rig, "a");
    g_autoptr(Dispatch) first = take(rig);
    settle(rig, first, "552 Too large", true);
    g_assert_cmpstr(told(rig, "run"), ==, "result 2");
    rig_pass(rig, HOURS(1));
    g_assert_cmpstr(told(rig, "held"), ==, "held 1");
}

static void the_outbox_is_bounded_by_size_and_by_age(void)
{
    g_autoptr(Rig) rig = rig_with_mail();
    put(rig, "a", "'command': 'x', 'notify': {'when': 'always', 'email': 'a'}");
    Node *node = serve(rig, "one");
    for (int i = 0; i < OUTBOX_MAX_WAITING + 5; i++)
        run_now(rig, "a");
    drain(node);
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM notice"), ==, OUTBOX_MAX_WAITING);
    rig_pass(rig, OUTBOX_MAX_AGE_US + DULY_SECOND);
    assert_told(rig, "");
    rig_pass(rig, HOURS(1));
    g_assert_cmpstr(told(rig, "held"), ==, "held 1005");
}

static void a_step_back_of_the_clock_does_not_delay_a_retry(void)
{
    g_autoptr(Rig) rig = serve_told_job("'command': 'fails', " TO_OPS);
    run_now(rig, "a");
    json_decref(send_all(rig, "down"));
    rig_step_clocks(rig, -HOURS(48));
    rig_pass(rig, MINUTES(1));
    assert_told(rig, "failure failed");
}

#define STORM_JOBS 100
#define STORM_CAP 20

static void put_storm(Rig *rig, int period_minutes, const char *command)
{
    for (int i = 0; i < STORM_JOBS; i++) {
        g_autofree char *name = g_strdup_printf("job-%d", i);
        g_autofree char *keys = g_strdup_printf(
            "{'schedule': '*/%d * * * *', 'command': '%s', " TO_OPS "}", period_minutes, command);
        g_assert_null(operator_put(rig, name, keys));
    }
}

/* A hundred jobs fail for a day and then recover. The service is killed once, and the mail server
 * is down for five hours. With -m thorough they fail every minute. */
static void in_a_storm_the_cap_holds_and_the_counts_add_up(void)
{
    int period = g_test_thorough() ? 1 : 30, most_in_an_hour = 0, in_this_hour = 0;
    int64_t delivered = 0, held = 0;
    g_autoptr(Rig) rig = rig_with_mail();
    put_storm(rig, period, "fails");
    Node *node = serve(rig, "one");
    for (int minute = period; minute <= 27 * 60; minute += period) {
        rig_pass(rig, MINUTES(period));
        if (minute == 10 * 60) {
            node_kill(node);
            serve(rig, "one");
        }
        if (minute == 24 * 60)
            put_storm(rig, period, "works");
        g_autoptr(json_t) sent = send_all(rig, minute > 60 && minute < 6 * 60 ? "down" : NULL);
        in_this_hour = (minute - period) % 60 == 0 ? 0 : in_this_hour;
        in_this_hour += (int)json_array_size(sent);
        most_in_an_hour = MAX(most_in_an_hour, in_this_hour);
        for (size_t i = 0; i < json_array_size(sent); i++) {
            int64_t count = json_member_integer(json_array_get(sent, i), "held");
            held += count;
            delivered += count == 0;
        }
    }
    g_test_message("%" G_GINT64_FORMAT " told, %" G_GINT64_FORMAT " held back", delivered, held);
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM run WHERE state = 'failed'"), ==,
                    STORM_JOBS * 24 * 60 / period);
    g_assert_cmpint(most_in_an_hour, ==, STORM_CAP);
    /* For each job: the failure, reminders after one and five hours, and the recovery. */
    g_assert_cmpint(delivered + held, ==, INT64_C(4) * STORM_JOBS);
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM notice"), ==, 0);
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM trouble"), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(each_when_tells_of_its_own_runs);
    ADD_TEST(repeats_become_spaced_reminders_and_one_recovery);
    ADD_TEST(after_waits_for_failures_in_a_row);
    ADD_TEST(a_retry_that_succeeds_and_a_dry_run_tell_nobody);
    ADD_TEST(a_run_whose_node_dies_is_a_failure);
    ADD_TEST(a_missed_time_is_a_failure_unless_a_later_one_makes_up_for_it);
    ADD_TEST(skips_are_a_failure_only_behind_a_run_that_hangs);
    ADD_TEST(an_alert_is_told_once_and_any_node_sees_the_recovery);
    ADD_TEST(notices_go_to_the_first_who_can_be_reached);
    ADD_TEST(a_healthy_job_costs_no_statement_while_another_is_in_trouble);
    ADD_TEST(a_notice_has_one_sender_until_that_one_is_given_up);
    ADD_TEST(a_rejected_notice_does_not_hold_up_the_next);
    ADD_TEST(the_outbox_is_bounded_by_size_and_by_age);
    ADD_TEST(a_step_back_of_the_clock_does_not_delay_a_retry);
    ADD_TEST(in_a_storm_the_cap_holds_and_the_counts_add_up);
    return g_test_run();
}
