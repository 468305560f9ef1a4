/* Times one piece of work by doing it over and over. */
#pragma once

#include <glib.h>
#include <time.h>

static inline double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median time of one call of `work`, among those that fit into `seconds`. */
static inline double median_ns(void (*work)(void *), void *data, double seconds)
{
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    double end_ns = now_ns() + seconds * 1e9;
    do {
        double start_ns = now_ns();
        work(data);
        double took_ns = now_ns() - start_ns;
        g_array_append_val(times, took_ns);
    } while (now_ns() < end_ns);
    g_array_sort(times, compare_doubles);
    return g_array_index(times, double, times->len / 2);
}
