#include "process.h"

struct settings settings;
atomic_uint slow_reasons = SLOW_UNSTARTED;

static _Thread_local unsigned own_pauses;

void process_pause(void)
{
    own_pauses++;
    slow_reasons += SLOW_PAUSE;
}

void process_resume(void)
{
    slow_reasons -= SLOW_PAUSE;
    own_pauses--;
}

bool process_may_answer(void)
{
    return !(slow_reasons & (SLOW_OFF | SLOW_UNSTARTED)) && !own_pauses;
}

void process_after_fork(void)
{
    slow_reasons = slow_reasons % SLOW_PAUSE + own_pauses * SLOW_PAUSE;
}
