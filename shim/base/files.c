#include "files.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct stat status_at(int directory, const char *path, int flags)
{
    struct stat status = {0};
    syscall(SYS_newfstatat, directory, path, &status, flags);
    return status;
}

void directory_each(int parent, const char *path, name_visitor *visit, void *argument)
{
    int directory = (int)syscall(SYS_openat, parent, path, O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return;
    _Alignas(struct dirent64) char names[1024];
    for (long size; (size = syscall(SYS_getdents64, directory, names, sizeof names)) > 0;)
        for (struct dirent64 *at = (void *)names; (char *)at < names + size;
             at = (void *)((char *)at + at->d_reclen))
            if (at->d_name[0] != '.')
                visit(directory, at->d_name, argument);
    syscall(SYS_close, directory);
}

void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
}
