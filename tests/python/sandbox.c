/* sandbox RULE COMMAND...: runs the command under a seccomp filter. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { REFUSE = SECCOMP_RET_ERRNO | EPERM };

static int filter(unsigned call, unsigned action)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof steps / sizeof *steps, steps};
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

static int apply(const char *rule)
{
    if (strcmp(rule, "kill") == 0)
        return filter(SYS_process_vm_readv, SECCOMP_RET_TRAP);
    if (strcmp(rule, "refuse") == 0) /* and hide the filter, like a kernel without the call */
        return filter(SYS_process_vm_readv, REFUSE) || filter(SYS_prctl, REFUSE);
    if (strcmp(rule, "refuse-pipes-too") == 0)
        return filter(SYS_process_vm_readv, REFUSE) || filter(SYS_pipe2, REFUSE);
    errno = EINVAL;
    return -1;
}

int main(int count, char **arguments)
{
    if (count > 2 && prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 && apply(arguments[1]) == 0)
        execvp(arguments[2], arguments + 2);
    perror("sandbox");
    return 125;
}
