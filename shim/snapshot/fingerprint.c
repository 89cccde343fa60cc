/* A file that is absent counts as empty. Where order means nothing, hashes are added up. */
#include "fingerprint.h"

#include "base/files.h"
#include "base/memory.h"
#include "common/mps_daemon.h"
#include "common/names.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static char *library_path; /* a copy, because a program that sets its title overwrites the first */

bool fingerprint_prepare(void)
{
    const char *path = getenv("LD_LIBRARY_PATH") ?: "";
    library_path = memory_copy_text(path, strlen(path));
    return library_path != NULL;
}

static uint64_t mix_bytes(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = mix(hash, (unsigned char)bytes[i] + 1);
    return hash;
}

uint64_t fingerprint_of_file(const char *path)
{
    struct stat file = status_at(AT_FDCWD, path, 0);
    uint64_t hash = mix(mix(mix(1, file.st_dev), file.st_ino), file.st_size);
    hash = mix(mix(hash, file.st_mtim.tv_sec), file.st_mtim.tv_nsec);
    return mix(mix(hash, file.st_ctim.tv_sec), file.st_ctim.tv_nsec);
}

static uint64_t fingerprint_of_contents(int directory, const char *path)
{
    uint64_t hash = 1;
    char bytes[512];
    long file = syscall(SYS_openat, directory, path, O_NONBLOCK | O_CLOEXEC), length;
    while (file >= 0 && (length = syscall(SYS_read, file, bytes, sizeof bytes)) > 0)
        hash = mix_bytes(hash, bytes, length);
    if (file >= 0)
        syscall(SYS_close, file);
    return hash;
}

bool fingerprint_has_variable(const char *text)
{
    return name_starts_with(text, "CUDA_") || name_starts_with(text, "__CUDA_") ||
           name_starts_with(text, "NVIDIA_");
}

static uint64_t fingerprint_of_variables(void)
{
    uint64_t sum = 0;
    for (char **variable = environ; variable && *variable; variable++)
        sum += fingerprint_has_variable(*variable) ? mix_text(1, *variable) : 0;
    return sum;
}

/* Another preload can change the answers. This one cannot, however it is named. */
static uint64_t fingerprint_of_preloads(void)
{
    uint64_t hash = 1;
    for (const char *at = getenv("LD_PRELOAD") ?: ""; *(at += strspn(at, ": "));) {
        size_t length = strcspn(at, ": ");
        if (!memmem(at, length, "libpropcache", strlen("libpropcache")))
            hash = mix_bytes(hash, at, length);
        at += length;
    }
    return hash;
}

static void add_node(int directory, const char *name, void *sum)
{
    if (!name_starts_with(name, "nvidia") && strcmp(name, "dxg") != 0)
        return;
    struct stat node = status_at(directory, name, 0);
    uint64_t hash = mix(mix_text(1, name), node.st_rdev);
    *(uint64_t *)sum += mix(hash, syscall(SYS_faccessat, directory, name, R_OK | W_OK));
}

/* A MIG instance that is made again may have the same name and another size, but not the same time.
 */
static void add_instances(int directory, const char *name, void *sum)
{
    uint64_t hash = mix_text(1, name);
    if (name_starts_with(name, "gi") || name_starts_with(name, "ci")) {
        struct stat instance = status_at(directory, name, 0);
        hash = mix(mix(hash, instance.st_ctim.tv_sec), instance.st_ctim.tv_nsec);
    }
    uint64_t inner = 0;
    directory_each(directory, name, add_instances, &inner);
    *(uint64_t *)sum += mix(hash, inner);
}

static void add_gpu(int directory, const char *name, void *sum)
{
    char path[NAME_MAX + sizeof "/information"];
    snprintf(path, sizeof path, "%s/information", name);
    *(uint64_t *)sum += mix_text(fingerprint_of_contents(directory, path), name);
}

/* A cgroup can hide devices. In a cgroup namespace its name is "/", but then the container mounts
 * it at the usual place, where the inode is its number. A namespace's own number may be used again.
 */
static uint64_t fingerprint_of_cgroup(void)
{
    static const char places[][24] = {"/proc/self/ns/cgroup", "/sys/fs/cgroup",
                                      "/sys/fs/cgroup/devices"};
    uint64_t hash = fingerprint_of_contents(AT_FDCWD, "/proc/self/cgroup");
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        struct stat place = status_at(AT_FDCWD, places[i], 0);
        hash = mix(mix(hash, place.st_dev), place.st_ino);
    }
    return hash;
}

static uint64_t fingerprint_of_machine(void)
{
    uint64_t sum = 0;
    directory_each(AT_FDCWD, "/dev", add_node, &sum);
    directory_each(AT_FDCWD, "/dev/nvidia-caps", add_node, &sum);
    directory_each(AT_FDCWD, "/proc/driver/nvidia/gpus", add_gpu, &sum);
    directory_each(AT_FDCWD, "/proc/driver/nvidia/capabilities", add_instances, &sum);
    sum = mix(sum, fingerprint_of_contents(AT_FDCWD, "/proc/driver/nvidia/version"));
    sum = mix(sum, fingerprint_of_contents(AT_FDCWD, "/proc/sys/kernel/random/boot_id"));
    return mix(mix(sum, fingerprint_of_cgroup()), geteuid());
}

/* A search goes through the DT_RPATH of whatever loaded the runtime, up to the program. */
static bool add_search_path(const struct object *object, void *sum)
{
    size_t path = object_number(object, DT_RPATH);
    if (path)
        *(uint64_t *)sum += mix_text(*object->path ? mix_text(1, object->path)
                                                   : fingerprint_of_file("/proc/self/exe"),
                                     object_string(object, path));
    return false;
}

/* A runtime has yet to load the driver, so this stands for which one it would find. */
static uint64_t fingerprint_of_search(void)
{
    uint64_t hash = 1;
    object_find(add_search_path, &hash, NULL);
    for (const char *at = library_path; *at;) {
        char path[PATH_MAX];
        int length = (int)strcspn(at, ":;");
        snprintf(path, sizeof path, "%.*s%slibcuda.so.1", length, at, length ? "/" : "");
        hash = mix(hash, fingerprint_of_file(path));
        at += length + (at[length] != '\0');
    }
    return mix(hash, fingerprint_of_file("/etc/ld.so.cache"));
}

uint64_t fingerprint_for(const struct object *library, bool is_runtime)
{
    if (!*library->path || mps_daemon_runs())
        return 0;
    uint64_t hash =
        mix(fingerprint_of_file(library->path), is_runtime ? fingerprint_of_search() : 0);
    return mix(mix(mix(hash, fingerprint_of_variables()), fingerprint_of_preloads()),
               fingerprint_of_machine()) |
           1;
}
