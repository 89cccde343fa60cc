/* The questions to a CUDA runtime. Built once for each runtime. */
#include "device.h"
#include "survey.h"
#include "transcript.h"

#include <cuda_runtime_api.h>

#define ASK_WITH_LAST_ERROR(size, detail, call) \
    ASK(size, detail, call)                     \
    transcribe("the last error after " #call, detail, cudaPeekAtLastError(), NULL, 0)

static void ask_about(int device)
{
    ASK_WITH_LAST_ERROR(sizeof(struct cudaDeviceProp), device,
                        cudaGetDeviceProperties(out, device));
    ASK_WITH_LAST_ERROR(sizeof(int), device, cudaGetDevice(out));
}

void survey(void)
{
    ask_about(0);
    ask_about(1);
    ask_about(UNKNOWN_DEVICE);
    ask_about(-1);
    ask_about(0); /* a success does not clear the last error */
    cudaGetLastError();

    ASK_WITH_LAST_ERROR(0, 0, cudaGetDeviceProperties(NULL, 0));
    ASK_WITH_LAST_ERROR(0, 0, cudaGetDevice(NULL));
    for (int attribute = -1; attribute < ATTRIBUTES; attribute++)
        ASK(sizeof(int), attribute, cudaDeviceGetAttribute(out, attribute, 0));
    cudaGetLastError();
}

void initialise(void)
{
    int count;
    MUST(cudaGetDeviceCount(&count));
}

int reset_device(void)
{
    return cudaDeviceReset();
}
