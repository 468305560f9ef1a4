/* How far an export has come. It travels as the run's cursor. */
#pragma once

#include "base/json.h"
#include "kinds/export/draft.h"

typedef struct {
    json_t *position; /* see pages_end; NULL before the first page */
    int64_t draft;    /* its number */
    DraftMark mark;
    int64_t rows, replaced; /* in the draft, up to the mark */
    int64_t shape;          /* a hash of what all its pages must have in common */
    int64_t restarts;
} Checkpoint;

/* A NULL `cursor` is the beginning. */
bool checkpoint_read(Checkpoint *checkpoint, const char *cursor, GError **error);

/* To be freed. */
char *checkpoint_to_cursor(const Checkpoint *checkpoint);
