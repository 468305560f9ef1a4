/* From `:name` to a placeholder and a value. */
#include "base/json.h"
#include "base/text.h"
#include "kinds/database/driver.h"

/* The earliest time that all three databases promise to hold. */
#define BEFORE_EVERYTHING "1000-01-01 00:00:00"

bool sql_to_integer(const SqlValue *value, int64_t *number)
{
    if (value->type != SQL_BOOLEAN)
        return value->type == SQL_INTEGER &&
               g_ascii_string_to_signed(value->data, 10, INT64_MIN, INT64_MAX, number, NULL);
    *number = sql_is_true(value);
    return true;
}

void connection_set_params(Connection *connection, const json_t *params)
{
    json_decref(connection->params);
    connection->params = json_deep_copy(params);
}

void connection_clear_values(Connection *connection)
{
    g_array_set_size(connection->values, 0);
    g_string_chunk_clear(connection->texts);
    connection->text_bytes = 0;
}

void connection_add_value(Connection *connection, SqlValue value)
{
    if (value.type == SQL_NULL || value.size == 0)
        value = (SqlValue){value.type, "", 0};
    else
        value.data = g_string_chunk_insert_len(connection->texts, value.data, (gssize)value.size);
    connection->text_bytes += value.size;
    g_array_append_val(connection->values, value);
}

/* In UTC, as SQLite's CURRENT_TIMESTAMP writes it. */
static json_t *instant_new(DulyTime time)
{
    TimeText text = time % DULY_SECOND ? time_format_precise(time) : time_format(time);
    *strchr(text.text, 'T') = ' ';
    *strchr(text.text, 'Z') = '\0';
    return json_pack("{ss}", "instant", time ? text.text : BEFORE_EVERYTHING);
}

/* SQLite and MySQL stamp rows to the whole second. A row that changed just after the last run began
 * bears an earlier time than that, and `> :last_success_at` must not lose it. */
static DulyTime comparable_start(SqlDialect dialect, DulyTime start)
{
    return start && dialect != SQL_POSTGRES ? time_whole_second(start) - DULY_MILLISECOND : start;
}

/* The job's parameters and the run's facts, by name. */
static json_t *known_values(const Connection *connection)
{
    json_t *known = connection->params ? json_copy(connection->params) : json_object();
    if (!connection->task)
        return known;
    const TaskFacts *facts = task_facts(connection->task);
    const Run *run = facts->run;
    DulyTime since = comparable_start(connection_dialect(connection), facts->last_success_at);
    json_object_update_new(
        known, json_pack("{ss sI sI so so sb sb}", "job", facts->job->name, "run_id",
                         (json_int_t)run->id, "attempt", (json_int_t)run->attempt, "due_at",
                         instant_new(time_whole_second(run->due_at)), "last_success_at",
                         instant_new(since), "dry_run", run->dry_run, "confirmed", run->confirmed));
    return known;
}

static void add_json(Connection *connection, const json_t *value)
{
    const TextOrSecret secret = {.secret = json_member_text(value, "secret")};
    g_autofree char *spelt = NULL;
    SqlValue bound = sql_value(SQL_TEXT, json_string_value(value));
    if (secret.secret)
        bound = sql_value(SQL_TEXT, task_text(connection->task, &secret));
    else if (json_is_object(value))
        bound = sql_value(SQL_INSTANT, json_member_text(value, "instant"));
    else if (json_is_boolean(value))
        bound = sql_value(SQL_BOOLEAN, json_is_true(value) ? "true" : "false");
    else if (json_is_number(value))
        bound = sql_value(json_is_real(value) ? SQL_DECIMAL : SQL_INTEGER,
                          spelt = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    connection_add_value(connection, bound);
}

static bool fail_unknown(const char *name, json_t *known, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (void *at = json_object_iter(known); at; at = json_object_iter_next(known, at))
        g_ptr_array_add(names, (char *)json_object_iter_key(at));
    g_ptr_array_add(names, NULL);
    const char *nearest = text_nearest(name, (const char *const *)names->pdata);
    if (nearest)
        return error_set(error, DULY_ERROR_INVALID, ":%s has no value; did you mean :%s?", name,
                         nearest);
    return error_set(error, DULY_ERROR_INVALID, ":%s has no value; give it one under \"params\"",
                     name);
}

static bool add_named(Connection *connection, const char *name, const SqlParameter *parameters,
                      GError **error)
{
    for (; parameters && parameters->name; parameters++) {
        if (g_str_equal(parameters->name, name)) {
            connection_add_value(connection, parameters->value);
            return true;
        }
    }
    g_autoptr(json_t) known = known_values(connection);
    const json_t *value = json_object_get(known, name);
    if (!value)
        return fail_unknown(name, known, error);
    add_json(connection, value);
    return true;
}

/* Each use has a placeholder of its own, so that PostgreSQL infers a type for each. MySQL has no
 * value with a zone: an instant becomes the session's time, as NOW() is. */
static void append_placeholder(const Connection *connection, GString *sql)
{
    guint count = connection->values->len;
    const SqlValue *value = &g_array_index(connection->values, SqlValue, count - 1);
    if (connection_dialect(connection) == SQL_POSTGRES)
        g_string_append_printf(sql, "$%u", count);
    else if (connection_dialect(connection) == SQL_MYSQL && value->type == SQL_INSTANT)
        g_string_append_printf(sql,
                               "CONVERT_TZ(CAST(? AS DATETIME(%d)), '+00:00', @@session.time_zone)",
                               strchr(value->data, '.') ? 3 : 0);
    else
        g_string_append_c(sql, '?');
}

char *connection_bind(Connection *connection, const char *sql, const SqlParameter *parameters,
                      GError **error)
{
    connection_clear_values(connection);
    g_autoptr(GString) bound = g_string_new(NULL);
    SqlScanner scanner = connection_scanner(connection, sql);
    for (SqlToken token; (token = sql_scan(&scanner)).kind != SQL_TOKEN_END;) {
        if (token.kind != SQL_TOKEN_PARAMETER)
            continue;
        g_autofree char *name = g_strndup(token.start + 1, token.size - 1);
        if (!add_named(connection, name, parameters, error))
            return NULL;
        g_string_append_len(bound, sql, token.start - sql);
        append_placeholder(connection, bound);
        sql = scanner.at;
    }
    g_string_append(bound, sql);
    return g_string_free(g_steal_pointer(&bound), false);
}
