/* Work that only pretends, under the launcher's contract: it ends when its service dies, and when
 * the working share of its lease has passed without renewal. */
#include "rig.h"

#include "base/duration.h"

#include <string.h>

static int64_t number_in(const char *text)
{
    return text ? g_ascii_strtoll(text, NULL, 10) : 0;
}

static void plan_chunk(Work *work, int64_t items)
{
    int64_t from = number_in(work->run->cursor);
    int64_t to = MIN(items, from + work->call->chunk_size);
    g_string_append_printf(work->report, "count.items=%" G_GINT64_FORMAT "\n", to - from);
    if (to < items)
        g_string_append_printf(work->report, "cursor=%" G_GINT64_FORMAT "\n", to);
}

static void follow_word(Work *work, const char *word)
{
    const char *equals = strchr(word, '=');
    int64_t duration_us = 0;
    if (g_str_has_prefix(word, "takes=") && duration_parse(word + 6, &duration_us, NULL))
        work->ends_us += duration_us;
    else if (g_str_equal(word, "holds"))
        work->ends_us = DULY_NEVER;
    else if (g_str_has_prefix(word, "fails"))
        work->state =
            equals && work->run->attempt > number_in(equals + 1) ? RUN_SUCCEEDED : RUN_FAILED;
    else if (g_str_equal(word, "warns"))
        work->state = RUN_FINISHED_WITH_ERRORS;
    else if (g_str_has_prefix(word, "items="))
        plan_chunk(work, number_in(word + 6));
    else if (g_str_equal(word, "asks") && !work->run->confirmed)
        g_string_append(work->report, "confirm=would delete all\n");
    else if (equals)
        g_string_append_printf(work->report, "%s\n", word);
}

void work_follow_script(Work *work)
{
    const Job *job = work->job;
    g_auto(GStrv) words =
        g_strsplit(job->command.line ? job->command.line : job->exporting.query, " ", -1);
    for (char **word = words; *word; word++)
        follow_word(work, *word);
}

void work_start(Node *node, Call *call)
{
    Rig *rig = node->rig;
    Work *work = g_new(Work, 1);
    *work = (Work){node,          run_copy(call->run), job_ref(call->job), call, rig->monotonic_us,
                   RUN_SUCCEEDED, g_string_new(NULL)};
    g_ptr_array_add(node->works, work);
    g_ptr_array_add(rig->works, work);
    g_ptr_array_add(rig->going_works, work);
    if (rig->hooks.plan)
        rig->hooks.plan(rig->hooks.context, work);
    else
        work_follow_script(work);
}

int64_t work_deadline_us(const Work *work)
{
    if (work->node->dead)
        return work->ends_us;
    return MIN(work->ends_us, work->node->renewed_us + LEASE_SHARE_FOR_WORK(work->run->lease_us));
}

void work_end(Work *work, WorkEnding ending)
{
    Rig *rig = work->node->rig;
    work->ending = ending;
    work->ended_us = rig->monotonic_us;
    work->node->notified = true;
    g_ptr_array_remove(rig->going_works, work);
    if (rig->hooks.ended)
        rig->hooks.ended(rig->hooks.context, work);
}

void work_tell_engine(Work *work)
{
    Outcome outcome = {.exit_code = -1, .ended_monotonic_us = work->ended_us};
    if (work->ending == WORK_FINISHED) {
        g_auto(GStrv) lines = g_strsplit(work->report->str, "\n", -1);
        for (char **line = lines; *line; line++)
            call_report(work->call, *line);
        outcome.state = work->state;
        outcome.exit_code = work->state != RUN_SUCCEEDED;
    } else if (work->ending == WORK_STOPPED) {
        outcome.state = RUN_CANCELLED;
    } else {
        outcome.state = RUN_FAILED;
        outcome.message = "Its lease ran out";
        outcome.was_interrupted = true;
    }
    call_end(g_steal_pointer(&work->call), &outcome);
}

void work_free(Work *work)
{
    run_free(work->run);
    job_unref(work->job);
    g_string_free(work->report, TRUE);
    g_free(work);
}
