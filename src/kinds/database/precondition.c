#include "kinds/database/precondition.h"

#include "kinds/connection.h"

#define FINDING "the query returned "

/* What is wrong with the first value, or NULL if nothing is. */
static const char *objection_to(const SqlValue *value)
{
    if (value->type == SQL_NULL)
        return "NULL";
    if (g_ascii_strcasecmp(value->data, "false") == 0)
        return "false";
    return g_regex_match_simple("^-?0+(\\.0+)?$", value->data, G_REGEX_RAW, 0) ? "0" : NULL;
}

static bool ask(Task *task, const char **objection, GError **error)
{
    const Job *job = task_facts(task)->job;
    g_autoptr(Connection) connection = connection_open(task, job->precondition.connection, error);
    g_autofree char *query =
        connection ? connection_single_statement(connection, job->precondition.query, error) : NULL;
    if (!query || !connection_begin(connection, SQL_READ, error) ||
        !connection_query(connection, query, NULL, error))
        return false;
    const SqlValue *row = connection_next_row(connection);
    if (!row)
        *objection = "no row";
    else if (connection_column_count(connection) > 0)
        *objection = objection_to(row);
    return connection_finish(connection, error);
}

bool precondition_ask(Task *task, GError **error)
{
    const char *objection = NULL;
    if (ask(task, &objection, error))
        return !objection || error_set(error, DULY_ERROR_CONFLICT, FINDING "%s", objection);
    g_prefix_error(error, "The precondition failed: ");
    return false;
}

const char *precondition_finding(const Outcome *outcome)
{
    return g_str_has_prefix(outcome->message, FINDING) ? outcome->message : NULL;
}
