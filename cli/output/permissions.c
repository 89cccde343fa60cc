#include "output/permissions.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <linux/limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Access lists are the attributes "system.*". The others are kept where that is allowed, but for
 * those that vouch for the old contents. */
static bool copy_attribute(int file, const char *path, const char *name)
{
    static char value[XATTR_SIZE_MAX];
    if (starts_with(name, "security.") && strcmp(name, "security.selinux") != 0)
        return true;
    ssize_t size = getxattr(path, name, value, sizeof value);
    return (size >= 0 && fsetxattr(file, name, value, size, 0) == 0) ||
           !starts_with(name, "system.");
}

static bool copy_attributes(int file, const char *path)
{
    static char names[XATTR_LIST_MAX];
    ssize_t size = listxattr(path, names, sizeof names);
    for (ssize_t at = 0; at < size; at += (ssize_t)strlen(names + at) + 1)
        if (!copy_attribute(file, path, names + at))
            return false;
    return true;
}

bool copy_permissions(int file, const char *path)
{
    struct stat old, new;
    if (stat(path, &old) != 0 || fstat(file, &new) != 0)
        return errno == ENOENT;
    fremovexattr(file, "system.posix_acl_access"); /* which its directory may have given it */
    bool same_owner = (old.st_uid == new.st_uid) && (old.st_gid == new.st_gid);
    return (same_owner || fchown(file, old.st_uid, old.st_gid) == 0) &&
           (old.st_mode == new.st_mode || fchmod(file, old.st_mode & 0777) == 0) &&
           copy_attributes(file, path);
}
