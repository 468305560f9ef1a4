/* The file of variables that root's commands share with the machine's service, so that they agree
 * on the store, the node's name and the accounts that jobs may use. */
#pragma once

#include "base/error.h"

#define ENV_FILE_OF_ROOT DULY_SETTINGS_DIR "/environment"

/* Sets those variables that are not set yet. The file is $DULY_ENV_FILE, where empty means none, or
 * else root's if there is one and the caller is root. Call it before any thread starts. */
bool env_file_load(GError **error);
