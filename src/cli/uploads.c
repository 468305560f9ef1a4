/* duly upload, and the sending of `duly run --file`. */
#include "cli/uploads.h"

#include "cli/verbs.h"
#include "store/uploads.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

/* What one transaction writes. */
#define SENT_AT_ONCE_BYTES ((size_t)1024 * 1024)

/* `*id` is set as soon as something is in the store. */
static bool send_pieces(Cli *cli, FILE *file, const char *path, json_int_t *id)
{
    g_autofree guchar *bytes = g_malloc(SENT_AT_ONCE_BYTES);
    do {
        size_t size = fread(bytes, 1, SENT_AT_ONCE_BYTES, file);
        if (ferror(file)) {
            cli_usage_error(cli, "cannot read %s: %s", path, g_strerror(errno));
            return false;
        }
        g_autofree char *text = g_base64_encode(bytes, size);
        g_autoptr(json_t) written =
            cli_call(cli, "uploads.write", json_pack("{sI ss}", "upload", *id, "data", text));
        if (!written)
            return false;
        *id = json_member_integer(written, "upload");
    } while (!feof(file));
    return true;
}

static bool send_file(Cli *cli, const char *path, json_int_t *id)
{
    FILE *file = g_str_equal(path, "-") ? stdin : fopen(path, "re");
    struct stat status;
    bool sent = false;
    if (!file || fstat(fileno(file), &status) != 0)
        cli_usage_error(cli, "cannot read %s: %s", path, g_strerror(errno));
    else if (status.st_size > UPLOAD_MAX_BYTES)
        cli_usage_error(cli, MESSAGE_UPLOAD_TOO_LARGE);
    else
        sent = send_pieces(cli, file, path, id);
    if (file && file != stdin)
        fclose(file);
    return sent;
}

json_t *cli_call_with_upload(Cli *cli, const char *operation, json_t *input, const char *path)
{
    g_autoptr(json_t) owned = input;
    json_int_t id = 0;
    bool sent = send_file(cli, path, &id);
    json_object_set_new(input, "upload", json_integer(id));
    json_t *result = sent ? cli_call(cli, operation, json_incref(owned)) : NULL;
    g_autoptr(json_t) draft = json_pack("{sI}", "upload", id);
    if (!result && id)
        json_decref(service_call(cli->service, "uploads.discard", draft, NULL));
    return result;
}

static void add_row(Cli *cli, Table *table, const json_t *upload)
{
    g_autofree char *size = g_format_size(json_member_integer(upload, "size"));
    table_add(table, PLAIN, json_member_text(upload, "name"));
    table_add(table, PLAIN, size);
    table_add(table, PLAIN, present_time(cli, upload, "added_at").text);
    table_add(table, PLAIN, json_member_text(upload, "added_by"));
}

static ExitStatus list(Cli *cli)
{
    Listing listing = {{"NAME", "SIZE", "ADDED", "BY"},
                       add_row,
                       "No uploads are kept. Add one with `duly upload add NAME FILE`."};
    return cli_print_list(cli, "uploads.list", NULL, &listing);
}

ExitStatus upload_command(Cli *cli)
{
    if (cli->argument_count == 0 || cli_has_verb(cli, "list", 0))
        return list(cli);
    bool adds = cli_has_verb(cli, "add", 2);
    if (!adds && !cli_has_verb(cli, "remove", 1))
        return cli_usage_error(cli, "usage: duly upload %s", cli->command->arguments);
    json_t *input = json_pack("{so}", "name", json_text(cli->arguments[1]));
    g_autoptr(json_t) upload =
        adds ? cli_call_with_upload(cli, "uploads.keep", input, cli->arguments[2])
             : cli_call(cli, "uploads.remove", input);
    if (!upload)
        return cli->failure;
    if (cli->json)
        return cli_print_json(upload);
    g_autofree char *size = g_format_size(json_member_integer(upload, "size"));
    printf("%s the upload %s (%s)\n", adds ? "Kept" : "Removed", cli->arguments[1], size);
    return EXIT_DONE;
}
