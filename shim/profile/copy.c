/* No thread can write the file later, so it is written while the program asks. After a burst of
 * queries the file lacks at most a fifth of the samples, however slow the disk is. Beyond that,
 * writing takes at most 1% of the time. */
#include "copy.h"

#include "base/lock.h"
#include "base/sanitizer.h"
#include "run.h"

#include <errno.h>
#include <unistd.h>

enum { PAUSE_PER_WRITE = 100, LEAST_PAUSE = 10 * MILLISECOND };

static _Atomic uint64_t samples, due_sample;
static _Atomic int64_t due_ns;

bool copy_write(struct record *source)
{
    if (source->storage != IN_COPIED_FILE || source->pid != getpid())
        return true;
    int saved_errno = errno;
    int64_t start = now_ns();
    __atomic_store_n(&source->header->seen_ns, clock_ns(CLOCK_REALTIME), __ATOMIC_RELAXED);
    int error = file_write(source->parts, source->header->size, sizeof *source->header);
    bool is_first_or_last = !due_ns || source->header->exited;
    if (error && (is_first_or_last || !file_lacks_descriptor(error)))
        run_warn_of_loss(error);
    int64_t end = now_ns(), pause = (end - start) * PAUSE_PER_WRITE;
    due_ns = end + (pause > LEAST_PAUSE ? pause : LEAST_PAUSE);
    due_sample = samples + samples / 4;
    errno = saved_errno;
    return !error;
}

bool copy_write_mismatch(struct record *source)
{
    if (copy_write(source))
        return true;
    int saved_errno = errno;
    file_flag_loss(); /* which a later write takes back */
    errno = saved_errno;
    return false;
}

static bool is_due(void)
{
    return samples > due_sample || now_ns() >= due_ns;
}

void copy_write_if_due(bool after_sample)
{
    if (after_sample)
        samples++;
    if (!is_due() || !lock_take())
        return;
    sanitizer_pause();
    if (is_due()) /* unless another thread has just written it */
        copy_write(record);
    sanitizer_resume();
    lock_release();
}

void copy_abandon(void)
{
    samples = 0;
    due_sample = 0;
    due_ns = 0;
}
