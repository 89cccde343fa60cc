/* The loader first compares names. Failing that it finds the file, and takes any object that it has
 * already loaded from that file, under whatever name. */
#include "dependency.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

/* Shorter than PATH_MAX, because threads' stacks may be small. */
struct path {
    char text[1024];
    size_t length;
};

static bool append(struct path *path, const char *text, size_t length)
{
    if (length >= sizeof path->text - path->length)
        return false;
    memcpy(path->text + path->length, text, length);
    path->text[path->length += length] = '\0';
    return true;
}

static bool append_origin(struct path *path, const struct object *object)
{
    const char *slash = strrchr(object->path, '/');
    return slash && append(path, object->path, slash - object->path);
}

/* Of the loader's variables only $ORIGIN is known here. The others lead to no file. */
static bool expand(struct path *path, const struct object *parent, const char *text, size_t length)
{
    size_t origin = strncmp(text, "$ORIGIN", 7) == 0     ? 7
                    : strncmp(text, "${ORIGIN}", 9) == 0 ? 9
                                                         : 0;
    path->length = 0;
    return (!origin || append_origin(path, parent)) && append(path, text + origin, length - origin);
}

static bool is_from_file(const struct object *object, void *argument)
{
    const struct stat *file = argument;
    if (!strchr(object->path, '/'))
        return false;
    struct stat its = status_at(AT_FDCWD, object->path, 0);
    return its.st_mode && its.st_dev == file->st_dev && its.st_ino == file->st_ino;
}

static bool loaded_from(const struct path *path, struct object *found)
{
    struct stat file = status_at(AT_FDCWD, path->text, 0);
    return file.st_mode && object_find(is_from_file, &file, found);
}

NOINLINE bool find_by_path(const struct object *parent, const char *need, struct object *found)
{
    struct path path;
    return expand(&path, parent, need, strlen(need)) && loaded_from(&path, found);
}

NOINLINE bool find_in(const char *directories, const struct object *parent, const char *need,
                      struct object *found)
{
    struct path path;
    for (const char *at = directories, *end; at && *at; at = end + (*end == ':')) {
        end = strchrnul(at, ':');
        if (expand(&path, parent, at, end - at) && (end == at || append(&path, "/", 1)) &&
            append(&path, need, strlen(need)) && loaded_from(&path, found))
            return true;
    }
    return false;
}

static const char *search_path(const struct object *object, ElfW(Sxword) tag)
{
    size_t offset = object_number(object, tag);
    return offset ? object_string(object, offset) : NULL;
}

static bool find_by_file(const struct object *parent, const char *need, struct object *found)
{
    if (strchr(need, '/'))
        return find_by_path(parent, need, found) ||
               (strchr(need, '$') && object_named(basename(need), found));
    const char *runpath = search_path(parent, DT_RUNPATH);
    return (!runpath && find_in(search_path(parent, DT_RPATH), parent, need, found)) ||
           find_in(secure_getenv("LD_LIBRARY_PATH"), parent, need, found) ||
           find_in(runpath, parent, need, found);
}

bool dependency_of(const struct object *parent, const char *need, struct object *found)
{
    if (object_named(need, found))
        return true;
    int saved_errno = errno;
    bool is_found = find_by_file(parent, need, found);
    errno = saved_errno;
    return is_found;
}
