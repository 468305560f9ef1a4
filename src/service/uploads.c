/* Uploads. A file arrives in several calls of uploads.write, and counts for nothing until
 * uploads.keep gives it a name or jobs.run gives it to a run. */
#include "store/uploads.h"
#include "service/operation.h"

static Upload request_draft(const Request *request, GError **error)
{
    int64_t id = json_member_integer(request->input, "upload");
    Upload draft = store_uploads_find_draft(request->turn->db, id);
    if (!draft.id)
        error_set(error, DULY_ERROR_NOT_FOUND, "no upload %" G_GINT64_FORMAT " is under way", id);
    return draft;
}

static Upload begin_draft(const Request *request)
{
    Turn *turn = request->turn;
    Upload draft = {turn_take_ticket(turn)};
    store_uploads_sweep(turn->db, turn->now);
    store_uploads_begin(turn->db, draft.id, request->identity->name, turn->now);
    return draft;
}

/* In: {"data": BASE64, "upload": from the last call, or absent in the first}. Out: {"upload"} */
json_t *uploads_write(const Request *request, GError **error)
{
    Upload draft = json_member_integer(request->input, "upload") ? request_draft(request, error)
                                                                 : begin_draft(request);
    if (!draft.id)
        return NULL;
    const char *text = json_member_text(request->input, "data");
    gsize size = 0;
    g_autofree guchar *data = g_base64_decode(text ? text : "", &size);
    if (draft.size + (int64_t)size > UPLOAD_MAX_BYTES) {
        error_set(error, DULY_ERROR_INVALID, MESSAGE_UPLOAD_TOO_LARGE);
        return NULL;
    }
    store_uploads_append(request->turn->db, &draft, data, size);
    request->turn->notify = false;
    return json_pack("{sI}", "upload", (json_int_t)draft.id);
}

/* In: {"upload"} */
json_t *uploads_discard(const Request *request, GError **error)
{
    Upload draft = request_draft(request, error);
    if (!draft.id)
        return NULL;
    store_uploads_remove(request->turn->db, draft.id);
    return json_object();
}

static json_t *view_upload(const char *name, const Upload *upload)
{
    return json_pack("{ss sI}", "name", name, "size", (json_int_t)upload->size);
}

/* In: {"upload", "name"}. It replaces one of the same name. */
json_t *uploads_keep(const Request *request, GError **error)
{
    Db *db = request->turn->db;
    const char *name = request_name(request, error);
    Upload draft = name ? request_draft(request, error) : (Upload){0};
    if (!draft.id)
        return NULL;
    store_uploads_remove(db, store_uploads_find(db, name).id);
    store_uploads_name(db, draft.id, name);
    return view_upload(name, &draft);
}

json_t *uploads_list(const Request *request, GError **error G_GNUC_UNUSED)
{
    return store_uploads_list(request->turn->db);
}

json_t *uploads_remove(const Request *request, GError **error)
{
    const char *name = request_name(request, error);
    if (!name)
        return NULL;
    Upload upload = store_uploads_find(request->turn->db, name);
    if (!upload.id) {
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no upload \"%s\"", name);
        return NULL;
    }
    store_uploads_remove(request->turn->db, upload.id);
    return view_upload(name, &upload);
}

bool uploads_give_to_runs(const Request *request, const JobRecord *record, const GPtrArray *runs,
                          GError **error)
{
    if (!json_member_integer(request->input, "upload"))
        return true;
    g_autoptr(Job) job = turn_parse_job(request->turn, record, error);
    Upload draft = job ? request_draft(request, error) : (Upload){0};
    if (!draft.id)
        return false;
    if (!g_str_equal(job->kind, "import"))
        return error_set(error, DULY_ERROR_INVALID,
                         "job \"%s\" is not an import, so it has no use for a file", job->name);
    for (guint i = 0; i < runs->len; i++)
        store_uploads_give_to_run(request->turn->db, draft.id, ((Run *)runs->pdata[i])->id);
    return true;
}
