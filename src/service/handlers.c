#include "service/handlers.h"

#include "base/text.h"
#include "engine/presence.h"
#include "engine/waiting.h"
#include "service/census.h"
#include "store/offers.h"
#include "store/queue.h"

#define SHOWN_JOBS 10

bool handlers_check_name(const char *name, GError **error)
{
    return (strlen(name) <= JOB_MAX_LABEL && g_utf8_validate(name, -1, NULL) &&
            g_regex_match_simple("^(?=.*\\S)\\P{Cc}+\\z", name, 0, 0)) ||
           error_set(error, DULY_ERROR_INVALID,
                     "a handler's name is one line of UTF-8, of 1 to %d bytes", JOB_MAX_LABEL);
}

bool handlers_offer(json_t *handlers, const char *name, const char *description, GError **error)
{
    if (!handlers_check_name(name, error))
        return false;
    if (json_object_get(handlers, name))
        return error_set(error, DULY_ERROR_INVALID, "the handler \"%s\" is given twice", name);
    if (description && strlen(description) > OFFER_MAX_DESCRIPTION)
        return error_set(error, DULY_ERROR_INVALID, "the description of \"%s\" may have %d bytes",
                         name, OFFER_MAX_DESCRIPTION);
    if (json_object_size(handlers) == OFFER_MAX_HANDLERS)
        return error_set(error, DULY_ERROR_INVALID, "the most handlers is %d", OFFER_MAX_HANDLERS);
    json_object_set_new(handlers, name, json_text(description ? description : ""));
    return true;
}

static bool is_present(Turn *turn, const Process *maker)
{
    const GPtrArray *takers = turn_takers(turn);
    for (guint i = 0; i < takers->len; i++)
        if (((const Process *)takers->pdata[i])->offer_id == maker->offer_id)
            return true;
    return false;
}

/* Offers come newest first. A node stands once, though it may have offered a handler among
 * different others. */
static void add_maker(json_t *handler, const Process *maker, bool is_live)
{
    json_t *makers = json_object_get(handler, "offered_by");
    json_t *known = json_object_get(makers, maker->node);
    if (!known) {
        known = json_pack("{so ss sb so}", "node", json_text(maker->node), "role",
                          PROCESS_ROLE_NAMES[maker->role], "live", false, "seen_at",
                          json_time(maker->seen_at));
        json_object_set_new(makers, maker->node, known);
    }
    if (is_live) {
        json_object_set(known, "live", json_true());
        json_object_set(handler, "live", json_true());
    }
}

static void add_offer(GTree *by_name, const Process *maker, bool is_live)
{
    const char *name;
    json_t *description;
    json_object_foreach(maker->offer.handlers, name, description) {
        json_t *handler = g_tree_lookup(by_name, name);
        if (!handler) {
            handler = json_pack("{ss sO sb so s{}}", "name", name, "description", description,
                                "live", false, "seen_at", json_time(maker->seen_at), "offered_by");
            g_tree_insert(by_name, (char *)name, handler);
        }
        add_maker(handler, maker, is_live);
    }
}

static gboolean append_handler(void *name G_GNUC_UNUSED, void *handler, void *views)
{
    json_t *makers = json_array(), *maker;
    const char *node;
    json_object_foreach(json_object_get(handler, "offered_by"), node, maker)
        json_array_append(makers, maker);
    json_object_set_new(handler, "offered_by", makers);
    json_array_append_new(views, handler);
    return false;
}

json_t *handlers_list(const Request *request, GError **error G_GNUC_UNUSED)
{
    Turn *turn = request->turn;
    g_autoptr(GPtrArray) offers = store_offers_list(turn->db, turn->now);
    g_autoptr(GTree) by_name = g_tree_new((GCompareFunc)g_strcmp0);
    for (guint i = 0; i < offers->len; i++)
        add_offer(by_name, offers->pdata[i], is_present(turn, offers->pdata[i]));
    json_t *views = json_array();
    g_tree_foreach(by_name, append_handler, views);
    return views;
}

json_t *handlers_on_record(Turn *turn)
{
    g_autoptr(GPtrArray) offers = store_offers_list(turn->db, turn->now);
    json_t *names = json_object();
    for (guint i = 0; i < offers->len; i++)
        json_object_update(names, ((const Process *)offers->pdata[i])->offer.handlers);
    return names;
}

static const char *nearest_key(const json_t *object, const char *word)
{
    g_autofree const char **names = g_new0(const char *, json_object_size(object) + 1);
    size_t count = 0;
    for (void *at = json_object_iter((json_t *)object); at;
         at = json_object_iter_next((json_t *)object, at))
        names[count++] = json_object_iter_key(at);
    return text_nearest(word, names);
}

void handlers_check(const json_t *offered, const char *job, const char *definition,
                    GPtrArray *problems)
{
    g_autoptr(json_t) keys =
        strstr(definition, "\"handler\"") ? json_loads(definition, 0, NULL) : NULL;
    const char *name = json_member_text(json_object_get(keys, "handler"), "name");
    if (!name || json_object_get(offered, name))
        return;
    const char *nearest = nearest_key(offered, name);
    g_autofree char *advice = nearest
                                  ? g_strdup_printf("did you mean \"%s\"?", nearest)
                                  : g_strdup("its runs wait until an application or a worker does");
    problems_add(problems, PROBLEM_WARNING, "nobody offers the handler \"%s\"; %s", name, advice)
        ->job = g_strdup(job);
}

static char *find_lack(Turn *turn, const JobRecord *record G_GNUC_UNUSED, const Job *job,
                       void *context G_GNUC_UNUSED)
{
    if (!job || job->is_ping)
        return NULL;
    g_auto(Lane) lane = lane_of_job(job);
    return waiting_find_lack(turn, &lane);
}

json_t *handlers_view_stranded(Turn *turn)
{
    g_auto(Census) stranded = census_take(turn, MARK_NEEDS, find_lack, NULL, SHOWN_JOBS);
    json_t *views = json_array(), *lack;
    const char *name;
    json_object_foreach(stranded.first, name, lack)
        json_array_append_new(views, json_pack("{ss sO}", "job", name, "needs", lack));
    return json_pack("{sI so}", "count", (json_int_t)stranded.count, "jobs", views);
}

void handlers_find_problems(Turn *turn, json_t *problems)
{
    g_auto(GStrv) names = store_queue_lanes(turn->db);
    int found = 0;
    for (char **name = names; *name && found < SHOWN_JOBS && turn->head.paused_until <= turn->now;
         name++) {
        g_auto(Lane) lane = lane_parse(*name);
        g_autofree char *lack = lane_needs_app(&lane) ? waiting_find_lack(turn, &lane) : NULL;
        if (lack)
            json_array_append_new(problems, json_sprintf("Runs are waiting for %s", lack));
        found += lack != NULL;
    }
}
