/* A store's folder on this host: who is alive, what they have started, and the runs' own folders.
 * It lies beside a SQLite file, as FILE.d, and otherwise in the user's state folder. */
#pragma once

#include "engine/turn.h"
#include "kinds/account.h"

typedef struct {
    Neighbours neighbours;
    char *folder, *wake_path, *runs_folder, *shared_runs_folder;
    uid_t store_owner; /* or NO_STORE_OWNER */
    int alive_fd;
    int64_t own_id; /* once announced */
} Home;

/* $XDG_STATE_HOME/duly, or ~/.local/state/duly. */
char *home_state_folder(void);

/* `path` is a SQLite file, which need not exist yet. */
Home *home_locate_beside(const char *path, GError **error);

/* Makes and opens a folder that was located, once the file has proved to be a database. */
bool home_make(Home *home, GError **error);

/* For a store on a server. */
Home *home_open_for_url(const char *url, GError **error);

void home_free(Home *home);

/* Shows the neighbours that the process with this id is alive, until it exits or frees `home`. */
bool home_announce(Home *home, int64_t process_id, GError **error);

/* Takes that back, if it was done. */
void home_withdraw(Home *home);

/* Where the launcher of that process notes its commands. */
char *home_record_path(const Home *home, int64_t process_id);

/* Opens a file in the folder, which is made if need be. Returns a descriptor, or -1. */
int home_open_file(const Home *home, const char *name, int flags, GError **error);

/* Waits for the lock of an activity, such as "hashing", that the threads and processes of this host
 * take turns at. Returns a descriptor to close afterwards, or -1. */
int home_take_lock(const Home *home, const char *name, int64_t patience_us, GError **error);
