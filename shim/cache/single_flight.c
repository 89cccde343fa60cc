#include "single_flight.h"

#include "base/lock.h"

#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PATIENCE = 100 * MILLISECOND }; /* a real call takes tens on a shared GPU */
enum { ROOMS = 64 };

/* A key takes the first free room from the one that its hash names. */
static struct waiting_room {
    uint64_t hash;
    int64_t deadline_ns; /* the room is free from then on */
    atomic_uint turns_ended;
} rooms[ROOMS];

/* The keys whose last call left nothing to share, or left it too late. A stale or lost entry only
 * costs or saves one wait. */
static _Atomic uint64_t failures[ROOMS];
static bool was_used;

static uint64_t hash_of(struct key key)
{
    return mix(mix(mix(0, (uintptr_t)key.real), key.device), key.variant);
}

/* The room in which this key is being asked, or else a free one, or NULL. */
static struct waiting_room *room_for(uint64_t hash, int64_t now)
{
    struct waiting_room *vacant = NULL;
    for (unsigned i = 0; i < ROOMS; i++) {
        struct waiting_room *room = &rooms[(hash + i) % ROOMS];
        if (room->deadline_ns > now && room->hash == hash)
            return room;
        if (room->deadline_ns <= now && !vacant)
            vacant = room;
    }
    return vacant;
}

/* Unlike libc's waits, no cancellation point. */
static void futex(atomic_uint *address, int operation, unsigned value, int64_t timeout_ns)
{
    int saved_errno = errno;
    syscall(SYS_futex, address, operation, value, &(struct timespec){.tv_nsec = timeout_ns});
    errno = saved_errno;
}

/* The low bit of turns_ended says that a thread is asleep, so that most turns need no wake-up. */
enum { HAS_SLEEPER = 1, ONE_TURN = 2 };

struct turn turn_take(struct key key)
{
    uint64_t hash = hash_of(key);
    if (load_relaxed(&failures[hash % ROOMS]) == hash || !lock_take())
        return (struct turn){NULL, now_ns() + PATIENCE};
    was_used = true;
    int64_t now = now_ns();
    struct waiting_room *room = room_for(hash, now);
    if (!room || room->deadline_ns <= now) {
        if (room) {
            room->hash = hash;
            room->deadline_ns = now + PATIENCE;
        }
        lock_release();
        return (struct turn){room, now + PATIENCE};
    }
    int64_t deadline = room->deadline_ns;
    unsigned seen = atomic_fetch_or(&room->turns_ended, HAS_SLEEPER) | HAS_SLEEPER;
    lock_release();
    while (room->turns_ended == seen && (now = now_ns()) < deadline)
        futex(&room->turns_ended, FUTEX_WAIT_PRIVATE, seen, deadline - now);
    return (struct turn){NULL, now_ns() + PATIENCE};
}

void turn_end(struct turn turn, struct key key, bool can_be_shared)
{
    bool was_of_use = can_be_shared && now_ns() < turn.deadline_ns;
    uint64_t hash = hash_of(key);
    _Atomic uint64_t *failure = &failures[hash % ROOMS];
    if (was_of_use == (load_relaxed(failure) == hash))
        store_relaxed(failure, was_of_use ? 0 : hash);
    if (!turn.room || !lock_take())
        return;
    unsigned before = 0;
    if (turn.room->deadline_ns == turn.deadline_ns) { /* or else another thread has it by now */
        turn.room->deadline_ns = 0;
        before = turn.room->turns_ended;
        turn.room->turns_ended = (before & ~HAS_SLEEPER) + ONE_TURN;
    }
    lock_release();
    if (before & HAS_SLEEPER)
        futex(&turn.room->turns_ended, FUTEX_WAKE_PRIVATE, INT_MAX, 0);
}

void turns_abandon(void)
{
    for (unsigned i = 0; was_used && i < ROOMS; i++)
        rooms[i].deadline_ns = 0;
}
