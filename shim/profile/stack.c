#include "stack.h"

#include "base/lock.h"
#include "common/names.h"
#include "elf/list_lock.h"
#include "go.h"
#include "profile.h"

#include <errno.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>

/* The first stack walk would load it, and wait for whoever runs a constructor. */
void profile_load_unwinder(void)
{
    int saved_errno = errno;
    void *address;
    if (settings.record.start)
        backtrace(&address, 1);
    errno = saved_errno;
}

/* Once a JIT has registered its frames, libgcc's unwinder takes a lock for each frame. A child can
 * inherit that lock held. */
static atomic_bool may_register_frames, was_forked;

void profile_note_import(const char *name)
{
    if (name_starts_with(name, "__register_frame"))
        may_register_frames = true;
}

void stack_after_fork(void)
{
    was_forked = true;
}

bool stack_take(struct stack *stack)
{
    void **addresses = stack->addresses;
    if (!list_lock_await()) /* the unwinder may take it */
        return false;
    fork_block();
    bool could_hang = may_register_frames && (was_forked || process_is_bare_child());
    int found = could_hang ? 0 : backtrace(addresses, OWN_FRAMES + RECORD_FRAMES);
    found += go_stack(addresses, found, OWN_FRAMES + RECORD_FRAMES);
    fork_unblock();

    int first = 0;
    while (first < found && !address_is_ours(addresses[first]))
        first++; /* a sanitizer's wrapper of backtrace */
    stack->depth = 0;
    for (int i = first; i < found && stack->depth < RECORD_FRAMES; i++)
        if (!address_is_ours(addresses[i]))
            addresses[stack->depth++] = addresses[i];
    stack->python_depth = python_stack(stack->python, RECORD_PYTHON_FRAMES);
    return true;
}

const char *module_path(const struct object *object, char *buffer)
{
    const char *name = *object->path ? object->path : "/proc/self/exe";
    return realpath(name, buffer) ? buffer : name;
}

void module_build_id(const struct object *object, char hex[BUILD_ID_SIZE])
{
    *hex = '\0';
    for (unsigned i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        uintptr_t at = object->bias + segment->p_vaddr, end = at + segment->p_memsz;
        uintptr_t padding = segment->p_align == 8 ? 7 : 3;
        while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const void *)at;
            const unsigned char *bytes =
                (void *)(((uintptr_t)(note + 1) + note->n_namesz + padding) & ~padding);
            at = ((uintptr_t)bytes + note->n_descsz + padding) & ~padding;
            if (note->n_type == NT_GNU_BUILD_ID && at <= end && note->n_descsz < BUILD_ID_SIZE / 2)
                for (size_t byte = 0; byte < note->n_descsz; byte++)
                    snprintf(hex + 2 * byte, 3, "%02x", bytes[byte]);
        }
    }
}
