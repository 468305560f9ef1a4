#include "kinds/account.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

/* Room for one entry of the user or group database; a group lists its members. */
#define ENTRY_BYTES ((size_t)1024 * 1024)

static void account_clear(void *data)
{
    Account *account = data;
    g_free(account->name);
    g_free(account->home);
    g_free(account->groups);
}

void account_unref(Account *account)
{
    g_rc_box_release_full(account, account_clear);
}

/* By name if there is one, else by number. */
static Account *look_up(const char *name, uid_t uid)
{
    g_autofree char *buffer = g_malloc(ENTRY_BYTES);
    struct passwd entry, *found = NULL;
    if (name)
        getpwnam_r(name, &entry, buffer, ENTRY_BYTES, &found);
    else
        getpwuid_r(uid, &entry, buffer, ENTRY_BYTES, &found);
    if (!found)
        return NULL;
    Account *account = g_rc_box_new0(Account);
    *account =
        (Account){g_strdup(entry.pw_name), g_strdup(entry.pw_dir), entry.pw_uid, entry.pw_gid};
    return account;
}

Account *account_of_process(void)
{
    Account *account = look_up(NULL, geteuid());
    if (account)
        return account;
    account = g_rc_box_new0(Account);
    *account = (Account){g_strdup_printf("%u", geteuid()), g_strdup("/"), geteuid(), getegid()};
    return account;
}

Account *account_find(const char *user)
{
    Account *account = look_up(user, 0);
    guint64 uid;
    if (!account && g_ascii_string_to_unsigned(user, 10, 0, NO_STORE_OWNER - 1, &uid, NULL))
        account = look_up(NULL, (uid_t)uid);
    return account;
}

static void load_groups(Account *account)
{
    int count = 16;
    do
        account->groups = g_renew(gid_t, account->groups, count);
    while (getgrouplist(account->name, account->gid, account->groups, &count) < 0);
    account->group_count = count;
}

static bool is_listed(const Account *account, const char *const *users)
{
    for (; users && *users; users++) {
        g_autoptr(Account) listed = account_find(*users);
        if (listed && listed->uid == account->uid)
            return true;
    }
    return false;
}

static const char *listed_group(const Account *account, const char *const *names)
{
    g_autofree char *buffer = names ? g_malloc(ENTRY_BYTES) : NULL;
    for (; names && *names; names++) {
        struct group entry, *found = NULL;
        /* A group that cannot be read may be one that the account is in. */
        if (getgrnam_r(*names, &entry, buffer, ENTRY_BYTES, &found) != 0)
            return *names;
        for (size_t i = 0; found && i < account->group_count; i++)
            if (account->groups[i] == entry.gr_gid)
                return *names;
    }
    return NULL;
}

static bool check_root_may_use(const Account *account, uid_t usual, const RunAsPolicy *policy,
                               GError **error)
{
    const char *group = listed_group(account, policy->denied);
    if (is_listed(account, policy->denied))
        return error_set(error, DULY_ERROR_CONFLICT, "this node's deny_run_as lists it");
    if (group)
        return error_set(error, DULY_ERROR_CONFLICT, "this node's deny_run_as lists its group %s",
                         group);
    if (account->uid == usual || is_listed(account, policy->allowed))
        return true;
    if (policy->allowed)
        return error_set(error, DULY_ERROR_CONFLICT, "it is not in this node's allow_run_as");
    return policy->store_owner == 0 ||
           error_set(error, DULY_ERROR_CONFLICT,
                     "root does not own the store, so the account must be in this node's "
                     "allow_run_as (--allow-run-as)");
}

static Account *choose(const char *user, const RunAsPolicy *policy, GError **error)
{
    bool is_root = geteuid() == 0;
    uid_t usual =
        is_root && policy->store_owner != NO_STORE_OWNER ? policy->store_owner : geteuid();
    g_autoptr(Account) account = user                 ? account_find(user)
                                 : usual == geteuid() ? account_of_process()
                                                      : look_up(NULL, usual);
    if (!account) {
        error_set(error, DULY_ERROR_CONFLICT, "there is no such account on this host");
        return NULL;
    }
    account->needs_switch = account->uid != geteuid();
    if (!is_root && account->needs_switch) {
        error_set(error, DULY_ERROR_CONFLICT,
                  "Duly does not run as root, so it cannot switch user");
        return NULL;
    }
    if (is_root && (account->needs_switch || policy->denied))
        load_groups(account);
    return !is_root || check_root_may_use(account, usual, policy, error) ? g_steal_pointer(&account)
                                                                         : NULL;
}

Account *account_for_job(const char *user, const RunAsPolicy *policy, GError **error)
{
    Account *account = choose(user, policy, error);
    if (!account)
        g_prefix_error(error, "Cannot run as %s: ", user ? user : "the store's owner");
    return account;
}
