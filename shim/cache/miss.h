/* The one slow path: what each mode does with a call that a hook cannot answer at once. */
#pragma once

#include "profile/profile.h"
#include "query.h"

/* Asked after a good answer: false means that this one is never kept. */
typedef bool keep_test(const struct query *query);

/* Returns the call's status. */
int miss(enum function function, const struct query *query, keep_test *may_keep);

/* Begins any query's slow path. Returns whether this function's answers may be used and kept. */
bool miss_admits(enum function function);

/* How long this answer may be kept, with the present settings. */
enum lifetime miss_lifetime(const struct query *query);

/* What is wrong with the settings, or empty. The first query says it: a process that asks nothing
 * about a GPU gets no output. */
extern HIDDEN char settings_complaint[256];
void report_bad_setting(void);
