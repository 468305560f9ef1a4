/* Shared libraries that are loaded on first use. Linking them all would double the memory and the
 * start-up time of every process, and most processes need none of them.
 *
 *     #define XML_FUNCTIONS(X) X(xmlReadMemory) X(xmlFreeDoc)
 *     typedef struct { XML_FUNCTIONS(LIBRARY_MEMBER) } Xml;
 *     static const char *const XML_NAMES[] = {XML_FUNCTIONS(LIBRARY_NAME) NULL};
 */
#pragma once

#include "base/error.h"

#define LIBRARY_MEMBER(function) __typeof__(function) *function; /* NOLINT(bugprone-macro-*) */
#define LIBRARY_NAME(function) #function,

/* Fills `table`, a struct of function pointers in the order of `names`. The library stays loaded
 * for the life of the process. */
bool library_load(const char *soname, const char *const *names, void *table, GError **error);
