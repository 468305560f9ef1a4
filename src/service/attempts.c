#include "service/attempts.h"

#include "base/duration.h"
#include "engine/audit.h"
#include "store/accounts.h"

#include <arpa/inet.h>
#include <string.h>

#define ATTEMPT_PERIOD_US (15 * DULY_MINUTE)
#define ATTEMPTS_PER_ACCOUNT 10
#define ATTEMPTS_PER_ADDRESS 30
#define TRUST_US (90 * DULY_DAY)

#define FAILURES_TALLY "failed logins"
#define FAILURES_NOTED_PER_HOUR 100

#define IPV6_NETWORK_BYTES 8

typedef struct {
    char text[128];
} TallyName;

typedef struct {
    TallyName name;
    int64_t most;
} Limit;

typedef struct {
    Limit each[2];
    size_t count;
} Limits;

/* One subscriber has a whole /64 of IPv6. */
static char *network_of(const char *address)
{
    struct in6_addr bytes;
    if (inet_pton(AF_INET6, address, &bytes) != 1 || IN6_IS_ADDR_V4MAPPED(&bytes))
        return g_strdup(address);
    return g_base64_encode(bytes.s6_addr, IPV6_NETWORK_BYTES);
}

/* Hashed, since a stranger chooses the text. */
static TallyName name_tally(const char *what, const char *email, const char *address)
{
    g_autofree char *network = network_of(address);
    g_autofree char *subject = g_strconcat(network, " ", email, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, subject, -1);
    TallyName name;
    g_snprintf(name.text, sizeof name.text, "%s %s", what, hash);
    return name;
}

static Limits limits_of(const Turn *turn, const Attempt *attempt)
{
    TallyName trust = name_tally("trust", attempt->email, attempt->address);
    if (store_tallies_find(turn->db, trust.text, turn->now).count > 0)
        return (Limits){
            {{name_tally("pair", attempt->email, attempt->address), ATTEMPTS_PER_ACCOUNT}}, 1};
    return (Limits){{{name_tally("account", attempt->email, ""), ATTEMPTS_PER_ACCOUNT},
                     {name_tally("address", "", attempt->address), ATTEMPTS_PER_ADDRESS}},
                    2};
}

/* One that ends later than a period could was made under a clock that has since been set back. */
static Tally find_tally(const Turn *turn, const char *name, int64_t period_us)
{
    Tally tally = store_tallies_find(turn->db, name, turn->now);
    bool is_current = tally.expires_at > 0 && tally.expires_at <= turn->now + 2 * period_us;
    return is_current ? tally : (Tally){0, turn->now + period_us};
}

static int64_t add_to_tally(Turn *turn, const char *name, int64_t step, int64_t period_us)
{
    Tally tally = find_tally(turn, name, period_us);
    tally.count = MAX(tally.count + step, 0);
    store_tallies_put(turn->db, name, tally);
    return tally.count;
}

bool attempt_is_allowed(const Turn *turn, const Attempt *attempt, GError **error)
{
    Limits limits = limits_of(turn, attempt);
    DulyTime until = 0;
    for (size_t i = 0; i < limits.count; i++) {
        Tally tally = find_tally(turn, limits.each[i].name.text, ATTEMPT_PERIOD_US);
        if (tally.count >= limits.each[i].most)
            until = MAX(until, tally.expires_at);
    }
    return !until ||
           error_set(error, DULY_ERROR_THROTTLED,
                     "too many failed logins; try again in %s, or get a link with `duly login`",
                     duration_format_rough(until - turn->now).text);
}

static void add_to_limits(Turn *turn, const Attempt *attempt, int64_t step)
{
    Limits limits = limits_of(turn, attempt);
    for (size_t i = 0; i < limits.count; i++)
        add_to_tally(turn, limits.each[i].name.text, step, ATTEMPT_PERIOD_US);
}

void attempt_count(Turn *turn, const Attempt *attempt)
{
    add_to_limits(turn, attempt, 1);
}

void attempt_refund(Turn *turn, const Attempt *attempt)
{
    add_to_limits(turn, attempt, -1);
}

void attempt_trust_address(Turn *turn, const Attempt *attempt)
{
    TallyName trust = name_tally("trust", attempt->email, attempt->address);
    TallyName pair = name_tally("pair", attempt->email, attempt->address);
    store_tallies_put(turn->db, trust.text, (Tally){1, turn->now + TRUST_US});
    store_tallies_put(turn->db, pair.text, (Tally){0});
}

void attempts_forgive(Turn *turn, const char *email)
{
    TallyName account = name_tally("account", email, "");
    store_tallies_put(turn->db, account.text, (Tally){0});
}

void attempt_note_failure(Turn *turn, const char *email)
{
    int64_t count = add_to_tally(turn, FAILURES_TALLY, 1, DULY_HOUR);
    if (count > FAILURES_NOTED_PER_HOUR)
        return;
    const char *note = count == FAILURES_NOTED_PER_HOUR ? "the last on record in this hour" : NULL;
    audit_note(turn, "sessions.refuse", NULL, json_pack("{ss* ss*}", "email", email, "note", note));
}
