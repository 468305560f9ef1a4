#include "base/mask.h"

#include <string.h>

/* A shorter line of a value, such as a brace, gives nothing away and would hide too much. */
#define SHORTEST_LINE_BYTES 8
#define MAX_LINES 256

struct Mask {
    GPtrArray *spellings; /* text */
    size_t longest;
};

Mask *mask_new(void)
{
    Mask mask = {g_ptr_array_new_with_free_func(g_free)};
    return g_memdup2(&mask, sizeof mask);
}

void mask_free(Mask *mask)
{
    g_ptr_array_unref(mask->spellings);
    g_free(mask);
}

static void add_spelling(Mask *mask, const char *text)
{
    if (!*text || g_ptr_array_find_with_equal_func(mask->spellings, text, g_str_equal, NULL))
        return;
    g_ptr_array_add(mask->spellings, g_strdup(text));
    mask->longest = MAX(mask->longest, strlen(text));
}

/* Encoders differ over slashes, spaces and the case of hexadecimal digits. */
static void add_url_spellings(Mask *mask, const char *value, const char *unescaped)
{
    g_autoptr(GString) encoded = g_string_new(NULL);
    g_string_append_uri_escaped(encoded, value, unescaped, FALSE);
    g_autoptr(GString) form = g_string_new(encoded->str);
    g_string_replace(form, "%20", "+", 0);
    GString *const spellings[] = {encoded, form};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        add_spelling(mask, spellings[i]->str);
        for (char *escape = spellings[i]->str; (escape = strchr(escape, '%')); escape += 3) {
            escape[1] = g_ascii_tolower(escape[1]);
            escape[2] = g_ascii_tolower(escape[2]);
        }
        add_spelling(mask, spellings[i]->str);
    }
}

static void add_json_spellings(Mask *mask, const char *value)
{
    g_autoptr(json_t) string = json_text(value);
    const size_t styles[] = {0, JSON_ENSURE_ASCII, JSON_ENSURE_ASCII | JSON_ESCAPE_SLASH};
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY | styles[i]);
        quoted[strlen(quoted) - 1] = '\0';
        add_spelling(mask, quoted + 1);
        for (char *escape = quoted; (escape = strchr(escape, '\\')); escape += 2)
            for (size_t digit = 2; escape[1] == 'u' && digit < 6; digit++)
                escape[digit] = g_ascii_tolower(escape[digit]);
        add_spelling(mask, quoted + 1);
    }
}

void mask_add(Mask *mask, const char *value)
{
    add_spelling(mask, value);
    add_url_spellings(mask, value, NULL);
    add_url_spellings(mask, value, "/");
    add_url_spellings(mask, value, "!*'()");
    add_json_spellings(mask, value);
    g_auto(GStrv) lines = g_strsplit(value, "\n", MAX_LINES);
    for (char **line = lines; *line; line++)
        if (strlen(g_strstrip(*line)) >= SHORTEST_LINE_BYTES)
            add_spelling(mask, *line);
}

/* The first place from which the text is the start of a spelling, but not all of it; or `end`. */
static const char *find_unfinished(const Mask *mask, const char *from, const char *end)
{
    const char *first = end;
    for (guint i = 0; i < mask->spellings->len; i++) {
        const char *spelling = mask->spellings->pdata[i];
        const char *at = end - MIN((size_t)(end - from), strlen(spelling) - 1);
        while (at < first && (*at != *spelling || memcmp(at, spelling, end - at) != 0))
            at++;
        first = MIN(first, at);
    }
    return first;
}

typedef struct {
    const char *start, *end;
} Match;

/* The first match and, of those, the longest. `next` remembers each spelling's, so that the text
 * is searched only once for it. */
static Match find_match(const Mask *mask, Match *next, const char *from, const char *end)
{
    Match best = {end, end};
    for (guint i = 0; i < mask->spellings->len; i++) {
        if (!next[i].start || next[i].start < from) {
            const char *spelling = mask->spellings->pdata[i];
            size_t length = strlen(spelling);
            const char *found = memmem(from, end - from, spelling, length);
            next[i] = found ? (Match){found, found + length} : (Match){end, end};
        }
        if (next[i].start < best.start || (next[i].start == best.start && next[i].end > best.end))
            best = next[i];
    }
    return best;
}

/* Returns how much of the text it has used. */
static size_t append_masked(const Mask *mask, const GString *text, bool is_last, GString *out)
{
    g_autofree Match *next = g_new0(Match, mask->spellings->len);
    const char *from = text->str, *end = from + text->len;
    const char *limit = is_last ? end : find_unfinished(mask, from, end);
    for (Match match; (match = find_match(mask, next, from, end)).start < limit;) {
        g_string_append_len(out, from, match.start - from);
        g_string_append(out, MASK_SHOWN);
        from = match.end;
        if (limit < from)
            limit = find_unfinished(mask, from, end);
    }
    g_string_append_len(out, from, limit - from);
    return limit - text->str;
}

void mask_stream_feed(MaskStream *stream, const Mask *mask, const char *data, size_t size,
                      bool is_last, GString *out)
{
    if (!stream->held)
        stream->held = g_string_new(NULL);
    g_string_append_len(stream->held, data, (gssize)size);
    size_t start = out->len;
    g_string_erase(stream->held, 0, (gssize)append_masked(mask, stream->held, is_last, out));
    size_t dropped = MIN(stream->unsafe_bytes, out->len - start);
    g_string_erase(out, (gssize)start, (gssize)dropped);
    stream->unsafe_bytes -= dropped;
}

void mask_stream_skip(MaskStream *stream, const Mask *mask)
{
    mask_stream_clear(stream);
    stream->unsafe_bytes = mask->longest;
}

void mask_stream_clear(MaskStream *stream)
{
    if (stream->held)
        g_string_free(stream->held, TRUE);
    *stream = (MaskStream){0};
}

char *mask_text(const Mask *mask, const char *text)
{
    if (!mask)
        return g_strdup(text);
    g_autoptr(GString) plain = g_string_new(text);
    GString *out = g_string_new(NULL);
    append_masked(mask, plain, true, out);
    return g_string_free(out, FALSE);
}

/* People leave "@" and "/" in passwords unescaped, so the last "@" counts, unless a port and a path
 * come before it. */
static Match find_password_before_host(const char *start, const char *end)
{
    const char *colon = start + strcspn(start, ":/"), *at = memrchr(start, '@', end - start);
    if (!at || colon > at || *colon != ':')
        return (Match){end, end};
    size_t digits = strspn(colon + 1, G_CSET_DIGITS);
    return digits && colon[1 + digits] == '/' ? (Match){end, end} : (Match){colon + 1, at};
}

static Match find_password_parameter(const char *start, const char *end)
{
    const char *name = memmem(start, end - start, "password=", strlen("password="));
    if (!name)
        return (Match){end, end};
    const char *value = name + strlen("password="), *next = memchr(value, '&', end - value);
    return (Match){value, next ? next : end};
}

static Match (*const PASSWORD_FINDERS[])(const char *start, const char *end) = {
    find_password_before_host, find_password_parameter};

char *mask_url_passwords(char *text)
{
    for (char *url = text; url && (url = strstr(url, "://"));) {
        url += strlen("://");
        char *end = url + strcspn(url, " \t\r\n\"");
        for (size_t i = 0; i < G_N_ELEMENTS(PASSWORD_FINDERS); i++) {
            Match password = PASSWORD_FINDERS[i](url, end);
            memset(url + (password.start - url), '*', password.end - password.start);
        }
        url = end;
    }
    return text;
}

void mask_url_passwords_in_place(json_t *value)
{
    g_autofree char *text = mask_url_passwords(g_strdup(json_string_value(value)));
    if (text)
        json_string_set_nocheck(value, text);
    const char *name = NULL;
    json_t *member = NULL;
    json_object_foreach(value, name, member)
        mask_url_passwords_in_place(member);
    for (size_t i = 0; i < json_array_size(value); i++)
        mask_url_passwords_in_place(json_array_get(value, i));
}

json_t *mask_url_passwords_in_json(const json_t *value)
{
    json_t *copy = value ? json_deep_copy(value) : json_null();
    mask_url_passwords_in_place(copy);
    return copy;
}

char *mask_find_url_password(const char *url)
{
    const char *scheme_end = strstr(url, "://");
    for (size_t i = 0; scheme_end && i < G_N_ELEMENTS(PASSWORD_FINDERS); i++) {
        Match password = PASSWORD_FINDERS[i](scheme_end + strlen("://"), url + strlen(url));
        if (password.start == password.end)
            continue;
        char *decoded = g_uri_unescape_segment(password.start, password.end, NULL);
        return decoded ? decoded : g_strndup(password.start, password.end - password.start);
    }
    return NULL;
}
