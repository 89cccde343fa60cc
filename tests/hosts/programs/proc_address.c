/* Asks cuGetProcAddress for names whose ABI depends on the version, and for what it must refuse. */
#include "cuda_api.h"

#include <stdio.h>

static void *look_up(const char *name, int version)
{
    void *address = NULL;
    cuGetProcAddress_v2(name, &address, version, 0, NULL);
    return address;
}

/* The four-argument ABI fails for an unknown name; the other succeeds, and sets its fifth. */
static void tell_abis(int version)
{
    __typeof__(&cuGetProcAddress_v2) get_address = look_up("cuGetProcAddress", version);
    __typeof__(&cuDeviceGetUuid) get_uuid = look_up("cuDeviceGetUuid", version);
    void *address;
    int found = -1, uuid[4];
    int code = get_address("cuNothing", &address, version, 0, &found);
    get_uuid((char *)uuid, 0);
    printf("%d -> lookup %d %d, uuid %d, context device %d \n", version, code, found, uuid[0],
           look_up("cuCtxGetDevice", version) == (void *)cuCtxGetDevice ? 1 : 2);
}

int main(void)
{
    cuInit(0);
    tell_abis(11030);
    tell_abis(12000);
    tell_abis(13000);
    tell_abis(99000);

    void *address = &address;
    const char *name = "cuDeviceGetAttribute";
    printf("no output -> %d %d \n", cuGetProcAddress(name, NULL, 11030, 0),
           cuGetProcAddress_v2(name, NULL, 12000, 0, NULL));
    printf("no name -> %d \n", cuGetProcAddress_v2(NULL, &address, 12000, 0, NULL));
    printf("bad flags -> %d \n", cuGetProcAddress_v2(name, &address, 12000, 99, NULL));
    printf("output -> %s \n", address == &address ? "untouched" : "written");
}
