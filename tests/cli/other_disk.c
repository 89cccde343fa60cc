/* Preloaded, this makes every file system look like NFS, where records are not mapped. */
#include <linux/magic.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

int fstatfs(int file, struct statfs *disk)
{
    int result = (int)syscall(SYS_fstatfs, file, disk);
    disk->f_type = NFS_SUPER_MAGIC;
    return result;
}
