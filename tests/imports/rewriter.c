/* Rewrites imports itself, in every object, and leaves their pages writable. It takes dlopen and
 * dlclose for libc's own, as UCX does, and wraps nvmlShutdown around what the slot had. */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *(*next_dlopen)(const char *, int);
static int (*next_dlclose)(void *), (*next_shutdown)(void);
static void **last_slot;

static int rewrite_object(struct dl_phdr_info *info, size_t size, void *unused);

static void *own_dlopen(const char *path, int flags)
{
    void *handle = next_dlopen(path, flags);
    dl_iterate_phdr(rewrite_object, NULL);
    return handle;
}

static int own_shutdown(void)
{
    puts("rewriter: shutdown");
    return next_shutdown();
}

static void rewrite_slot(const char *name, void **slot)
{
    void *own = strcmp(name, "dlopen") == 0         ? (void *)own_dlopen
                : strcmp(name, "dlclose") == 0      ? (void *)next_dlclose
                : strcmp(name, "nvmlShutdown") == 0 ? (void *)own_shutdown
                                                    : NULL;
    if (!own || *slot == own)
        return;
    if (own == own_shutdown)
        next_shutdown = *slot;
    mprotect((void *)((uintptr_t)slot & -(uintptr_t)getpagesize()), 1, PROT_READ | PROT_WRITE);
    *slot = own;
    last_slot = slot;
}

static int rewrite_object(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    uintptr_t tags[DT_NUM] = {0};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        const ElfW(Dyn) *at = (const void *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
        for (; info->dlpi_phdr[i].p_type == PT_DYNAMIC && at->d_tag; at++)
            if (at->d_tag < DT_NUM)
                tags[at->d_tag] = at->d_un.d_val;
    }
    const ElfW(Rela) *calls = (const void *)tags[DT_JMPREL];
    const ElfW(Sym) *symbols = (const void *)tags[DT_SYMTAB];
    for (size_t i = 0; calls && symbols && i < tags[DT_PLTRELSZ] / sizeof *calls; i++)
        rewrite_slot((char *)tags[DT_STRTAB] + symbols[ELF64_R_SYM(calls[i].r_info)].st_name,
                     (void **)(info->dlpi_addr + calls[i].r_offset));
    return 0;
}

void rewrite(void)
{
    next_dlopen = dlsym(RTLD_NEXT, "dlopen");
    next_dlclose = dlsym(RTLD_NEXT, "dlclose");
    dl_iterate_phdr(rewrite_object, NULL);
}

/* It counts on finding the page as it left it. */
void write_again(void)
{
    *(void *volatile *)last_slot = *last_slot;
}
