#include "base/text.h"

#include <string.h>

#define LONGEST_COMPARED 64

/* Insertions, deletions, replacements and swaps of neighbours, ignoring letter case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

const char *text_nearest(const char *word, const char *const *choices)
{
    size_t length = strnlen(word, LONGEST_COMPARED);
    size_t best_distance = length / 3 + 2;
    const char *best = NULL;
    for (; *choices; choices++) {
        size_t distance =
            edit_distance(word, length, *choices, strnlen(*choices, LONGEST_COMPARED));
        if (distance < best_distance && distance < length) {
            best_distance = distance;
            best = *choices;
        }
    }
    return best;
}

int text_index(const char *word, const char *const *choices)
{
    for (int i = 0; word && choices[i]; i++)
        if (strcmp(word, choices[i]) == 0)
            return i;
    return -1;
}

char *text_join_words(const char *const *words, const char *last_word)
{
    GString *joined = g_string_new(NULL);
    for (size_t i = 0; words[i]; i++) {
        if (i > 0 && words[i + 1])
            g_string_append(joined, ", ");
        else if (i > 0)
            g_string_append_printf(joined, " %s ", last_word);
        g_string_append(joined, words[i]);
    }
    return g_string_free(joined, FALSE);
}

const char *text_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

uint64_t text_stable_hash(const void *data, size_t size)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, data, (gssize)size);
    uint64_t digest[2];
    gsize digest_size = sizeof digest;
    g_checksum_get_digest(checksum, (guint8 *)digest, &digest_size);
    return GUINT64_FROM_BE(digest[0]);
}

bool text_is_web_url(const char *text)
{
    g_autoptr(GUri) uri = g_uri_parse(text, G_URI_FLAGS_ENCODED, NULL);
    return uri && g_uri_get_host(uri) && *g_uri_get_host(uri) &&
           (g_str_equal(g_uri_get_scheme(uri), "http") ||
            g_str_equal(g_uri_get_scheme(uri), "https"));
}
