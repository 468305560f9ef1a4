#include "kinds/export/template_facts.h"

/* Takes `text`. */
static void set(TemplateFacts *facts, TemplateFact fact, char *text)
{
    bool is_number = fact == FACT_RUN_ID || fact == FACT_ROWS;
    g_free((char *)facts->values[fact].data);
    facts->values[fact] = (SqlValue){is_number ? SQL_INTEGER : SQL_TEXT, text, strlen(text)};
}

TemplateFacts template_facts_gather(const Job *job, const Run *run)
{
    TemplateFacts facts = {0};
    LocalTime due = zone_local_time(timetable_zone(job->timetable), run->due_at);
    set(&facts, FACT_DATE, g_strdup_printf("%04d-%02d-%02d", due.year, due.month, due.day));
    set(&facts, FACT_TIME, g_strdup_printf("%02d%02d%02d", due.hour, due.minute, due.second));
    set(&facts, FACT_YEAR, g_strdup_printf("%04d", due.year));
    set(&facts, FACT_MONTH, g_strdup_printf("%02d", due.month));
    set(&facts, FACT_DAY, g_strdup_printf("%02d", due.day));
    set(&facts, FACT_JOB, g_strdup(job->name));
    set(&facts, FACT_RUN_ID, g_strdup_printf("%" G_GINT64_FORMAT, run->id));
    set(&facts, FACT_DUE_AT, g_strdup(time_format(run->due_at).text));
    template_facts_set_rows(&facts, 0);
    return facts;
}

void template_facts_set_rows(TemplateFacts *facts, int64_t rows)
{
    set(facts, FACT_ROWS, g_strdup_printf("%" G_GINT64_FORMAT, rows));
}

void template_facts_clear(TemplateFacts *facts)
{
    for (size_t i = 0; i < FACT_COUNT; i++)
        g_free((char *)facts->values[i].data);
}
