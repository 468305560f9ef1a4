/* The part of libpq that the store and jobs use, loaded when it is first needed. */
#pragma once

#include "base/library.h"

#include <libpq-fe.h>

/* clang-format off */
#define LIBPQ_FUNCTIONS(X)                                                                         \
    X(PQbackendPID) X(PQclear) X(PQconnectdbParams) X(PQconninfoFree) X(PQconninfoParse)           \
    X(PQconsumeInput) X(PQenterPipelineMode) X(PQerrorMessage) X(PQfinish) X(PQflush)              \
    X(PQfreemem) X(PQgetResult) X(PQgetisnull) X(PQgetvalue) X(PQisBusy) X(PQnotifies)             \
    X(PQntuples) X(PQparameterStatus) X(PQpipelineSync) X(PQresultErrorField) X(PQresultStatus)    \
    X(PQsendPrepare) X(PQsendQueryParams) X(PQsendQueryPrepared) X(PQsetNoticeProcessor)           \
    X(PQsetnonblocking) X(PQsocket) X(PQstatus) X(PQtransactionStatus) X(PQunescapeBytea)    \
    X(PQcancel) X(PQcmdStatus) X(PQcmdTuples) X(PQfname) X(PQfreeCancel) X(PQftype) X(PQgetCancel) \
    X(PQgetCopyData) X(PQgetlength) X(PQnfields) X(PQputCopyData) X(PQputCopyEnd)                  \
    X(PQsetNoticeReceiver) X(PQsetSingleRowMode)
/* clang-format on */

typedef struct {
    LIBPQ_FUNCTIONS(LIBRARY_MEMBER)
} Libpq;

static inline bool libpq_load(Libpq *pq, GError **error)
{
    static const char *const names[] = {LIBPQ_FUNCTIONS(LIBRARY_NAME) NULL};
    return library_load("libpq.so.5", names, pq, error);
}
