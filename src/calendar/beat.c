#include "calendar/beat.h"

#define MOST_REMEMBERED 8192

void beat_counter_clear(BeatCounter *counter)
{
    g_clear_pointer(&counter->counts, g_hash_table_unref);
}

static int64_t count_one(const Beat *beat, int64_t end_s)
{
    int64_t length_s = end_s - beat->first_s;
    if (!beat->times)
        return (length_s - 1) / beat->step_s + 1;
    return day_times_count_before(beat->times, beat->first_time_s + (int)length_s) -
           day_times_count_before(beat->times, beat->first_time_s);
}

static void mark_steps(int lead_s, int step_s, int length_s, uint64_t *marks)
{
    if (step_s >= 60) {
        for (int second = lead_s; second < length_s; second += step_s)
            marks[second / 60] |= bit(second % 60);
        return;
    }
    uint64_t comb = 0;
    for (int second = 0; second < 60; second += step_s)
        comb |= bit(second);
    marks[lead_s / 60] |= comb << lead_s % 60 & EVERY_SIXTIETH;
    int slip_s = 60 % step_s, phase_s = (int)floor_mod(lead_s % 60 - 60, step_s);
    for (int word = lead_s / 60 + 1; word * 60 < length_s; word++) {
        marks[word] |= comb << phase_s & EVERY_SIXTIETH;
        phase_s += phase_s < slip_s ? step_s - slip_s : -slip_s;
    }
}

/* Sets a bit for each due time in `marks`, which has 60 seconds in a word from `start_s` on. */
static void mark(const Beat *beat, int64_t start_s, int length_s, uint64_t *marks)
{
    int lead_s = (int)(beat->first_s - start_s);
    if (!beat->times) {
        mark_steps(lead_s, (int)MIN(beat->step_s, DAY_S), length_s, marks);
        return;
    }
    marks[lead_s / 60] |=
        day_times_slice(beat->times, beat->first_time_s) << lead_s % 60 & EVERY_SIXTIETH;
    for (int word = lead_s / 60 + 1; word * 60 < length_s; word++)
        marks[word] |= day_times_slice(beat->times, beat->first_time_s + word * 60 - lead_s);
}

static int count_marked(const Beat *beats, size_t count, int64_t start_s, int length_s)
{
    uint64_t marks[DAY_S / 60 + 1] = {0};
    for (size_t i = 0; i < count; i++)
        mark(&beats[i], start_s, length_s, marks);
    int total = bits_count(marks[length_s / 60] & bits_below(length_s % 60));
    for (int word = 0; word < length_s / 60; word++)
        total += bits_count(marks[word]);
    return total;
}

/* All that the count depends on. */
static GBytes *signature(const Beat *beats, size_t count, int64_t end_s)
{
    int64_t(*rows)[3] = g_malloc_n(count, sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        rows[i][0] = end_s - beats[i].first_s;
        rows[i][1] = beats[i].times ? beats[i].first_time_s : beats[i].step_s;
        rows[i][2] = (intptr_t)beats[i].times;
    }
    return g_bytes_new_take(rows, count * sizeof *rows);
}

int64_t beats_count(BeatCounter *counter, const Beat *beats, size_t count, int64_t end_s)
{
    if (count == 1)
        return count_one(beats, end_s);
    int64_t start_s = end_s;
    for (size_t i = 0; i < count; i++)
        start_s = MIN(start_s, beats[i].first_s);
    int length_s = (int)(end_s - start_s);
    for (size_t i = 0; i < count; i++)
        if (count_one(&beats[i], end_s) == length_s)
            return length_s;

    if (!counter->counts)
        counter->counts =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GBytes) key = signature(beats, count, end_s);
    int total = GPOINTER_TO_INT(g_hash_table_lookup(counter->counts, key));
    if (total > 0)
        return total;
    total = count_marked(beats, count, start_s, length_s);
    if (g_hash_table_size(counter->counts) < MOST_REMEMBERED)
        g_hash_table_insert(counter->counts, g_steal_pointer(&key), GINT_TO_POINTER(total));
    return total;
}
