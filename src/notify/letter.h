/* A notice in words. */
#pragma once

#include "engine/outbox.h"

/* How much of a run's output and errors a notice quotes. Under `when: output` it is the whole log.
 */
#define LETTER_OUTPUT_BYTES 4096
#define LETTER_OUTPUT_LINES 40
#define LETTER_ERRORS 5

typedef struct {
    json_t *facts;  /* those of the outbox, with "headline", "errors", "output" and "link" */
    json_t *fields; /* NOTICE_FIELDS to text */
    char *summary;  /* the field "details" without the link */
    char *subject, *body;
} Letter;

/* Reads the run's output and errors, in which secrets were masked before they were stored. */
Letter *letter_write(Turn *turn, const json_t *facts);
void letter_free(Letter *letter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Letter, letter_free)
