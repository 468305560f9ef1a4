/* Copying the source into the run's folder. */
#include "kinds/import/steps.h"
#include "kinds/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_BYTES (64 * 1024)

typedef struct {
    const char *encoding; /* or NULL to copy bytes as they are */
    GIConv converter;
    size_t held; /* the start of a character that the last block cut */
    int64_t line;
    char input[BLOCK_BYTES], output[4 * BLOCK_BYTES];
} Copier;

static bool refuse_bytes(const Copier *copier, GError **error)
{
    return error_set(error, DULY_ERROR_INVALID,
                     "line %" G_GINT64_FORMAT " is not %s text, or the file is cut off there",
                     copier->line + 1, copier->encoding);
}

static bool convert_block(Copier *copier, size_t size, FILE *copy, GError **error)
{
    char *from = copier->input;
    int cause = E2BIG;
    while (cause == E2BIG) {
        char *to = copier->output;
        gsize room = sizeof copier->output;
        cause = g_iconv(copier->converter, &from, &size, &to, &room) == (gsize)-1 ? errno : 0;
        fwrite(copier->output, 1, to - copier->output, copy);
        for (const char *at = copier->output; at < to; at++)
            copier->line += *at == '\n';
    }
    memmove(copier->input, from, size);
    copier->held = size;
    return cause != EILSEQ || refuse_bytes(copier, error);
}

static bool copy_blocks(Task *task, Copier *copier, int file, FILE *copy, GError **error)
{
    ssize_t got = 0;
    while ((got = read(file, copier->input + copier->held, BLOCK_BYTES - copier->held)) > 0) {
        if (!copier->encoding)
            fwrite(copier->input, 1, got, copy);
        else if (!convert_block(copier, copier->held + got, copy, error))
            return false;
        if (!task_may_go_on(task, error))
            return false;
    }
    if (got < 0)
        return error_set_errno(error, "cannot read the file");
    return copier->held == 0 || refuse_bytes(copier, error);
}

static bool copy_steady_file(Task *task, Copier *copier, int file, FILE *copy, GError **error)
{
    struct stat before, after;
    if (fstat(file, &before) < 0 || !S_ISREG(before.st_mode))
        return error_set(error, DULY_ERROR_INVALID, "the source is not a regular file");
    if (before.st_size > IMPORT_MAX_SOURCE_BYTES)
        return error_set(error, DULY_ERROR_INVALID, "the file is larger than 64 GiB");
    if (!copy_blocks(task, copier, file, copy, error))
        return false;
    if (fstat(file, &after) < 0 || after.st_size != before.st_size ||
        memcmp(&after.st_mtim, &before.st_mtim, sizeof after.st_mtim) != 0)
        return error_set(error, DULY_ERROR_UNAVAILABLE,
                         "the file is still being written: it changed while it was copied");
    return work_sync(copy, &(int64_t){-1}, error);
}

static bool copy_source(Task *task, const char *path, const char *encoding, const char *folder,
                        GError **error)
{
    g_autoptr(FILE) copy = work_append(folder, WORK_SOURCE, 0, error);
    if (!copy)
        return false;
    g_autofree Copier *copier = g_new0(Copier, 1);
    copier->encoding = encoding;
    if (encoding && (gintptr)(copier->converter = g_iconv_open("UTF-8", encoding)) == -1)
        return error_set_errno(error, "cannot read %s", encoding);
    /* Opening a pipe must not wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_copied = file < 0 ? error_set_errno(error, "cannot read %s", path)
                              : copy_steady_file(task, copier, file, copy, error);
    if (file >= 0)
        close(file);
    if (encoding)
        g_iconv_close(copier->converter);
    return is_copied;
}

/* The file that came with the run overrules the job's source. Returns the path to read. */
static char *locate(Task *task, const ImportSpec *spec, const char *download, GError **error)
{
    g_autoptr(GError) failure = NULL;
    const char *url = task_facts(task)->job->remote.url;
    bool is_there = false;
    if (task_copy_upload(task, NULL, download, &failure))
        is_there = true;
    else if (!g_error_matches(failure, DULY_ERROR, DULY_ERROR_NOT_FOUND))
        g_propagate_error(error, g_steal_pointer(&failure));
    else if (spec->path)
        return task_path(task, spec->path, error);
    else if (spec->upload)
        is_there = task_copy_upload(task, spec->upload, download, error);
    else if (url)
        is_there = transfer_download(task, url, download, IMPORT_MAX_SOURCE_BYTES, error);
    else
        error_set(error, DULY_ERROR_INVALID,
                  "the job has no \"from\", so a run needs a file: duly run %s --file FILE",
                  task_facts(task)->job->name);
    return is_there ? g_strdup(download) : NULL;
}

bool import_fetch(Task *task, const char *folder, GError **error)
{
    ImportSpec spec = import_spec(task_facts(task)->job);
    g_autofree char *download = work_path(folder, WORK_DOWNLOAD);
    g_autofree char *path = locate(task, &spec, download, error);
    bool is_fetched = path && copy_source(task, path, spec.encoding, folder, error);
    unlink(download);
    return is_fetched;
}
