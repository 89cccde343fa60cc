/* The library's one lock, its bounded waits, and what both mean for fork. */
#pragma once

#include "base.h"

/* Guards every table's writers. It is never held across a call into the loader, the allocator or
 * a vendor. It fails where waiting could hang: in a fork handler, or if this thread holds it. */
__attribute__((warn_unused_result)) bool lock_take(void);
void lock_release(void);

/* For a caller that must forget something. What cannot be forgotten must never be used. */
__attribute__((warn_unused_result)) bool lock_take_or_turn_off(void);

/* Sleeps for a moment, and returns true, unless the deadline on now_ns() has passed. */
bool nap_until(int64_t deadline_ns);

/* Brackets a call that takes the loader's list lock. glibc leaves that lock held in a child that
 * was forked meanwhile, so fork waits for these. */
void fork_block(void);
void fork_unblock(void);

/* What pthread_atfork calls. That wrapper is linked in, and its import of this would be strong. */
__attribute__((weak)) int __register_atfork(void (*before)(void), void (*in_parent)(void),
                                            void (*in_child)(void), void *owner);

void lock_before_fork(void);
void lock_after_fork(bool in_child);
