#include "engine/retention.h"

#include "engine/ending.h"
#include "engine/rounds.h"
#include "store/accounts.h"
#include "store/marks.h"
#include "store/pruning.h"
#include "store/queue.h"
#include "store/runs.h"
#include "store/uploads.h"

#define RUN_BATCH 500
#define LOG_BATCH 50 /* a log may take megabytes */
#define JOBS_PER_LOOK 200
#define JOBS_SIFTED_AT_ONCE 1000
#define RUNS_PER_LOOK 20000

/* Batches grow while waiting for the store takes longer than they do, or an overloaded scheduler
 * would make runs faster than they are removed. */
#define MAX_BATCH_GROWTH 8

/* Runs are found by job but lie in the order of their ids. Removing so many in that order writes
 * each page once, and not once for each run on it. */
#define RUNS_SORTED_AT_ONCE 250000

/* Jobs are due on the second, so no batch is begun just before one, or this long after. */
#define HEAD_START_US (250 * DULY_MILLISECOND)

/* Housekeeping comes every hour, or with each daily tick. A longer gap may be a wrong clock. */
#define LARGE_JUMP_US (25 * DULY_HOUR)
#define WAIT_AFTER_JUMP_US DULY_DAY

#define NODES_KEPT_US (30 * DULY_DAY)

bool retention_check_clock(Retention *retention, DulyTime *waits_until, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &retention->scheduler, DB_WRITE, error))
        return false;
    g_autoptr(JobRecord) record = store_jobs_find(turn.db, HOUSEKEEPING_JOB);
    DulyTime last_at = rounds_read_note(turn.db, "last_at");
    DulyTime until = rounds_read_note(turn.db, "waits_until");
    if (!last_at)
        last_at = record ? record->created_at : turn.now;
    /* A wait that is over is not started again, or rare ticks would never get to work. */
    bool has_jumped =
        until ? until > turn.now + WAIT_AFTER_JUMP_US : ABS(turn.now - last_at) > LARGE_JUMP_US;
    *waits_until = has_jumped ? turn.now + WAIT_AFTER_JUMP_US : until > turn.now ? until : 0;
    rounds_write_note(turn.db, "last_at", turn.now);
    rounds_write_note(turn.db, "waits_until", *waits_until);
    return turn_commit(&turn, error);
}

typedef struct {
    Keep keep;
    bool job_exists;
} Policy;

/* A job that cannot be read may have asked for more than the store's settings, so all of it stays.
 */
static Policy policy_of(Turn *turn, const char *name)
{
    Keep keep = turn->catalog->settings.keep;
    g_autoptr(JobRecord) record = store_jobs_find(turn->db, name);
    g_autoptr(Job) job = record ? turn_parse_job(turn, record, NULL) : NULL;
    if (record && !job)
        return (Policy){{DULY_FOREVER, DULY_FOREVER, DULY_FOREVER}, true};
    if (job) {
        keep.runs_us = job->keep.runs_us ? job->keep.runs_us : keep.runs_us;
        keep.files_us = job->keep.files_us ? job->keep.files_us : keep.files_us;
        keep.run_count = job->keep.run_count ? job->keep.run_count : keep.run_count;
    }
    return (Policy){keep, record != NULL};
}

static DulyTime time_before(DulyTime now, int64_t age_us, int factor)
{
    return age_us > now / factor ? 0 : now - age_us * factor;
}

static Cutoff cutoff_of(Turn *turn, const char *job, const Policy *policy, int factor)
{
    Cutoff cutoff = {.ended_before = time_before(turn->now, policy->keep.runs_us, factor)};
    if (policy->keep.run_count != DULY_FOREVER)
        cutoff.surplus_id = store_pruning_id_behind(turn->db, job, policy->keep.run_count * factor);
    cutoff.aged_id = store_pruning_id_at(turn->db, cutoff.ended_before);
    if (cutoff.aged_id && policy->job_exists) {
        int64_t id_behind_last = store_pruning_id_behind(turn->db, job, LAST_RUNS_KEPT);
        cutoff.aged_id = MIN(cutoff.aged_id, id_behind_last);
    }
    return cutoff;
}

int64_t retention_pause_us(DulyTime now, int64_t worked_us)
{
    int64_t lead_us = MIN(worked_us, HEAD_START_US);
    int64_t next_ends_us = (now + worked_us + lead_us) % DULY_SECOND;
    return worked_us + MAX(HEAD_START_US + lead_us - next_ends_us, 0);
}

static bool remove_each(Retention *retention, const GArray *ids, guint least,
                        void (*remove)(Db *db, Ids ids), GError **error)
{
    for (guint done = 0, batch = least; done < ids->len;) {
        g_auto(Turn) turn = {0};
        int64_t asked_us = g_get_monotonic_time();
        if (!turn_begin(&turn, &retention->scheduler, DB_WRITE, error))
            return false;
        int64_t began_us = g_get_monotonic_time();
        remove(turn.db, (Ids){&g_array_index(ids, int64_t, done), MIN(batch, ids->len - done)});
        if (!turn_commit(&turn, error))
            return false;
        int64_t worked_us = g_get_monotonic_time() - began_us;
        done += batch;
        batch = began_us - asked_us > worked_us ? batch * 2 : batch / 2;
        batch = CLAMP(batch, least, least * MAX_BATCH_GROWTH);
        int64_t pause_us =
            done < ids->len ? retention_pause_us(turn.now + worked_us, worked_us) : worked_us;
        if (!retention->rest(retention, pause_us, error))
            return false;
    }
    return true;
}

/* Where the search for old runs has got to. */
typedef struct {
    char *sifted_to; /* NULL once all jobs are */
    char **jobs;     /* that the last sifting left */
    size_t next;
    int64_t seen_runs;
    RunPruning pruning;
    bool is_within_job;
} Search;

/* Most jobs have nothing to lose, which the index of their runs shows. */
static void sift_jobs(Turn *turn, Search *search)
{
    Keep keep = turn->catalog->settings.keep;
    PruningSieve sieve = {keep.run_count, LAST_RUNS_KEPT,
                          store_pruning_id_at(turn->db, time_before(turn->now, keep.runs_us, 1))};
    g_strfreev(search->jobs);
    search->jobs =
        store_pruning_next_jobs(turn->db, &sieve, &search->sifted_to, JOBS_SIFTED_AT_ONCE);
    search->next = 0;
    search->seen_runs += sieve.seen_runs;
}

/* Returns false when it has been through all jobs. */
static bool find_old_runs(Turn *turn, Search *search, GArray *ids)
{
    if (!search->is_within_job && !search->jobs[search->next] && search->sifted_to)
        sift_jobs(turn, search);
    for (int looked = 0; looked < JOBS_PER_LOOK && ids->len < RUN_BATCH; looked++) {
        if (!search->is_within_job) {
            const char *job = search->jobs[search->next];
            if (!job)
                return search->sifted_to;
            search->next++;
            Policy policy = policy_of(turn, job);
            Cutoff ordinary = cutoff_of(turn, job, &policy, 1);
            if (!ordinary.surplus_id && !ordinary.aged_id)
                continue;
            search->pruning =
                (RunPruning){job, ordinary, cutoff_of(turn, job, &policy, FAILURES_KEPT_FACTOR),
                             turn->now, .limit = RUN_BATCH};
        }
        g_autoptr(GArray) found = store_pruning_find_runs(turn->db, &search->pruning);
        g_array_append_vals(ids, found->data, found->len);
        search->is_within_job = found->len == RUN_BATCH;
        if (search->is_within_job)
            search->pruning.after_id = g_array_index(found, int64_t, found->len - 1);
    }
    return true;
}

static int by_id(const void *a, const void *b)
{
    return *(const int64_t *)a < *(const int64_t *)b ? -1 : 1;
}

static bool gather_old_runs(Retention *retention, Search *search, GArray *ids, bool *has_more,
                            GError **error)
{
    while (*has_more && ids->len < RUNS_SORTED_AT_ONCE) {
        g_auto(Turn) turn = {0};
        g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(int64_t));
        if (!turn_begin(&turn, &retention->scheduler, DB_READ, error))
            return false;
        *has_more = find_old_runs(&turn, search, found);
        if (!turn_commit(&turn, error) || !retention->rest(retention, 0, error))
            return false;
        g_array_append_vals(ids, found->data, found->len);
        catalog_forget_jobs(retention->scheduler.catalog);
    }
    g_array_sort(ids, by_id);
    return true;
}

static bool prune_runs(Retention *retention, GError **error)
{
    Search search = {g_strdup(""), g_new0(char *, 1)};
    bool works = true;
    for (bool has_more = true; has_more && works;) {
        g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
        works = gather_old_runs(retention, &search, ids, &has_more, error) &&
                remove_each(retention, ids, RUN_BATCH, store_pruning_remove_runs, error);
        retention->removed_runs += works ? ids->len : 0;
    }
    retention->seen_runs += search.seen_runs;
    g_free(search.sifted_to);
    g_strfreev(search.jobs);
    return works;
}

/* NULL after a failure. */
static GArray *find_ids(Retention *retention, GArray *(*find)(Db *db), GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &retention->scheduler, DB_READ, error))
        return NULL;
    g_autoptr(GArray) ids = find(turn.db);
    return turn_commit(&turn, error) ? g_steal_pointer(&ids) : NULL;
}

static bool prune_blocks(Retention *retention, GError **error)
{
    g_autoptr(GArray) ids = find_ids(retention, store_pruning_find_blocks, error);
    return ids && remove_each(retention, ids, RUN_BATCH, store_pruning_remove_blocks, error);
}

bool retention_files_are_due(Turn *turn, int64_t run_id, DulyTime changed_at)
{
    g_autoptr(Run) run = store_runs_find(turn->db, run_id);
    Keep keep = run ? policy_of(turn, run->job).keep : turn->catalog->settings.keep;
    DulyTime ended_at = run ? run->finished_at : changed_at;
    int factor = run && run_state_is_failure(run->state) ? FAILURES_KEPT_FACTOR : 1;
    return !turn->db->failure && ended_at &&
           ended_at < time_before(turn->now, keep.files_us, factor);
}

static void shorten_keeping(Turn *turn, JobRecord *record, void *context)
{
    int64_t *shortest_us = context;
    g_autoptr(Job) job = turn_parse_job(turn, record, NULL);
    if (job && job->keep.files_us)
        *shortest_us = MIN(*shortest_us, job->keep.files_us);
}

/* No job keeps its files for less. */
static int64_t shortest_keeping_us(Turn *turn)
{
    int64_t shortest_us = turn->catalog->settings.keep.files_us;
    turn_for_each_job(turn, MARK_KEEPS, shorten_keeping, &shortest_us);
    return shortest_us;
}

static bool prune_logs(Retention *retention, GError **error)
{
    for (int64_t after_id = 0, last_id = -1; after_id != last_id;) {
        g_auto(Turn) turn = {0};
        if (!turn_begin(&turn, &retention->scheduler, DB_READ, error))
            return false;
        if (last_id < 0)
            last_id =
                store_pruning_id_at(turn.db, time_before(turn.now, shortest_keeping_us(&turn), 1));
        g_autoptr(GArray) ids = store_pruning_find_logs(turn.db, after_id, last_id, RUN_BATCH);
        after_id = ids->len == RUN_BATCH ? g_array_index(ids, int64_t, ids->len - 1) : last_id;
        for (guint i = ids->len; i-- > 0;)
            if (!retention_files_are_due(&turn, g_array_index(ids, int64_t, i), 0))
                g_array_remove_index(ids, i);
        if (!turn_commit(&turn, error) || !retention->rest(retention, 0, error) ||
            !remove_each(retention, ids, LOG_BATCH, store_pruning_remove_logs, error))
            return false;
        retention->removed_logs += ids->len;
    }
    return true;
}

/* A page at a time: one long read would keep SQLite's log from being reused, and PostgreSQL from
 * clearing dead rows. */
static bool strike_used(Retention *retention, GHashTable *unused, GError **error)
{
    for (int64_t after_id = -1; after_id && g_hash_table_size(unused) > 0;) {
        g_auto(Turn) turn = {0};
        if (!turn_begin(&turn, &retention->scheduler, DB_READ, error))
            return false;
        after_id = store_pruning_strike_used(turn.db, unused, after_id, RUNS_PER_LOOK);
        if (!turn_commit(&turn, error) || !retention->rest(retention, 0, error))
            return false;
    }
    return true;
}

static bool prune_definitions(Retention *retention, GError **error)
{
    g_autoptr(GArray) old = find_ids(retention, store_pruning_find_old_definitions, error);
    if (!old)
        return false;
    g_autoptr(GHashTable) unused = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < old->len; i++)
        g_hash_table_add(unused, &g_array_index(old, int64_t, i));
    if (!strike_used(retention, unused, error))
        return false;
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < old->len; i++)
        if (g_hash_table_contains(unused, &g_array_index(old, int64_t, i)))
            g_array_append_val(ids, g_array_index(old, int64_t, i));
    return remove_each(retention, ids, RUN_BATCH, store_pruning_remove_definitions, error);
}

typedef struct {
    const char *text;
    bool is_found;
} Mention;

static void look_for_mention(Turn *turn G_GNUC_UNUSED, JobRecord *record, void *context)
{
    Mention *mention = context;
    mention->is_found |= record->definition && strstr(record->definition, mention->text);
}

static bool is_upload_used(Turn *turn, const char *name)
{
    g_autofree char *mark = g_strconcat(MARK_NAMES, name, NULL);
    g_autofree char *text = g_strdup_printf("\"upload\":\"%s\"", name);
    Mention mention = {text};
    turn_for_each_job(turn, mark, look_for_mention, &mention);
    return mention.is_found;
}

/* Removes at most one that has a name, since an upload may be large. */
static bool remove_unused_upload(Turn *turn)
{
    g_autoptr(json_t) uploads = store_uploads_list(turn->db);
    for (size_t i = 0; i < json_array_size(uploads); i++) {
        const json_t *upload = json_array_get(uploads, i);
        const char *name = json_member_text(upload, "name");
        if (json_member_time(upload, "added_at") >= turn->now - UPLOAD_KEPT_US)
            continue;
        if (!is_upload_used(turn, name)) {
            store_uploads_remove(turn->db, store_uploads_find(turn->db, name).id);
            return true;
        }
    }
    return false;
}

static bool sweep_uploads(Retention *retention, Turn *turn)
{
    store_uploads_sweep(turn->db, turn->now);
    bool removed = remove_unused_upload(turn);
    retention->removed_uploads += removed;
    return removed;
}

/* The audit log stays as long as failures do. */
static bool sweep_accounts(Retention *retention G_GNUC_UNUSED, Turn *turn)
{
    DulyTime before =
        time_before(turn->now, turn->catalog->settings.keep.runs_us, FAILURES_KEPT_FACTOR);
    return store_accounts_sweep(turn->db, turn->now, before, RUN_BATCH) > 0;
}

/* `sweep` says whether there may be more. */
static bool sweep_all(Retention *retention, bool (*sweep)(Retention *retention, Turn *turn),
                      GError **error)
{
    for (bool has_more = true; has_more;) {
        g_auto(Turn) turn = {0};
        if (!turn_begin(&turn, &retention->scheduler, DB_WRITE, error))
            return false;
        int64_t began_us = g_get_monotonic_time();
        has_more = sweep(retention, &turn);
        if (!turn_commit(&turn, error) ||
            !retention->rest(retention, g_get_monotonic_time() - began_us, error))
            return false;
    }
    return true;
}

/* Housekeeping is queued for each live node, which may then never come back. */
static bool end_round(Retention *retention, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &retention->scheduler, DB_WRITE, error))
        return false;
    rounds_end(&turn, retention->seen_runs - retention->removed_runs);
    store_pruning_remove_nodes(turn.db, turn.now - NODES_KEPT_US);
    g_autoptr(GPtrArray) runs = store_queue_of_job(turn.db, HOUSEKEEPING_JOB);
    for (guint i = 0; i < runs->len; i++) {
        Run *run = runs->pdata[i];
        if (run->attempt == 0 && run->created_at < turn.now - DULY_DAY)
            ending_finish(&turn, run, RUN_SKIPPED, "Its node did not come back", turn.now);
    }
    return turn_commit(&turn, error);
}

static bool prune_all(Retention *retention, GError **error)
{
    return prune_runs(retention, error) && prune_blocks(retention, error) &&
           prune_logs(retention, error) && sweep_all(retention, sweep_uploads, error) &&
           sweep_all(retention, sweep_accounts, error) && prune_definitions(retention, error) &&
           end_round(retention, error);
}

bool retention_prune(Retention *retention, int64_t run_id, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, &retention->scheduler, DB_WRITE, error))
        return false;
    retention->left_to_another = !rounds_begin(&turn, run_id);
    return turn_commit(&turn, error) && (retention->left_to_another || prune_all(retention, error));
}
