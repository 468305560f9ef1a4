#include "cli/downloads.h"

#include <stdio.h>

ExitStatus cli_download(Cli *cli, const char *operation, json_t *input)
{
    g_autoptr(json_t) asked = input;
    while (true) {
        g_autoptr(json_t) piece = cli_call(cli, operation, json_incref(asked));
        if (!piece)
            return cli->failure;
        const json_t *data = json_object_get(piece, "data");
        fwrite(json_string_value(data), 1, json_string_length(data), stdout);
        if (ferror(stdout))
            return EXIT_FAILED;
        if (!json_object_get(piece, "next"))
            return EXIT_DONE;
        json_object_update(asked, json_object_get(piece, "next"));
    }
}
