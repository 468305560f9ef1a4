#include "kinds/environment.h"

#include "kinds/facts.h"
#include "kinds/secrets.h"

static void add(GPtrArray *variables, const char *name, const char *value)
{
    g_ptr_array_add(variables, g_strconcat(name, "=", value ? value : "", NULL));
}

static void add_default(GPtrArray *variables, const Job *job, const char *name, const char *value)
{
    if (!json_object_get(job->env, name))
        add(variables, name, value);
}

static void add_fact(void *variables, const Fact *fact)
{
    add(variables, fact->variable, fact->value);
}

static void add_run_facts(GPtrArray *variables, const Call *call, const char *run_dir)
{
    g_autofree char *report = g_build_filename(run_dir, REPORT_NAME, NULL);
    facts_each(call, add_fact, variables);
    add(variables, "DULY_RUN_DIR", run_dir);
    add(variables, "DULY_REPORT", report);
}

static bool is_among(const GPtrArray *variables, guint count, const char *name)
{
    size_t length = strlen(name);
    for (guint i = 0; i < count; i++)
        if (strncmp(variables->pdata[i], name, length) == 0 &&
            ((const char *)variables->pdata[i])[length] == '=')
            return true;
    return false;
}

char **environment_for_call(const Call *call, const Account *account, const char *run_dir)
{
    const Job *job = call->job;
    GPtrArray *variables = g_ptr_array_sized_new(24);
    add_run_facts(variables, call, run_dir);
    guint fact_count = variables->len;
    add_default(variables, job, "PATH", DEFAULT_PATH);
    add_default(variables, job, "HOME", account->home);
    add_default(variables, job, "USER", account->name);
    add_default(variables, job, "LOGNAME", account->name);
    add_default(variables, job, "SHELL", job->shell ? job->shell : DEFAULT_SHELL);
    const char *name;
    json_t *value;
    json_object_foreach(job->env, name, value)
        if (!is_among(variables, fact_count, name))
            add(variables, name, secrets_text(call, text_or_secret(value)));
    g_ptr_array_add(variables, NULL);
    return (char **)g_ptr_array_free(variables, FALSE);
}
