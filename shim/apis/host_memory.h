/* The memory that cannot become a device's: the heap, and the calling thread's own stack.
 *
 * Only cuMemHostRegister makes CUDA know an address there. So an address is plain host memory if no
 * such call has ever touched its page, and if no such call could have gone unseen. Any other
 * mapping can be unmapped and come back as a device buffer, so nothing is said of it. */
#pragma once

#include "loader/loads.h"

enum place {
    ELSEWHERE,
    UNCONFIRMED, /* host_memory_confirm can tell */
    PLAIN_HOST,
};

enum { REGISTERED_LIMIT = 16 };

extern HIDDEN struct host_memory {
    atomic_uintptr_t heap_start; /* all ones until it is known */
    atomic_bool heap_is_confirmed;
    atomic_uint loads_surveyed; /* loads_announced + 1, when the objects were last looked at */
    /* Ranges only grow, so a reader may mix a range's old end with its new start. */
    atomic_uint registered_count;
    struct range {
        atomic_uintptr_t start, end;
    } registered[REGISTERED_LIMIT];
} host_memory;

extern HIDDEN _Thread_local struct own_stack {
    uintptr_t start, size;
    uintptr_t unsure_start,
        unsure_size; /* a stack pointer in here may be on a part not yet known */
    bool is_confirmed;
} own_stack;

/* glibc's own record of the break. Calling sbrk would cost all the gain: UCX and Open MPI patch it.
 */
extern void *volatile __curbrk __attribute__((weak));

INLINE bool is_on_heap(word address)
{
    return load_relaxed(&host_memory.heap_start) < address &&
           address < (word)__atomic_load_n(&__curbrk, __ATOMIC_RELAXED);
}

INLINE bool was_registered(word address)
{
    /* Pairs with the store in note_range, which fills a range in before it counts it. */
    for (unsigned i = load_acquire(&host_memory.registered_count); i-- > 0;)
        if (load_relaxed(&host_memory.registered[i].start) <= address &&
            address < load_relaxed(&host_memory.registered[i].end))
            return true;
    return false;
}

INLINE bool stack_needs_measuring(void)
{
    return (word)__builtin_frame_address(0) - own_stack.unsure_start < own_stack.unsure_size;
}

INLINE enum place host_memory_place(word address)
{
    bool on_heap = is_on_heap(address);
    if (!on_heap && address - own_stack.start >= own_stack.size)
        return unlikely(stack_needs_measuring()) ? UNCONFIRMED : ELSEWHERE;
    if (unlikely(was_registered(address) || may_go_unseen(CUDA_DRIVER)))
        return ELSEWHERE;
    bool is_confirmed =
        on_heap ? load_relaxed(&host_memory.heap_is_confirmed) : own_stack.is_confirmed;
    /* Pairs with the store in survey_objects, which comes after what it found. */
    return likely(is_confirmed &&
                  load_acquire(&host_memory.loads_surveyed) == load_relaxed(&loads_announced) + 1)
               ? PLAIN_HOST
               : UNCONFIRMED;
}

void host_memory_find_heap(void);

/* Whether this is plain host memory, doing what it takes to tell. `driver` is any of its functions.
 */
bool host_memory_confirm(word address, const void *driver);
