#include "dlclose.h"

#include "cache.h"
#include "scope.h"

#include <dlfcn.h>

atomic_uint unload_epoch, unloads_under_way;

EXPORTED int dlclose(void *handle)
{
    static typeof(dlclose) *_Atomic next;
    if (!next)
        next = scope_next("dlclose");

    process_pause(); /* destructors must see their library's own answers as it shuts down */
    unloads_under_way++;
    uint64_t stamp = objects_stamp();
    int status = next(handle);
    if (objects_stamp() != stamp) {
        unload_epoch++;
        process_rewatch_exit();
        cache_forget();
    }
    unloads_under_way--;
    process_resume();
    return status;
}
