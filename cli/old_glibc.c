/* Lets a command that was built on a new glibc run on 2.28, that of Red Hat 8.
 *
 * The linker binds each call to the newest version of its function. A definition here takes the
 * calls instead, also those of the static libraries, and passes them to the version that every
 * glibc has. Before 2.34 some of those are in libdl and libpthread, so build.mk links both. */
#include <features.h>

#if defined __x86_64__
#define FIRST_VERSION "GLIBC_2.2.5"
#define JUMP_TO(name) "endbr64; jmp " name "@PLT"
#define STAT_LAYOUT 1
#elif defined __aarch64__
#define FIRST_VERSION "GLIBC_2.17"
#define JUMP_TO(name) "hint 34 /* bti c */; b " name
#define STAT_LAYOUT 0
#endif

/* Makes old_NAME stand for the first version of NAME. */
#define OLD(name) __asm__(".symver old_" #name ", " #name "@" FIRST_VERSION)

/* Defines NAME as a jump to old_TARGET, which needs no prototype and keeps the return address. */
#define REDIRECT(name, target)                                                                 \
    __asm__(".pushsection .text; .balign 4; .globl " #name "; .hidden " #name "; .type " #name \
            ", %function; " #name ": " JUMP_TO("old_" #target) "; .popsection")

#define USE_OLD(name) \
    OLD(name);        \
    REDIRECT(name, name)

#define HIDDEN __attribute__((visibility("hidden")))

/* When `make dist` names a function that is too new, and only its version changed, add it here. */
USE_OLD(dlclose);
USE_OLD(dlerror);
USE_OLD(dlopen);
USE_OLD(dlsym);
USE_OLD(exp);
USE_OLD(fmod);
USE_OLD(hypot);
USE_OLD(log);
USE_OLD(pow);
USE_OLD(pthread_create);
USE_OLD(pthread_detach);
USE_OLD(pthread_join);
USE_OLD(pthread_once);
USE_OLD(pthread_rwlock_destroy);
USE_OLD(pthread_rwlock_init);
USE_OLD(pthread_rwlock_rdlock);
USE_OLD(pthread_rwlock_tryrdlock);
USE_OLD(pthread_rwlock_unlock);
USE_OLD(pthread_rwlock_wrlock);
USE_OLD(pthread_sigmask);

#if __GLIBC_PREREQ(2, 38)
/* The headers rename these to versions that also read binary numbers, such as 0b101. */
#define USE_BEFORE_C23(name) \
    OLD(name);               \
    REDIRECT(__isoc23_##name, name)

USE_BEFORE_C23(fscanf);
USE_BEFORE_C23(sscanf);
USE_BEFORE_C23(strtol);
USE_BEFORE_C23(strtoll);
USE_BEFORE_C23(strtoul);
USE_BEFORE_C23(strtoull);
#endif

#if __GLIBC_PREREQ(2, 33)
#include <linux/fcntl.h>

/* The stat family used to be inline calls of one function. <sys/stat.h> is left out because it
 * would declare these as visible. */
struct stat;

int old___fxstatat(int layout, int directory, const char *path, struct stat *status, int flags);
#ifdef __x86_64__
__asm__(".symver old___fxstatat, __fxstatat@GLIBC_2.4");
#else
OLD(__fxstatat);
#endif

HIDDEN int fstatat(int directory, const char *path, struct stat *status, int flags)
{
    return old___fxstatat(STAT_LAYOUT, directory, path, status, flags);
}

HIDDEN int stat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, path, status, 0);
}

HIDDEN int lstat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

int old___fxstat(int layout, int file, struct stat *status);
OLD(__fxstat);

HIDDEN int fstat(int file, struct stat *status)
{
    return old___fxstat(STAT_LAYOUT, file, status);
}
#endif

#if __GLIBC_PREREQ(2, 34)
typedef void constructor(int argc, char **argv, char **environment);

extern HIDDEN constructor _init, *__init_array_start[], *__init_array_end[];

static void run_constructors(int argc, char **argv, char **environment)
{
    _init(argc, argv, environment);
    for (constructor **next = __init_array_start; next < __init_array_end; next++)
        (*next)(argc, argv, environment);
}

int old___libc_start_main(void *main, int argc, char **argv, constructor *init, void *fini,
                          void *loader_fini, void *stack_end);
OLD(__libc_start_main);

/* The new start file passes no `init`, and an old glibc would then run no constructor. */
HIDDEN int __libc_start_main(void *main, int argc, char **argv, constructor *init, void *fini,
                             void *loader_fini, void *stack_end)
{
    (void)init;
    return old___libc_start_main(main, argc, argv, run_constructors, fini, loader_fini, stack_end);
}
#endif
