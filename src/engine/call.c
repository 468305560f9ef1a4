#include "engine/call.h"

#include "engine/ending.h"
#include "store/logs.h"
#include "store/queue.h"

#define PIECE_BYTES (64 * 1024)

Call *call_new(Run *run, Job *job)
{
    Call *call = g_new0(Call, 1);
    call->run = run;
    call->job = job_ref(job);
    call->pieces = g_ptr_array_new_with_free_func((GDestroyNotify)log_piece_free);
    call->errors = g_ptr_array_new_with_free_func(g_free);
    call->stored_error_count = run->error_count;
    return call;
}

void call_free(Call *call)
{
    run_free(call->run);
    job_unref(call->job);
    g_ptr_array_unref(call->pieces);
    g_ptr_array_unref(call->errors);
    json_decref(call->counts);
    json_decref(call->declared);
    json_decref(call->secrets);
    g_clear_pointer(&call->mask, mask_free);
    mask_stream_clear(&call->output);
    g_free(call->cause);
    g_free(call->reported_message);
    g_free(call->cursor);
    g_free(call->question);
    g_free(call);
}

static int64_t piece_end(const LogPiece *piece)
{
    return piece->start + piece->bytes->len;
}

static LogPiece *piece_with_room(Call *call)
{
    int64_t end = call->run->log_size;
    LogPiece *last = call->pieces->len ? call->pieces->pdata[call->pieces->len - 1] : NULL;
    if (!last || piece_end(last) != end || end % PIECE_BYTES == 0) {
        last = log_piece_new(end);
        g_ptr_array_add(call->pieces, last);
    }
    return last;
}

static void append_to_log(Call *call, int64_t left_out, const char *data, size_t size)
{
    Run *run = call->run;
    call->has_news = true;
    run->log_size += left_out;
    while (size > 0) {
        size_t part = MIN(size, (size_t)(PIECE_BYTES - run->log_size % PIECE_BYTES));
        g_byte_array_append(piece_with_room(call)->bytes, (const guint8 *)data, part);
        run->log_size += (int64_t)part;
        data += part;
        size -= part;
    }
    for (guint i = call->pieces->len; i-- > 0;) {
        const LogPiece *piece = call->pieces->pdata[i];
        if (piece->start >= LOG_HEAD_BYTES && piece_end(piece) <= run->log_size - LOG_TAIL_BYTES)
            g_ptr_array_remove_index(call->pieces, i);
    }
}

void call_conceal(Call *call, const char *value)
{
    if (!value || !*value)
        return;
    if (!call->mask)
        call->mask = mask_new();
    mask_add(call->mask, value);
}

static void print_masked(Call *call, int64_t left_out, const char *data, size_t size, bool is_last)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    if (left_out > 0)
        mask_stream_skip(&call->output, call->mask);
    mask_stream_feed(&call->output, call->mask, data, size, is_last, safe);
    append_to_log(call, left_out, safe->str, safe->len);
}

void call_print(Call *call, int64_t left_out, const char *data, size_t size)
{
    if (call->mask)
        print_masked(call, left_out, data, size, false);
    else
        append_to_log(call, left_out, data, size);
}

void call_flush(Call *call)
{
    if (call->mask)
        print_masked(call, 0, "", 0, true);
}

void call_end(Call *call, const Outcome *outcome)
{
    call_flush(call);
    g_autofree char *cause =
        outcome->message ? mask_url_passwords(mask_text(call->mask, outcome->message)) : NULL;
    call->ended = call->has_news = true;
    call->cause = cause ? g_utf8_make_valid(cause, -1) : NULL;
    call->outcome = *outcome;
    call->outcome.message = call->cause;
}

static void store_output(const Call *call, Db *db)
{
    const Run *run = call->run;
    for (guint i = 0; i < call->pieces->len; i++)
        store_logs_put(db, run->id, call->pieces->pdata[i]);
    if (call->pieces->len && run->log_size > LOG_HEAD_BYTES + LOG_TAIL_BYTES)
        store_logs_trim(db, run->id, run->log_size);
    for (guint i = 0; i < call->errors->len; i++)
        store_errors_put(db, run->id, call->stored_error_count + i + 1, call->errors->pdata[i]);
}

static void take_outcome(Run *run, const Call *call)
{
    const Outcome *outcome = &call->outcome;
    run->exit_code = outcome->exit_code;
    run->cpu_us += outcome->cpu_us;
    run->peak_memory_bytes = MAX(run->peak_memory_bytes, outcome->peak_memory_bytes);
    run->has_files = outcome->left_files;
    if (outcome->message && (outcome->overrules_report || !call->reported_message))
        run_set_text(&run->message, outcome->message);
}

static void store_result(const Call *call, Run *run, Turn *turn, int64_t monotonic_us)
{
    const Outcome *outcome = &call->outcome;
    take_outcome(run, call);
    /* The result may be stored long after the event, and the wall clock may have stepped since. */
    DulyTime origin = turn->now - monotonic_us;
    if (call->is_first && outcome->started_monotonic_us) {
        DulyTime claimed_at = run->attempt_started_at;
        run->attempt_started_at = MAX(claimed_at, origin + outcome->started_monotonic_us);
        if (run->attempt == 1)
            run->started_at = run->attempt_started_at;
    }
    DulyTime ended_at =
        outcome->ended_monotonic_us ? origin + outcome->ended_monotonic_us : turn->now;
    Verdict verdict = {
        outcome->state,      ended_at, call->cursor, call->question, outcome->was_interrupted,
        outcome->was_refused};
    ending_conclude(turn, run, call->job, &verdict);
}

void call_store(const Call *call, Turn *turn, const char *stop_reason, int64_t monotonic_us)
{
    store_output(call, turn->db);
    g_autoptr(Run) run = run_copy(call->run);
    run_set_text(&run->stop_reason, stop_reason);
    if (call->reported_message)
        run_set_text(&run->message, call->reported_message);
    if (call->counts)
        run->chunk_counts = json_to_text(call->counts);
    if (call->ended)
        store_result(call, run, turn, monotonic_us);
    else
        store_queue_save_progress(turn->db, run);
}

void call_forget_news(Call *call)
{
    call->has_news = false;
    call->stored_error_count += call->errors->len;
    g_ptr_array_set_size(call->errors, 0);
    g_ptr_array_set_size(call->pieces, 0);
}
