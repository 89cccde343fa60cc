/* An allocator that asks, under its own lock, whether a block is on the GPU. */
#include "cuda_api.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

void __libc_free(void *block);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local volatile int asks;

void free(void *block)
{
    int type;
    if (asks && block) {
        pthread_mutex_lock(&lock);
        printf("%d\n", cuPointerGetAttribute(&type, 2, block));
        pthread_mutex_unlock(&lock);
    }
    __libc_free(block);
}

static void *run(void *unused)
{
    void *volatile block = malloc(9);
    asks = 1;
    free(block);
    asks = 0;
    return unused;
}

int main(void)
{
    pthread_t thread;
    return cuInit(0) || pthread_create(&thread, NULL, run, NULL) || pthread_join(thread, NULL);
}
