/* From a file's bytes to the reader of its format. */
#include "formats/job_set.h"

#include "base/text.h"
#include "formats/crontab.h"
#include "formats/job_file.h"
#include "formats/quartz_xml.h"
#include "formats/systemd_timer.h"

#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

typedef struct {
    FileFormat format;
    const char *extensions[4];
    bool (*recognise)(const char *text);
    void (*read)(JobSetBuilder *builder, const char *text);
} Format;

/* An extension decides. Otherwise the first row that recognises the text does, or the last row. */
static const Format FORMATS[] = {
    {FORMAT_QUARTZ_XML, {".xml"}, quartz_xml_recognise, quartz_xml_read},
    {FORMAT_SYSTEMD_TIMER, {".timer", ".service"}, systemd_timer_recognise, systemd_timer_read},
    {FORMAT_CRONTAB, {".crontab", ".cron"}, crontab_recognise, crontab_read},
    {FORMAT_JOB_FILE, {".yaml", ".yml", ".json"}, NULL, job_file_read},
};

static const Format *const LAST_FORMAT = &FORMATS[G_N_ELEMENTS(FORMATS) - 1];

static const Format *format_of(const char *path, const char *text)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    g_autofree char *extension = dot ? g_ascii_strdown(dot, -1) : NULL;
    for (const Format *format = FORMATS; format <= LAST_FORMAT; format++)
        if (text_index(extension, format->extensions) >= 0)
            return format;
    for (const Format *format = FORMATS; format < LAST_FORMAT; format++)
        if (format->recognise && format->recognise(text))
            return format;
    return LAST_FORMAT;
}

/* A NUL-terminated copy without the byte-order mark, or NULL for broken UTF-16. */
static char *decode(const char *bytes, size_t size, size_t *length)
{
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, length, NULL);
    size_t mark = size >= 3 && memcmp(bytes, UTF8_MARK, 3) == 0 ? 3 : 0;
    *length = size - mark;
    return g_string_free(g_string_new_len(size ? bytes + mark : "", (gssize)*length), FALSE);
}

/* CRLF becomes LF, and so does a lone CR in a file that has no LF at all. */
static void unify_line_ends(char *text)
{
    char *out = strchr(text, '\r');
    if (!out)
        return;
    if (!strchr(text, '\n'))
        g_strdelimit(out, "\r", '\n');
    for (const char *in = out; *in; in++) {
        while (*in == '\n' && out > text && out[-1] == '\r')
            out--;
        *out++ = *in;
    }
    *out = '\0';
}

static JobSet *refuse(const JobSource *source, int line, const char *message)
{
    JobSetBuilder *builder = job_set_builder_new(source, "");
    job_set_builder_problem(builder, PROBLEM_ERROR, line, 0, "%s", message);
    return job_set_builder_finish(builder, format_of(source->path, "")->format);
}

static int count_lines(const char *text)
{
    int count = 1;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

JobSet *job_set_read(const JobSource *source, const char *text, size_t size)
{
    if (size > JOB_SET_MAX_BYTES) {
        g_autofree char *message = g_strdup_printf("the file is larger than the limit of %d MiB",
                                                   JOB_SET_MAX_BYTES / (1024 * 1024));
        return refuse(source, 0, message);
    }
    size_t length = 0;
    g_autofree char *clean = decode(text, size, &length);
    if (!clean)
        return refuse(source, 0, "the file starts as UTF-16 but is damaged; save it as UTF-8");
    if (strlen(clean) != length)
        return refuse(source, count_lines(clean),
                      "the file contains a NUL byte; save it as plain text in UTF-8");
    unify_line_ends(clean);

    const Format *format = format_of(source->path, clean);
    JobSetBuilder *builder = job_set_builder_new(source, clean);
    format->read(builder, clean);
    return job_set_builder_finish(builder, format->format);
}
