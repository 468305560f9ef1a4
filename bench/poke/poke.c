/* Prints the CPU nanoseconds of one duly_poke that has nothing to do. Usage: STORE THREADS POKES */
#include <duly.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 64

typedef struct {
    Duly *duly;
    long pokes;
    double each_ns;
} Poker;

static double cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e9 + (double)used.tv_nsec;
}

static void *poke(void *data)
{
    Poker *poker = data;
    double began_ns = cpu_ns();
    for (long left = poker->pokes; left > 0; left--)
        duly_poke(poker->duly);
    poker->each_ns = (cpu_ns() - began_ns) / (double)poker->pokes;
    return NULL;
}

static bool note(DulyRun *run, void *has_run)
{
    (void)run;
    *(atomic_bool *)has_run = true;
    return true;
}

int main(int argc, char **argv)
{
    long count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    DulyError error = {.message = "usage: bench-poke STORE THREADS POKES"};
    static atomic_bool has_run;
    Duly *duly = count > 0 && count <= MAX_THREADS ? duly_open(argv[1], &error) : NULL;
    if (!duly || !duly_handle(duly, "note", NULL, note, &has_run, &error) ||
        !duly_put_jobs(duly, "bench", "jobs: {note: {handler: {name: note}}}", 0, &error) ||
        duly_trigger(duly, "note", 0, &error) < 0) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    /* The pokes that are timed are those of an application whose pokes do start work. */
    for (; !has_run; usleep(1000))
        duly_poke(duly);

    pthread_t threads[MAX_THREADS];
    Poker pokers[MAX_THREADS];
    double sum_ns = 0;
    for (long i = 0; i < count; i++) {
        pokers[i] = (Poker){duly, strtol(argv[3], NULL, 10)};
        pthread_create(&threads[i], NULL, poke, &pokers[i]);
    }
    for (long i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        sum_ns += pokers[i].each_ns;
    }
    printf("%f\n", sum_ns / (double)count);
    duly_close(duly);
    return 0;
}
