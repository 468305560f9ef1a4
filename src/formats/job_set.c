/* From a file's bytes to the reader of its format. */
#include "formats/job_set.h"

#include "base/text.h"
#include "formats/crontab.h"
#include "formats/file_text.h"
#include "formats/job_count.h"
#include "formats/job_file.h"
#include "formats/quartz_xml.h"
#include "formats/systemd_timer.h"

#include <string.h>

typedef struct {
    FileFormat format;
    const char *extensions[4];
    bool (*recognise)(const char *text);
    void (*read)(JobSetBuilder *builder, const char *text);
    size_t (*count_jobs)(const char *text); /* NULL where other limits allow fewer */
} Format;

/* An extension decides. Otherwise the first row that recognises the text does, or the last row. */
static const Format FORMATS[] = {
    {FORMAT_QUARTZ_XML, {".xml"}, quartz_xml_recognise, quartz_xml_read},
    {FORMAT_SYSTEMD_TIMER, {".timer", ".service"}, systemd_timer_recognise, systemd_timer_read},
    {FORMAT_CRONTAB, {".crontab", ".cron"}, crontab_recognise, crontab_read, job_count_in_crontab},
    {FORMAT_JOB_FILE, {".yaml", ".yml", ".json"}, NULL, job_file_read, job_count_in_job_file},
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

static JobSet *refuse(const JobSource *source, int line, const char *message)
{
    JobSetBuilder *builder = job_set_builder_new(source, "");
    job_set_builder_problem(builder, PROBLEM_ERROR, line, 0, "%s", message);
    return job_set_builder_finish(builder, format_of(source->path, "")->format);
}

JobSet *job_set_too_large(const JobSource *source)
{
    g_autofree char *message = g_strdup_printf("the file is larger than the limit of %d MiB",
                                               JOB_SET_MAX_BYTES / (1024 * 1024));
    return refuse(source, 0, message);
}

JobSet *job_set_read(const JobSource *source, const char *text, size_t size)
{
    if (size > JOB_SET_MAX_BYTES)
        return job_set_too_large(source);
    g_autoptr(GError) error = NULL;
    int line = 0;
    g_autofree char *clean = file_text_decode(text, size, &line, &error);
    if (!clean)
        return refuse(source, line, error->message);

    const Format *format = format_of(source->path, clean);
    JobSetBuilder *builder = job_set_builder_new(source, clean);
    if (format->count_jobs && format->count_jobs(clean) > JOB_SET_MAX_JOBS)
        job_set_builder_problem(builder, PROBLEM_ERROR, 0, 0, JOB_SET_TOO_MANY_JOBS);
    else
        format->read(builder, clean);
    return job_set_builder_finish(builder, format->format);
}
