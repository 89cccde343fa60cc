#include "buffers.h"

#include "device.h"

#include <stdlib.h>
#include <sys/mman.h>

const char *const buffer_names[] = {"heap",         "mapped",     "device", "managed",
                                    "pinned",       "registered", "pool",   "virtual",
                                    "virtual-host", "reserved",   "freed"};

static void *map_memory(CUmemLocationType location, void *wanted)
{
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location = {location, 0}};
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle handle;
    CUdeviceptr address;
    MUST(DRIVER(cuMemAddressReserve)(&address, BUFFER_SIZE, 0, (CUdeviceptr)wanted, 0));
    MUST(DRIVER(cuMemCreate)(&handle, BUFFER_SIZE, &properties, 0));
    MUST(DRIVER(cuMemMap)(address, BUFFER_SIZE, 0, handle, 0));
    if (runs_kernels())
        MUST(DRIVER(cuMemSetAccess)(address, BUFFER_SIZE, &access, 1));
    if (runs_kernels() && location == CU_MEM_LOCATION_TYPE_HOST_NUMA) {
        access.location = properties.location;
        MUST(DRIVER(cuMemSetAccess)(address, BUFFER_SIZE, &access, 1));
    }
    return (void *)address;
}

void *map_device_memory(void *wanted)
{
    return map_memory(CU_MEM_LOCATION_TYPE_DEVICE, wanted);
}

void *make_buffer(enum buffer_kind kind)
{
    CUdeviceptr address = 0;
    void *host = NULL;
    switch (kind) {
    case HEAP:
        return malloc(HEAP_SIZE);
    case MAPPED:
    case REGISTERED:
        host = mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        MUST(kind == REGISTERED ? DRIVER(cuMemHostRegister)(host, BUFFER_SIZE, 0) : 0);
        return host;
    case PINNED:
        MUST(DRIVER(cuMemAllocHost)(&host, BUFFER_SIZE));
        return host;
    case VIRTUAL:
        return map_device_memory(NULL);
    case VIRTUAL_ON_HOST:
        return map_memory(CU_MEM_LOCATION_TYPE_HOST_NUMA, NULL);
    case MANAGED:
        MUST(DRIVER(cuMemAllocManaged)(&address, BUFFER_SIZE, CU_MEM_ATTACH_GLOBAL));
        break;
    case POOL:
        MUST(DRIVER(cuMemAllocAsync)(&address, BUFFER_SIZE, NULL) ?: wait_for_device());
        break;
    case RESERVED:
        MUST(DRIVER(cuMemAddressReserve)(&address, BUFFER_SIZE, 0, 0, 0));
        break;
    default:
        MUST(DRIVER(cuMemAlloc)(&address, BUFFER_SIZE));
        MUST(kind == FREED ? DRIVER(cuMemFree)(address) : 0);
    }
    return (void *)address;
}
