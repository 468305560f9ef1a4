/* Small helpers for messages and names. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The entry of the NULL-terminated `choices` that `word` most likely misspells, or NULL if none is
 * close. */
const char *text_nearest(const char *word, const char *const *choices);

/* The position of `word` in the NULL-terminated `choices`, or -1. */
int text_index(const char *word, const char *const *choices);

/* "a", "a or b", "a, b or c", with `last_word` in the place of "or". */
char *text_join_words(const char *const *words, const char *last_word);

/* "s" unless `count` is 1. */
const char *text_plural(int64_t count);

/* Whether it is an http or https URL with a host. */
bool text_is_web_url(const char *text);

/* A hash that is the same on every machine and in every version, so that it may be stored. */
uint64_t text_stable_hash(const void *data, size_t size);
