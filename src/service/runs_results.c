/* What a run has left behind: its output as a file, its files, and the rows that it would delete.
 */
#include "kinds/import/deletions.h"
#include "service/downloads.h"
#include "service/operation.h"
#include "service/run_files.h"
#include "store/logs.h"

#include <unistd.h>

json_t *runs_output(const Request *request, GError **error)
{
    g_autoptr(Run) run = request_run(request, error);
    if (!run)
        return NULL;
    g_autoptr(GPtrArray) pieces = store_logs_read(request->turn->db, run->id, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t end = 0;
    for (guint i = 0; i < pieces->len; i++) {
        const LogPiece *piece = pieces->pdata[i];
        if (piece->start > end)
            g_string_append_printf(text, LOG_GAP_FORMAT,
                                   !text->len || text->str[text->len - 1] == '\n' ? "" : "\n",
                                   piece->start - end);
        g_string_append_len(text, (const char *)piece->bytes->data, piece->bytes->len);
        end = piece->start + piece->bytes->len;
    }
    g_autofree char *name = g_strdup_printf("%s-%" G_GINT64_FORMAT ".log", run->job, run->id);
    return download_piece_new(name, text, NULL);
}

static bool open_folder(const Request *request, RunFolder *folder, GError **error)
{
    g_autoptr(Run) run = request_run(request, error);
    return run && run_files_open_folder(request->service->home, run, folder, error);
}

json_t *runs_files(const Request *request, GError **error)
{
    g_auto(RunFolder) folder = {.fd = -1};
    return open_folder(request, &folder, error) ? run_files_list(&folder) : NULL;
}

static int open_file(const Request *request, const char *path, struct stat *status, GError **error)
{
    g_auto(RunFolder) folder = {.fd = -1};
    return open_folder(request, &folder, error) ? run_files_open(&folder, path, status, error) : -1;
}

/* Takes `fd`. NULL unless the file has that many bytes there. */
static GString *read_exactly(int fd, int64_t from, int64_t size)
{
    g_autoptr(GString) data = g_string_set_size(g_string_new(NULL), size);
    bool is_whole = pread(fd, data->str, size, from) == size;
    close(fd);
    return is_whole ? g_steal_pointer(&data) : NULL;
}

/* A file that grows is given as long as it was at first. One that shrinks or is replaced fails. */
json_t *runs_file(const Request *request, GError **error)
{
    const char *path = json_member_text(request->input, "path");
    struct stat status;
    int fd = open_file(request, path, &status, error);
    if (fd < 0)
        return NULL;
    g_autofree char *mark = g_strdup_printf("%ju", (uintmax_t)status.st_ino);
    const char *first_mark = json_member_text(request->input, "mark");
    int64_t from = json_member_integer(request->input, "from");
    int64_t end = first_mark ? json_member_integer(request->input, "to") : status.st_size;
    int64_t size = CLAMP(end - from, 0, DOWNLOAD_PIECE_BYTES);
    g_autoptr(GString) data = read_exactly(fd, from, size);
    if (!data || (first_mark && !g_str_equal(mark, first_mark))) {
        error_set(error, DULY_ERROR_CONFLICT, "\"%s\" changed while it was read", path);
        return NULL;
    }
    g_autofree char *name = g_path_get_basename(path);
    json_t *next = from + size < end ? json_pack("{sI sI ss}", "from", (json_int_t)from + size,
                                                 "to", (json_int_t)end, "mark", mark)
                                     : NULL;
    json_t *piece = download_piece_new(name, data, next);
    json_object_set_new(piece, "size", json_integer(MAX(end - from, 0)));
    return piece;
}

/* Any other kind of job could have made a file of that name, which only an admin may read. */
static bool check_is_import(const Request *request, GError **error)
{
    g_autoptr(Run) run = request_run(request, error);
    g_autoptr(Job) job = run ? turn_parse_job_of_run(request->turn, run, NULL) : NULL;
    return run && ((job && g_str_equal(job->kind, "import")) ||
                   error_set(error, DULY_ERROR_NOT_FOUND, "only an import lists its deletions"));
}

json_t *runs_deletions(const Request *request, GError **error)
{
    struct stat status;
    int fd =
        check_is_import(request, error) ? open_file(request, DELETIONS_FILE, &status, error) : -1;
    if (fd < 0)
        return NULL;
    g_autoptr(GString) text = read_exactly(fd, 0, MIN(status.st_size, DELETIONS_MAX_BYTES));
    g_autoptr(json_t) list = text ? json_loadb(text->str, text->len, 0, NULL) : NULL;
    if (json_is_array(json_object_get(list, "rows")))
        return g_steal_pointer(&list);
    error_set(error, DULY_ERROR_CONFLICT, "the run's file " DELETIONS_FILE " is damaged");
    return NULL;
}
