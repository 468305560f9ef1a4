/* The `mail` kind. A call sends to one page of rows, or sends the one message. A dry run reads all
 * pages, and prints the first message. */
#include "base/text.h"
#include "kinds/export/layout.h"
#include "kinds/export/pages.h"
#include "kinds/mail/form.h"
#include "kinds/mail/post.h"

#define MAX_ATTACHMENT_MIB 16

static const char *const MEDIA_TYPES[] = {
    [EXPORT_CSV] = "text/csv; charset=utf-8",
    [EXPORT_JSON_LINES] = "application/jsonl",
    [EXPORT_XML] = "application/xml",
};

typedef struct {
    Task *task;
    const Job *job;
    TemplateFacts facts;
    Address *from, *reply_to;
    Form *form;
    Post *post; /* NULL in a dry run */

    json_t *position; /* see pages_end */
    int64_t rows;     /* read so far, by earlier calls too */
    int64_t sent;     /* by earlier calls or, in a dry run, in thought */
    int64_t unaddressed;
} Round;

static void round_clear(Round *round)
{
    g_clear_pointer(&round->post, post_close);
    g_clear_pointer(&round->form, form_free);
    g_clear_pointer(&round->from, address_free);
    g_clear_pointer(&round->reply_to, address_free);
    template_facts_clear(&round->facts);
    json_decref(round->position);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)

static void show(Task *task, const Message *message)
{
    g_autofree char *to = address_format(message->to);
    task_print(task, "To: %s\nSubject: %s", to, message->subject);
    if (message->attachment)
        task_print(task, "Attached: %s, %zu bytes", message->attachment->name,
                   message->attachment->size);
    task_print(task, "\n%s", message->text);
    if (message->html)
        task_print(task, "\n%s", message->html);
}

static bool send_one(Round *round, const char *name, const Address *to, const SqlValue *row,
                     const Attachment *attachment, GError **error)
{
    if (!round->post && round->sent++ > 0)
        return true;
    g_autofree char *subject = form_fill(round->form, FORM_SUBJECT, row);
    g_autofree char *text = form_fill(round->form, FORM_BODY, row);
    g_autofree char *html = form_fill(round->form, FORM_HTML, row);
    Message message = {round->from, to, round->reply_to, subject, text, html, attachment};
    if (round->post)
        return post_send(round->post, name, &message, error);
    show(round->task, &message);
    return true;
}

/* As "id 17". Escapes keep it on one line, and keep two keys from reading alike. */
static char *name_row(const Round *round, const char *const *columns, const SqlValue *row)
{
    GString *name = g_string_new(NULL);
    for (const char **key = round->job->exporting.key; *key; key++) {
        const SqlValue *value = &row[columns_find(columns, *key, "", NULL)];
        g_autofree char *escaped =
            g_uri_escape_bytes((const guint8 *)value->data, value->size, "@:+ ");
        g_string_append_printf(name, "%s%s %s", name->len ? ", " : "", *key, escaped);
    }
    return g_string_free(name, FALSE);
}

/* A word such as "none" in a row must not pass for a local account. */
static bool send_to_row(Round *round, const char *const *columns, const SqlValue *row,
                        GError **error)
{
    g_autofree char *name = name_row(round, columns, row);
    g_autofree char *text = form_fill(round->form, FORM_TO, row);
    g_autoptr(Address) to = address_parse(text, NULL);
    if (to && address_has_domain(to))
        return send_one(round, name, to, row, NULL, error);
    task_report(round->task, "error=%s: \"%.300s\" is not an address", name,
                g_strdelimit(text, "\r\n", ' '));
    task_report(round->task, "count.bad_addresses=%" G_GINT64_FORMAT, ++round->unaddressed);
    return true;
}

/* In one block, to be freed. */
static SqlValue *copy_row(const SqlValue *row, size_t count)
{
    size_t size = count * sizeof *row;
    for (size_t i = 0; i < count; i++)
        size += row[i].size + 1;
    SqlValue *copy = g_malloc0(size);
    char *data = (char *)(copy + count);
    for (size_t i = 0; i < count; data += row[i++].size + 1)
        copy[i] = (SqlValue){row[i].type, memcpy(data, row[i].data, row[i].size), row[i].size};
    return copy;
}

static bool end_page(Round *round, Pages *pages, GError **error)
{
    g_clear_pointer(&round->position, json_decref);
    return pages_end(pages, &round->position, error);
}

/* The page is read first, so that no transaction stays open while mail is sent. */
static bool send_to_page(Round *round, Pages *pages, GError **error)
{
    if (!pages_begin(pages, round->position, error))
        return false;
    const char *const *columns = pages_columns(pages);
    g_clear_pointer(&round->form, form_free);
    round->form = form_new(&round->job->mailing, columns, &round->facts, error);
    if (!round->form)
        return false;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(g_free);
    for (const SqlValue *row; (row = pages_next_row(pages));)
        g_ptr_array_add(rows, copy_row(row, g_strv_length((char **)columns)));
    if (!end_page(round, pages, error))
        return false;
    for (guint i = 0; i < rows->len; i++) {
        if (!send_to_row(round, columns, rows->pdata[i], error))
            return false;
        round->rows++;
        if (round->post)
            task_report(round->task, "progress=%" G_GINT64_FORMAT, round->rows);
    }
    return true;
}

static bool send_to_rows(Round *round, GError **error)
{
    g_autoptr(Pages) pages = pages_open(round->task, error);
    do {
        if (!pages || !send_to_page(round, pages, error))
            return false;
    } while (round->position && !round->post);
    return true;
}

static bool add_page(Round *round, Pages *pages, GString *file, GError **error)
{
    if (!pages_begin(pages, round->position, error))
        return false;
    g_autoptr(Layout) layout =
        layout_new(&round->job->exporting, NULL, pages_columns(pages), error);
    if (!layout)
        return false;
    if (!round->position)
        layout_header(layout, file, round->facts.values);
    for (const SqlValue *row; (row = pages_next_row(pages));) {
        layout_row(layout, file, row, round->rows++ == 0);
        if (file->len > (size_t)MAX_ATTACHMENT_MIB << 20)
            return error_set(error, DULY_ERROR_INVALID,
                             "The rows take more than the %d MiB that can be attached; use an "
                             "export",
                             MAX_ATTACHMENT_MIB);
    }
    if (!end_page(round, pages, error))
        return false;
    if (!round->position)
        layout_footer(layout, file, round->facts.values);
    return true;
}

static bool write_file(Round *round, GString *file, GError **error)
{
    g_autoptr(Pages) pages = pages_open(round->task, error);
    do {
        if (!pages || !add_page(round, pages, file, error))
            return false;
    } while (round->position);
    template_facts_set_rows(&round->facts, round->rows);
    task_report(round->task, "count.rows=%" G_GINT64_FORMAT, round->rows);
    return true;
}

static bool send_to_list(Round *round, GError **error)
{
    const Mailing *mailing = &round->job->mailing;
    g_autoptr(GString) file = g_string_new(NULL);
    if (mailing->attach && !write_file(round, file, error))
        return false;
    round->form = form_new(mailing, (const char *[]){NULL}, &round->facts, error);
    g_autoptr(GPtrArray) list = round->form ? address_parse_list(mailing->to, error) : NULL;
    if (!list)
        return false;
    g_autofree char *file_name = form_fill(round->form, FORM_ATTACH, NULL);
    Attachment attachment = {file_name, MEDIA_TYPES[round->job->exporting.format], file->str,
                             file->len};
    for (guint i = 0; i < list->len; i++) {
        g_autofree char *name = g_strdup_printf("recipient %u", i + 1);
        if (!send_one(round, name, list->pdata[i], NULL, file_name ? &attachment : NULL, error))
            return false;
    }
    return true;
}

static void read_cursor(Round *round, const char *cursor)
{
    g_autoptr(json_t) saved = cursor ? json_loads(cursor, 0, NULL) : NULL;
    round->position = json_incref(json_object_get(saved, "position"));
    round->rows = json_member_integer(saved, "rows");
    round->sent = json_member_integer(saved, "sent");
}

static void conclude(const Round *round)
{
    json_int_t sent = round->sent + (round->post ? post_sent_count(round->post) : 0);
    task_report(round->task, "message=%s %" JSON_INTEGER_FORMAT " message%s",
                round->post ? "Sent" : "Would send", sent, text_plural(sent));
    if (!round->post)
        task_report(round->task, "count.messages=%" JSON_INTEGER_FORMAT, sent);
    if (!round->position)
        return;
    g_autoptr(json_t) saved = json_pack("{sO sI sI}", "position", round->position, "rows",
                                        (json_int_t)round->rows, "sent", sent);
    g_autofree char *cursor = json_to_text(saved);
    task_report(round->task, "cursor=%s", cursor);
}

static bool run_mail(Task *task, GError **error)
{
    const TaskFacts *facts = task_facts(task);
    const Mailing *mailing = &facts->job->mailing;
    g_auto(Round) round = {task, facts->job, template_facts_gather(facts->job, facts->run),
                           mailing->from ? address_parse(mailing->from, NULL) : NULL,
                           mailing->reply_to ? address_parse(mailing->reply_to, NULL) : NULL};
    read_cursor(&round, facts->run->cursor);
    if (!facts->run->dry_run && !(round.post = post_open(task, error)))
        return false;
    if (!(mailing->is_per_row ? send_to_rows : send_to_list)(&round, error))
        return false;
    conclude(&round);
    return true;
}

static void start(const KindHost *host, Call *call)
{
    tasks_start(host->tasks, call, run_mail, NULL, NULL);
}

const Kind MAIL_KIND = {"mail", start, kind_stop_task};
