#include "doctor/program.h"

#include "base/memory.h"
#include "base/text.h"
#include "profile/runtime.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_INTERPRETERS = 4 }; /* the kernel's limit too */

static void found(struct program *program, const char *finding)
{
    const char **slot = program->findings;
    while (*slot && slot < program->findings + MAX_FINDINGS - 1)
        slot++;
    *slot = finding;
}

static void found_runtime(struct program *program, const char *linkage, int version)
{
    program->links_vendor = true;
    program->runtime = linkage;
    program->runtime_version = version;
    found(program,
          format("links CUDA runtime %s(%s)", version ? format("%d ", version) : "", linkage));
    if (version >= 13)
        found(program,
              "gains little on cudaGetDeviceProperties, which is cheap from runtime 13 on");
}

static void found_library(struct program *program, const char *library)
{
    static const struct {
        const char *prefix, *name;
    } vendors[] = {{"libcuda.so", "the CUDA driver"},
                   {"libOpenCL", "OpenCL"},
                   {"libnvidia-ml", "NVML"},
                   {"libcnrt", "Cambricon's CNRT"}};
    for (size_t i = 0; i < COUNT(vendors); i++)
        if (starts_with(library, vendors[i].prefix)) {
            program->links_vendor = true;
            found(program, format("links %s (%s)", vendors[i].name, library));
        }
    const char *version = strstr(library, ".so.");
    if (starts_with(library, "libcudart"))
        found_runtime(program, "shared", version ? (int)strtol(version + 4, NULL, 10) : 0);
    if (starts_with(library, "libasan") || starts_with(library, "libclang_rt.asan"))
        found(program, "uses a shared AddressSanitizer: `propcache run` sees to that, but a bare "
                       "LD_PRELOAD must name it first");
}

static void read_needed(struct program *program, Elf *elf, Elf_Data *data, size_t strings)
{
    GElf_Dyn entry;
    for (int i = 0; gelf_getdyn(data, i, &entry); i++) {
        const char *name = elf_strptr(elf, strings, entry.d_un.d_val);
        if (entry.d_tag == DT_NEEDED && name)
            found_library(program, name);
    }
}

static bool defines(Elf *elf, const char *wanted)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (symbol.st_shndx != SHN_UNDEF && name && strcmp(name, wanted) == 0)
                return true;
        }
    }
    return false;
}

/* A static runtime states no version, but it names the driver's functions that it will ask for,
 * also when it is stripped. */
static void find_static_runtime(struct program *program, Elf *elf)
{
    if (!defines(elf, "cudaGetDevice") && !holds_static_runtime(elf))
        return;
    int version = holds_text(elf, "cuGetProcAddress_v2") ? 12 : 11;
    if (holds_text(elf, "cuCtxGetDevice_v2") && !defines(elf, "cudaGetDeviceProperties_v2"))
        version = 13;
    found_runtime(program, "static", version);
}

static const char *loader_of(Elf *elf)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    GElf_Phdr segment;
    for (int i = 0; bytes && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP && segment.p_offset < size)
            return format("%.*s", (int)strnlen(bytes + segment.p_offset, size - segment.p_offset),
                          bytes + segment.p_offset);
    return NULL;
}

static void inspect_elf(struct program *program, Elf *elf, const GElf_Ehdr *header)
{
    extern const ElfW(Ehdr) own __asm__("__ehdr_start");
    bool needs_libraries = false;
    GElf_Shdr section_header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &section_header) && section_header.sh_type == SHT_DYNAMIC) {
            Elf_Data *data = elf_getdata(section, NULL);
            GElf_Dyn first;
            needs_libraries = gelf_getdyn(data, 0, &first) && first.d_tag == DT_NEEDED;
            read_needed(program, elf, data, section_header.sh_link);
        }
    if (!program->runtime)
        find_static_runtime(program, elf);
    if (defines(elf, "__asan_init"))
        found(program, "has AddressSanitizer linked in, which works with the preload");
    if (!program->links_vendor)
        found(program, "links no GPU library itself; one that it loads is intercepted too");

    const char *loader = loader_of(elf);
    if (header->e_machine != own.e_machine || header->e_ident[EI_CLASS] != own.e_ident[EI_CLASS])
        program->obstacle = "is built for another architecture";
    else if (loader && strstr(loader, "ld-musl"))
        program->obstacle = "uses musl, and the library needs glibc";
    else if (!loader && needs_libraries)
        found(program, "is a shared library, so it depends on the program that loads it");
    else if (!loader)
        program->obstacle = "is a static executable, which loads no library";
}

/* The loader ignores LD_PRELOAD in a program that gains privileges. */
static void check_privileges(struct program *program, int file, const struct stat *status)
{
    const char *privilege = NULL;
    bool gains = false;
    if (status->st_mode & S_ISUID) {
        privilege = "is setuid";
        gains = status->st_uid != getuid();
    } else if (status->st_mode & S_ISGID) {
        privilege = "is setgid";
        gains = status->st_gid != getgid();
    } else if (fgetxattr(file, "security.capability", NULL, 0) > 0) {
        privilege = "has file capabilities";
        gains = getuid() != 0;
    }
    if (gains)
        program->obstacle = format("%s, so the loader ignores LD_PRELOAD", privilege);
    else if (privilege)
        found(program, format("%s, so the loader ignores LD_PRELOAD for other users", privilege));
}

const char *search_path(const char *name)
{
    const char *list = getenv("PATH");
    if (strchr(name, '/'))
        return name;
    for (char *rest = format("%s", list ? list : "/bin:/usr/bin"); rest;) {
        const char *directory = strsep(&rest, ":");
        const char *path = format("%s/%s", *directory ? directory : ".", name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
    }
    return name;
}

/* The program that a #! line names, looking through env and its options. NULL if there is none. */
static const char *interpreter_of(int file)
{
    char *line = allocate(256), *rest;
    if (pread(file, line, 255, 0) < 2 || !starts_with(line, "#!"))
        return NULL;
    line[strcspn(line, "\r\n")] = 0;
    const char *word = strtok_r(line + 2, " \t", &rest);
    if (word && strcmp(basename(word), "env") == 0)
        while ((word = strtok_r(NULL, " \t", &rest)) && (*word == '-' || strchr(word, '=')))
            continue;
    return word;
}

/* Returns the interpreter if it is a script. */
static const char *inspect_file(struct program *program, const char *path)
{
    struct stat status;
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0) {
        program->error = errno;
        return NULL;
    }
    const char *interpreter = interpreter_of(file);
    Elf *elf = S_ISREG(status.st_mode) ? elf_begin(file, ELF_C_READ_MMAP, NULL) : NULL;
    GElf_Ehdr header;
    if (gelf_getehdr(elf, &header) && (header.e_type == ET_EXEC || header.e_type == ET_DYN)) {
        inspect_elf(program, elf, &header);
        check_privileges(program, file, &status);
    } else if (!interpreter) {
        program->obstacle = S_ISDIR(status.st_mode) ? "is a directory"
                                                    : "is neither an ELF program nor a #! script";
    }
    elf_end(elf);
    close(file);
    return interpreter;
}

const struct program *inspect_program(const char *name)
{
    struct program *program = allocate(sizeof *program);
    program->path = search_path(name);
    elf_version(EV_CURRENT);
    const char *interpreter = inspect_file(program, program->path);
    for (int depth = 0; interpreter && depth < MAX_INTERPRETERS; depth++) {
        const char *path = search_path(interpreter);
        found(program, format("is a script for %s, of which the following holds", path));
        interpreter = inspect_file(program, path);
        if (program->error)
            program->obstacle = format("cannot be read: %s", strerror(program->error));
        if (program->obstacle)
            program->obstacle = format("is a script for %s, which %s", path, program->obstacle);
        program->error = 0;
    }
    return program;
}
