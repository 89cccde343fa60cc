/* While one thread is inside a lazy import's first call, the loader has bound the slot, and so
 * another thread's call goes straight to the runtime. */
#include "cuda_api.h"

#include <pthread.h>
#include <stdio.h>

static void *choose(void *device)
{
    cudaVDPAUSetVDPAUDevice((int)(intptr_t)device, 0, NULL);
    return NULL;
}

static void print_device(void)
{
    int device = -1;
    for (int i = 0; i < 3; i++)
        cudaGetDevice(&device);
    printf("device %d\n", device);
}

void race(void)
{
    pthread_t thread;
    print_device();
    fake_block("cudaVDPAUSetVDPAUDevice");
    pthread_create(&thread, NULL, choose, NULL);
    fake_await_blocked("cudaVDPAUSetVDPAUDevice");
    choose((void *)1);
    print_device();
    choose((void *)2);
    fake_release("cudaVDPAUSetVDPAUDevice");
    pthread_join(thread, NULL);
    print_device();
}
