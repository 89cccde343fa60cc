/* The lock that glibc holds during dl_iterate_phdr, and while it adds or removes an object.
 *
 * A program may never take it, and this library must not hang where that program would not. Another
 * thread can hold it in a callback that waits for this one. In a child that was forked while any
 * thread held it, it stays locked for ever. So the library looks at the lock before it walks the
 * list. It only reads it. */
#pragma once

#include <stdbool.h>

/* At the start. If it is not found, as under musl, it counts as always free. */
void list_lock_find(void);

/* Waits until the lock is free, is this thread's, or has changed hands. If that takes too long, it
 * turns the cache off, because the loaded objects are no longer known, and returns false. */
bool list_lock_await(void);

void list_lock_after_fork(void);
