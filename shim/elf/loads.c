/* Sanitizers call dlsym and dlopen while they start, so this is not instrumented. */
#include "loads.h"

#include "base/process.h"
#include "next.h"
#include "unloads.h"

atomic_uint loads_announced, unseen_apis;

void *next_dlopen(void)
{
    static void *_Atomic next;
    if (!next)
        next = next_definition("dlopen");
    return next;
}

/* Looking takes the loader's list lock, which would double the time of a dlsym. */
void notice_unloads_after_loads(void)
{
    static atomic_uint loads_noticed;
    unsigned loads = loads_announced;
    if (loads == loads_noticed && slow_reasons < SLOW_PAUSE && unseen_apis != EVERY_API)
        return;
    notice_unloads();
    loads_noticed = loads;
}

void calls_go_unseen(enum function function)
{
    const struct row *row = &function_rows[function];
    if ((row->flags & MAY_REGISTER || row->api == NVML) && !may_go_unseen(row->api)) {
        unseen_apis |= 1 << row->api;
        loads_announced++;
    }
}
