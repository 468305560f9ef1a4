/* The filter that the operations on the history share. */
#pragma once

#include "service/operation.h"
#include "store/runs.h"

/* A page of the runs that the input asks for, and the filter that found them. */
GPtrArray *runs_find(const Request *request, RunFilter *filter, GError **error);
