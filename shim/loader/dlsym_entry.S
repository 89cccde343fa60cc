/* dlsym finds its caller by the return address, so the real one must be jumped to, not called.
 * C cannot promise that. dlsym_route() decides where to go. */

#if defined(__x86_64__)
#include <cet.h>

        .text
        .globl  dlsym
        .type   dlsym, @function
        .p2align 4
dlsym:  .cfi_startproc
        _CET_ENDBR
        mov     (%rsp), %rdx            /* the caller */
        push    %rsi
        .cfi_adjust_cfa_offset 8
        call    dlsym_route
        pop     %rsi
        .cfi_adjust_cfa_offset -8
        mov     %rdx, %rdi              /* route.handle */
        jmp     *%rax                   /* route.next */
        .cfi_endproc

#elif defined(__aarch64__)

        .text
        .globl  dlsym
        .type   dlsym, %function
        .p2align 4
dlsym:  .cfi_startproc
        hint    34                      /* bti c */
        stp     x1, x30, [sp, -16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x30, -8
        mov     x2, x30                 /* the caller */
        bl      dlsym_route
        mov     x16, x0                 /* route.next, in a register that "bti c" accepts */
        mov     x0, x1                  /* route.handle */
        ldp     x1, x30, [sp], 16
        .cfi_restore x30
        .cfi_def_cfa_offset 0
        br      x16
        .cfi_endproc

#ifdef __ARM_FEATURE_BTI_DEFAULT
        .pushsection .note.gnu.property, "a"
        .p2align 3
        .long   4, 16, 5                /* NT_GNU_PROPERTY_TYPE_0 */
        .asciz  "GNU"
        .long   0xc0000000, 4, 1, 0     /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI */
        .popsection
#endif

#else
#error "dlsym's entry is written for x86-64 and aarch64"
#endif

        .size   dlsym, . - dlsym
        .section .note.GNU-stack, "", %progbits
