/* The calls as the user wrote them. A static runtime cannot be intercepted, so its calls are
 * inferred from the queries that it makes of the driver. All others are the queries themselves. */
#pragma once

#include "profile/profile.h"

struct call {
    const char *function, *attribute;
    const struct query *query; /* if a call makes several, the most frequent */
    struct cost cost;          /* the count is 0 if only a runtime's start was seen */
    uint64_t queries;          /* how many were intercepted */
    double part;               /* which part of `query`'s count is of this call */
    bool inferred, makes_several;

    struct map counts; /* by query */
};

struct calls {
    struct call **all; /* NULL-terminated, the costliest first */
    uint64_t count;
    struct map map, inferred_functions;
};

struct calls infer_calls(const struct profile *profile);

/* How many calls a route of the query stands for. What else a runtime asks during a call that
 * is inferred, as when it starts, stands for none. */
double calls_on_route(struct calls *calls, const struct query *query, const struct route *route);
