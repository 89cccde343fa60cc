#include "patch.h"

#include "base/lock.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* The loader rounds both ends of the RELRO range down, so a last part of a page stays writable. */
static bool is_relro(const struct object *object, uintptr_t page, uintptr_t page_size)
{
    for (unsigned i = 0; i < object->segment_count; i++) {
        const ElfW(Phdr) *segment = &object->segments[i];
        uintptr_t start = object->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && (start & -page_size) <= page &&
            page < (end & -page_size))
            return true;
    }
    return false;
}

static int protection_of(const ElfW(Phdr) * segment)
{
    return (segment->p_flags & PF_R ? PROT_READ : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static bool patch_page(char *page, size_t page_size, int protection, char *place, const char *bytes,
                       size_t size)
{
    bool is_protected = !(protection & PROT_WRITE);
    if (is_protected && mprotect(page, page_size, protection | PROT_WRITE) != 0)
        return false;
    memcpy(place, bytes, size);
    if (is_protected)
        mprotect(page, page_size, protection);
    return true;
}

bool object_patch(const struct object *object, void *place, const void *bytes, size_t size)
{
    const ElfW(Phdr) *segment = object_segment(object, place);
    uintptr_t page_size = getauxval(AT_PAGESZ);
    /* The lock keeps a second writer from protecting the page under the first. */
    bool is_locked = lock_take();
    bool is_patched = segment;
    for (size_t done = 0, part; is_patched && done < size; done += part) {
        uintptr_t at = (uintptr_t)place + done, page = at & -page_size;
        part = size - done < page + page_size - at ? size - done : page + page_size - at;
        is_patched =
            patch_page((char *)page, page_size,
                       is_relro(object, page, page_size) ? PROT_READ : protection_of(segment),
                       (char *)at, (const char *)bytes + done, part);
    }
    if (is_locked)
        lock_release();
    return is_patched;
}
