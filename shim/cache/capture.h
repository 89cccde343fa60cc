/* Calling a real function so as to learn exactly which bytes it writes, with no table of sizes. */
#pragma once

#include "query.h"

struct capture {
    int status;
    enum {
        CAPTURE_NOTHING, /* the call failed, or its answer was changing */
        CAPTURE_EXACT,   /* the reading is the whole effect of the call */
        CAPTURE_HOLES,   /* it leaves bytes unwritten between others, which the cache cannot copy */
    } learned;
    int64_t elapsed_ns; /* of the first call, when recording */
    struct reading reading;
};

/* How much scratch memory a capture needs: a multiple of max_align_t. */
INLINE size_t capture_size(const struct query *query)
{
    return aligned_to(query->output.offset + query->capacity + query->packed_size + 1,
                      sizeof(max_align_t));
}

/* Has the effect of the real call on the query's outputs. `previous` is the answer's last value,
 * if any. The reading's bytes end up in the scratch memory. */
void capture_run(const struct query *query, struct value *previous, void *scratch,
                 struct capture *capture);

/* Makes the real call of a query, with no effect on its outputs. */
void capture_for_nothing(void *query);

INLINE int forward(const struct query *query)
{
    return call_with(query->key.real, query->arguments);
}

/* The same, and live values that the real function asks for in turn are fetched anew. */
int forward_anew(const struct query *query);

bool is_text(const struct query *query);
