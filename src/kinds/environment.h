/* The environment of a job's commands. Nothing in it comes from the scheduler's own. */
#pragma once

#include "engine/call.h"
#include "kinds/account.h"

#define DEFAULT_SHELL "/bin/sh"
#define DEFAULT_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define REPORT_NAME ".report"

char **environment_for_call(const Call *call, const Account *account, const char *run_dir);
