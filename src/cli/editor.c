#include "cli/editor.h"

#include "formats/yaml_writer.h"
#include "service/files.h"
#include "service/saving.h"

#include <stdio.h>
#include <unistd.h>

static bool write_draft(Draft *draft, const char *name, const json_t *definition, GError **error)
{
    g_autoptr(json_t) file = json_pack("{s{sO}}", "jobs", name, definition);
    g_autofree char *yaml = yaml_from_json(file);
    g_autofree char *folder = g_dir_make_tmp("duly-XXXXXX", error);
    if (!folder)
        return false;
    draft->path = g_strdup_printf("%s/%s.yaml", folder, name);
    return g_file_set_contents_full(draft->path, yaml, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* The variable may hold arguments too, so the shell reads it; the path is only ever an argument. */
static bool run_editor(const char *path, GError **error)
{
    const char *argv[] = {"/bin/sh", "-c", "eval \"${VISUAL:-${EDITOR:-vi}}\" '\"$0\"'", path,
                          NULL};
    int status;
    if (g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_CHILD_INHERITS_STDIN, NULL, NULL, NULL,
                     NULL, &status, error) &&
        g_spawn_check_wait_status(status, error))
        return true;
    g_prefix_error(error, "the editor failed: ");
    return false;
}

/* Paths must not come to depend on where the draft happened to lie. */
static void restore_typed_dir(const Draft *draft, json_t *definition)
{
    g_autofree char *folder = g_path_get_dirname(draft->path);
    const char *dir = json_member_text(definition, "dir");
    const char *typed = dir && g_str_has_prefix(dir, folder) ? dir + strlen(folder) : NULL;
    if (typed && *typed)
        json_object_set_new(definition, "dir", json_text(typed + 1));
    else if (typed)
        json_object_del(definition, "dir");
}

static json_t *read_draft(const Draft *draft, const char *name, const json_t *known)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    JobContext context = {zones, json_member_text(known, "timezone"), known};
    g_autoptr(JobSet) set = files_read(draft->path, false, &context, NULL, NULL);
    const JobEntry *entry = set->jobs->len == 1 ? set->jobs->pdata[0] : NULL;
    if (problems_count(set->problems, PROBLEM_ERROR) == 0 &&
        (!entry || !g_str_equal(entry->name, name) || json_object_size(set->declared)))
        problems_add(set->problems, PROBLEM_ERROR,
                     "the file must hold the job \"%s\" and nothing else; `duly copy` gives a job "
                     "another name",
                     name);
    if (!entry || problems_count(set->problems, PROBLEM_ERROR) > 0) {
        g_autoptr(json_t) problems = saving_view_problems(set->problems);
        cli_print_problems(problems);
        return NULL;
    }
    json_t *definition = json_loads(entry->definition, 0, NULL);
    restore_typed_dir(draft, definition);
    return definition;
}

static bool wants_another_try(void)
{
    char answer[16];
    if (!isatty(STDIN_FILENO))
        return false;
    fputs("Edit again? [Y/n] ", stderr);
    return fgets(answer, sizeof answer, stdin) && g_ascii_tolower(*answer) != 'n';
}

json_t *editor_edit(Cli *cli, Draft *draft, const char *name, const json_t *definition)
{
    g_autoptr(json_t) known = cli_call(cli, "config.context", NULL);
    if (!known)
        return NULL;
    g_autoptr(GError) error = NULL;
    for (bool is_open = write_draft(draft, name, definition, &error);
         is_open && run_editor(draft->path, &error);) {
        json_t *edited = read_draft(draft, name, known);
        if (edited)
            return edited;
        is_open = wants_another_try();
    }
    if (error)
        cli_fail(cli, error);
    else
        cli_usage_error(cli, "the job was not changed");
    return NULL;
}

void editor_discard(Draft *draft)
{
    if (!draft->path)
        return;
    g_autofree char *folder = g_path_get_dirname(draft->path);
    unlink(draft->path);
    rmdir(folder);
    g_clear_pointer(&draft->path, g_free);
}

void draft_clear(Draft *draft)
{
    if (draft->path)
        fprintf(stderr, "duly: your edit is kept in %s\n", draft->path);
    g_free(draft->path);
}
