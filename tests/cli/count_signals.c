/* Waits for a SIGTERM, and then counts them until none has come for a while. */
#include <signal.h>
#include <stdio.h>

int main(void)
{
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    sigprocmask(SIG_BLOCK, &term, NULL);
    puts("ready");
    fflush(stdout);
    int count = 0;
    while (sigtimedwait(&term, NULL,
                        count ? &(struct timespec){0, 600000000} : &(struct timespec){10, 0}) > 0)
        count++;
    printf("%d\n", count);
}
