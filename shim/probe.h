/* Calling a real function so as to learn exactly which bytes it writes, with no table of sizes. */
#pragma once

#include "query.h"

struct probe {
    int status;
    enum {
        PROBE_NOTHING, /* the call failed, or its answer was changing */
        PROBE_EXACT,   /* the reading is the whole effect of the call */
        PROBE_HOLES,   /* it leaves bytes unwritten between others, which the cache cannot copy */
    } learned;
    struct reading reading;
};

/* Has the effect of the real call on the query's outputs. `previous` is the answer's last value,
 * if any. The buffer has the query's capacity, and ends up holding the reading's bytes. */
void probe_run(const struct query *query, struct value *previous, unsigned char *buffer,
               struct probe *probe);

/* Calls the real function. Live values that it asks for in turn are fetched anew. */
int probe_ask_anew(const struct query *query, void *out, size_t *length);
