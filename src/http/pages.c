#include "http/pages.h"

#include "base/text.h"
#include "http/assets.h"
#include "http/reply.h"

#define PAGE_POLICY                                                                                \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; base-uri 'none'; form-action 'none'; "                                    \
    "require-trusted-types-for 'script'; frame-ancestors "

/* The first segments of the paths in web/src/app/routes.tsx. */
static const char *const SCREENS[] = {"",         "login", "jobs",  "new",      "import",  "runs",
                                      "timeline", "queue", "nodes", "settings", "account", NULL};

static bool is_screen(const char *path)
{
    g_autofree char *first = *path == '/' ? g_strndup(path + 1, strcspn(path + 1, "/")) : NULL;
    return first && text_index(first, SCREENS) >= 0;
}

/* The shape of public_url leaves nothing in the prefix that HTML would read. */
static void answer_page(Exchange *exchange)
{
    reply_text(exchange, STATUS_OK, "text/html; charset=utf-8", CONSOLE_PAGE);
    g_string_replace(exchange->body, "@PREFIX@", exchange->prefix, 0);
    g_autofree char *policy =
        g_strconcat(PAGE_POLICY, exchange->frame_origin ? exchange->frame_origin : "'none'", NULL);
    exchange_set_header(exchange, "Content-Security-Policy", policy);
}

static bool takes_gzip(const Exchange *exchange)
{
    const char *codings = exchange_header(exchange, "Accept-Encoding");
    return codings && g_regex_match_simple("(^|[ ,])gzip *(,|$|; *q=0?\\.?0*[1-9])", codings,
                                           G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void answer_asset(Exchange *exchange, const Asset *asset)
{
    const char *known_tags = exchange_header(exchange, "If-None-Match");
    bool is_known = known_tags && strstr(known_tags, asset->tag);
    reply_text(exchange, is_known ? STATUS_NOT_MODIFIED : STATUS_OK, asset->media_type, "");
    exchange_set_header(exchange, "Cache-Control", "max-age=31536000, immutable");
    exchange_set_header(exchange, "ETag", asset->tag);
    exchange_set_header(exchange, "Vary", "Accept-Encoding");
    if (is_known)
        return;
    const AssetContent *content = takes_gzip(exchange) ? &asset->gzipped : &asset->plain;
    if (content == &asset->gzipped)
        exchange_set_header(exchange, "Content-Encoding", "gzip");
    g_string_append_len(exchange->body, content->bytes, (gssize)content->size);
}

bool pages_answer(Exchange *exchange, const char *path)
{
    if (!exchange_only_reads(exchange))
        return false;
    if (is_screen(path) || (*path && g_str_equal(path, exchange->prefix))) {
        answer_page(exchange);
        return true;
    }
    for (const Asset *asset = ASSETS; asset->path; asset++) {
        if (g_str_equal(path, asset->path)) {
            answer_asset(exchange, asset);
            return true;
        }
    }
    return false;
}
