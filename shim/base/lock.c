#include "lock.h"

#include "process.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FORK_PATIENCE = 200 * MILLISECOND };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int cancel_state; /* the holder's */
static atomic_uint forks, fork_blockers;

static _Thread_local struct {
    bool locked, forking;
    unsigned fork_blocks;
} own;

bool lock_take(void)
{
    if (own.locked || own.forking)
        return false;
    own.locked = true;
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_mutex_lock(&mutex);
    cancel_state = state;
    return true;
}

bool lock_take_or_turn_off(void)
{
    bool locked = lock_take();
    if (!locked)
        slow_reasons |= SLOW_OFF;
    return locked;
}

void lock_release(void)
{
    int state = cancel_state;
    pthread_mutex_unlock(&mutex);
    own.locked = false;
    pthread_setcancelstate(state, &state);
}

bool nap_until(int64_t deadline_ns)
{
    if (now_ns() >= deadline_ns)
        return false;
    int saved_errno = errno;
    /* Unlike nanosleep(), no cancellation point. */
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 20000}, NULL);
    errno = saved_errno;
    return true;
}

/* Each side raises its own count before it reads the other's, so one of them sees the other. */
void fork_block(void)
{
    if (own.fork_blocks++)
        return;
    fork_blockers++;
    if (likely(!forks) || own.forking)
        return;
    int64_t deadline = now_ns() + FORK_PATIENCE;
    for (bool patient = true; patient && forks; fork_blockers++) {
        fork_blockers--;
        patient = nap_until(deadline);
    }
}

void fork_unblock(void)
{
    if (!--own.fork_blocks)
        fork_blockers--;
}

void lock_before_fork(void)
{
    own.forking = true;
    forks++;
    int64_t deadline = now_ns() + FORK_PATIENCE;
    while (fork_blockers > (own.fork_blocks > 0) && nap_until(deadline))
        ;
}

void lock_after_fork(bool in_child)
{
    own.forking = false;
    forks--;
    if (in_child) {
        forks = 0;
        fork_blockers = own.fork_blocks > 0;
        mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    }
}
