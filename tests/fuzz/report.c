/* The lines with which a job reports on itself. */
#include "engine/call.h"
#include "fuzz.h"

#include <string.h>

#define SECRET "s3cret/Pw"

/* Each byte that is not UTF-8 becomes three. */
static void check_shown(const char *text)
{
    if (!text)
        return;
    g_assert_true(g_utf8_validate(text, -1, NULL));
    g_assert_cmpuint(strlen(text), <=, 3 * CALL_MAX_TEXT);
    g_assert_null(strstr(text, SECRET));
}

static void check_call(const Call *call)
{
    check_shown(call->reported_message);
    check_shown(call->question);
    g_assert_true(!call->cursor || g_utf8_validate(call->cursor, -1, NULL));
    g_assert_true(call->run->progress_done >= 0 && call->run->progress_total >= 0);
    g_assert_cmpint(call->errors->len, ==, MIN(call->run->error_count, CALL_MAX_ERRORS));
    for (guint i = 0; i < call->errors->len; i++)
        check_shown(call->errors->pdata[i]);
    g_assert_cmpuint(json_object_size(call->counts), <=, CALL_MAX_COUNTS);
    const char *name = NULL;
    json_t *count = NULL;
    json_object_foreach(call->counts, name, count) {
        check_shown(name);
    }
}

void fuzz_report(const FuzzInput *input)
{
    g_autoptr(json_t) definition = json_pack("{ss}", "command", "true");
    g_autoptr(Job) job =
        job_parse_quietly("fuzzed", definition, &(JobContext){input->zones, "UTC"}, NULL);
    Call *call = call_new(run_new("fuzzed", TRIGGER_MANUAL, DULY_DAY), job);
    call_conceal(call, SECRET);
    g_auto(GStrv) lines = g_strsplit(input->text, "\n", -1);
    for (char **line = lines; *line; line++)
        call_report(call, *line);
    check_call(call);
    call_free(call);
}
