/* A query of each sort, without the interpreter: it calls dlsym and stdio, and needs much stack. */
#pragma once

#include "cuda_api.h"
#include "steps.h"

#include <pthread.h>

struct replies {
    int codes[4], device, attribute;
    char name[64];
    struct fake_properties properties;
};

/* Fills in a `struct replies`. It can be a thread's function. */
void *query_all(void *replies);
void say_replies(const struct replies *replies);

pthread_t start_thread(void *(*function)(void *), void *argument);
