#include "story.h"

#include "engine/waiting.h"

DulyTime today_at(const char *time)
{
    g_autofree char *text = g_strdup_printf("2027-03-01T%sZ", time);
    return at(text);
}

Rig *story_begin(void)
{
    return rig_new(today_at("12:00:00"));
}

Node *start_process(Rig *rig, const EngineOptions *options)
{
    Node *node = node_start(rig, options);
    rig_pass(rig, 0);
    return node;
}

void drain(Node *node)
{
    node->process->draining = true;
    engine_drain(node->engine);
    rig_pass(node->rig, 0);
}

static void go_on_unless_refused(Rig *rig, const char *refusal)
{
    g_assert_cmpstr(refusal, ==, NULL);
    rig_pass(rig, 0);
}

void put(Rig *rig, const char *job, const char *keys)
{
    g_autofree char *definition = g_strdup_printf("{%s}", keys);
    go_on_unless_refused(rig, operator_put(rig, job, definition));
}

void run_now(Rig *rig, const char *job)
{
    go_on_unless_refused(rig, operator_run(rig, job, (ManualRun){0}));
}

void act(Rig *rig, Act action, int64_t run_id)
{
    go_on_unless_refused(rig, operator_act(rig, action, run_id));
}

Work *going_work(Rig *rig, const char *job)
{
    for (guint i = 0; i < rig->going_works->len; i++) {
        Work *work = rig->going_works->pdata[i];
        if (g_str_equal(work->run->job, job))
            return work;
    }
    g_error("no work of %s is going", job);
}

void finish(Rig *rig, const char *job)
{
    work_end(going_work(rig, job), WORK_FINISHED);
    rig_pass(rig, 0);
}

const char *history(Rig *rig, const char *job)
{
    g_autoptr(GPtrArray) runs = operator_list_runs(rig, job);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        TimeText due = time_format(run->due_at);
        g_string_append_printf(text, "%s%.8s %s", i ? ", " : "", due.text + sizeof "2027-03-01",
                               RUN_STATE_NAMES[run->state]);
        if (run->due_count != 1)
            g_string_append_printf(text, " x%" G_GINT64_FORMAT, run->due_count);
        if (*run->target)
            g_string_append_printf(text, " for %s", run->target);
    }
    return g_intern_string(text->str);
}

const char *starts(const Rig *rig)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < rig->works->len; i++)
        g_string_append_printf(text, "%s%s", i ? " " : "",
                               ((Work *)rig->works->pdata[i])->run->job);
    return g_intern_string(text->str);
}

Run *find_run(Rig *rig, int64_t id)
{
    g_auto(Turn) turn = {0};
    operator_begin(rig, &turn);
    Run *run = turn_find_run(&turn, id, NULL);
    g_assert_nonnull(run);
    return run;
}

const char *message_of(Rig *rig, int64_t run_id)
{
    g_autoptr(Run) run = find_run(rig, run_id);
    return g_intern_string(run->message);
}

const char *waiting_for(Rig *rig, int64_t run_id)
{
    g_autoptr(Run) run = find_run(rig, run_id);
    g_auto(Turn) turn = {0};
    operator_begin(rig, &turn);
    g_autofree char *words =
        waiting_explain(&turn, run, zones_get(turn.catalog->zones, "UTC", NULL));
    return g_intern_string(words);
}

Rig *serve_job(const char *keys)
{
    Rig *rig = story_begin();
    serve(rig, "one");
    put(rig, "a", keys);
    return rig;
}
