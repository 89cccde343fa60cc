#include "nvml.h"

#include "common/record_format.h"
#include "loader/objects.h"

int nvml_device_number(const void *real, uint64_t device)
{
    struct object nvml;
    int (*get_index)(uint64_t device, unsigned *index) = NULL;
    if (object_at(real, &nvml))
        get_index = object_symbol(&nvml, "nvmlDeviceGetIndex", UNVERSIONED);
    unsigned index;
    return get_index && get_index(device, &index) == 0 ? (int)index : RECORD_NONE;
}
