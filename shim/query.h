/* The slow path of a cached function: what each mode does when a hook cannot answer at once. */
#pragma once

#include "cache.h"
#include "record/record.h"

enum lifetime { UNKEPT, LIVE, FIXED };

/* The largest buffer that is cached, and the room that a struct of unknown size is given. */
enum { CAPACITY_LIMIT = 4096 };

struct query {
    struct subject subject;
    uint64_t variant; /* of the cache key; with ALL_ATTRIBUTES, the subject's detail is the slot */
    enum lifetime lifetime;
    enum record_value_kind kind; /* a VALUE_NUMBER is one int; the others are opaque bytes */
    void *out;
    size_t capacity; /* how many bytes the real function may write, unless it gives an int */
    size_t *length;  /* a second output, if the function has one */

    /* Calls the real function with these outputs. Every vendor's success is 0. */
    int (*ask)(const struct query *query, void *out, size_t *length);

    /* Optional, and asked after a good answer: false means that this one is never kept. */
    bool (*may_keep)(const struct query *query);
};

int query_answer(const struct query *query);
