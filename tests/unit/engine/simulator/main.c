/* simulate COUNT FIRST_SEED: runs many seeds, or one with all its events printed. */
#include "simulate.h"

#include <glib.h>
#include <signal.h>
#include <unistd.h>

#define MAX_FAILURES 10

/* For a seed that ends in a failed assertion or a fault, which no report would follow. */
static char last_words[32];
static size_t last_words_size;

static void name_the_seed(int number)
{
    ssize_t written G_GNUC_UNUSED = write(STDERR_FILENO, last_words, last_words_size);
    signal(number, SIG_DFL);
    raise(number);
}

static bool passes(Campaign *campaign, uint32_t seed)
{
    last_words_size = g_snprintf(last_words, sizeof last_words, "seed %u: crashed\n", seed);
    g_autofree char *violation = simulate(campaign, seed);
    if (violation)
        g_print("%s\n    To see its events: scripts/simulate 1 %u\n", violation, seed);
    return !violation;
}

int main(int argc, char **argv)
{
    guint64 count, first;
    if (argc != 3 || !g_ascii_string_to_unsigned(argv[1], 10, 1, INT32_MAX, &count, NULL) ||
        !g_ascii_string_to_unsigned(argv[2], 10, 0, INT32_MAX, &first, NULL)) {
        g_printerr("Usage: scripts/simulate [COUNT] [FIRST_SEED]\n");
        return 2;
    }
    signal(SIGABRT, name_the_seed);
    signal(SIGSEGV, name_the_seed);
    signal(SIGTRAP, name_the_seed);
    Campaign campaign = {.traces = count == 1};
    unsigned done = 0, failures = 0;
    while (done < count && failures < MAX_FAILURES)
        failures += !passes(&campaign, first + done++);
    for (int tally = 0; tally < TALLY_COUNT; tally++)
        g_print("%12" G_GINT64_FORMAT " %s\n", campaign.tallies[tally], TALLY_NAMES[tally]);
    g_print("%u of %u seeds kept every promise\n", done - failures, done);
    return failures > 0;
}
