#include "kinds/import/work.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define QUOTED_CHARACTERS 60

char *work_path(const char *folder, const char *name)
{
    return g_build_filename(folder, name, NULL);
}

bool work_has(const char *folder, const char *name)
{
    g_autofree char *path = work_path(folder, name);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void work_remove(const char *folder, const char *name)
{
    g_autofree char *path = work_path(folder, name);
    unlink(path);
}

bool work_put(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = work_path(folder, name);
    return g_file_set_contents_full(
        path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

static FILE *open_file(const char *folder, const char *name, const char *mode, GError **error)
{
    g_autofree char *path = work_path(folder, name);
    FILE *file = fopen(path, mode);
    if (!file)
        error_set_errno(error, "cannot open %s", path);
    return file;
}

FILE *work_read(const char *folder, const char *name, GError **error)
{
    return open_file(folder, name, "re", error);
}

FILE *work_append(const char *folder, const char *name, int64_t size, GError **error)
{
    g_autoptr(FILE) file = open_file(folder, name, "ae", error);
    if (!file)
        return NULL;
    struct stat status;
    if (fstat(fileno(file), &status) == 0 && status.st_size < size)
        error_set(error, DULY_ERROR_INVALID, "the run's file \"%s\" has lost its end", name);
    else if (ftruncate(fileno(file), size) < 0 || fseeko(file, 0, SEEK_END) < 0)
        error_set_errno(error, "cannot write the run's file \"%s\"", name);
    else
        return g_steal_pointer(&file);
    return NULL;
}

bool work_sync(FILE *file, int64_t *size, GError **error)
{
    int64_t before = *size;
    if (fflush(file) != 0 || ferror(file) || (*size = ftello(file)) < 0 ||
        (*size != before && fdatasync(fileno(file)) < 0))
        return error_set_errno(error, "cannot write in the run's folder");
    return true;
}

void work_reject(FILE *rejected, Progress *progress, int64_t line, const char *format, ...)
{
    progress->rejected++;
    fprintf(rejected, "line %" G_GINT64_FORMAT ": ", line);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(rejected, format, arguments);
    va_end(arguments);
    fputc('\n', rejected);
}

char *work_quote(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *quoted = g_string_new("\"");
    const char *at = valid;
    for (int i = 0; *at && i < QUOTED_CHARACTERS; i++, at = g_utf8_next_char(at))
        g_string_append_unichar(quoted, g_ascii_iscntrl(*at) ? ' ' : g_utf8_get_char(at));
    return g_string_free(g_string_append(quoted, *at ? "...\"" : "\""), false);
}
