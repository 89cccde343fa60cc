/* The ways in on x86-64. entry.h says what they do; C cannot promise the jumps that they need. */
#include "base/process.h"
#include "loader/binding.h"
#include "loader/thunks.h"

#include <cet.h>

        .text
        .hidden slow_reasons, export_bindings, thunks

/* These find their caller by the return address, so the real one must be jumped to, not called. */
.macro routed name
        .globl  \name
        .type   \name, @function
        .p2align 4
\name:  .cfi_startproc
        _CET_ENDBR
        mov     (%rsp), %rdx            /* the caller */
        push    %rsi
        .cfi_adjust_cfa_offset 8
        call    \name\()_route
        pop     %rsi
        .cfi_adjust_cfa_offset -8
        mov     %rdx, %rdi              /* route.first */
        jmp     *%rax                   /* route.next */
        .cfi_endproc
        .size   \name, . - \name
.endm

        routed  dlsym
        routed  dlopen

        .globl  dlmopen                 /* the same, but it has a third argument to keep */
        .type   dlmopen, @function
dlmopen:
        .cfi_startproc
        _CET_ENDBR
        .irp    register, %rsi, %rdx, %rdx
        push    \register
        .cfi_adjust_cfa_offset 8
        .endr
        call    dlmopen_route
        mov     %rdx, %rdi
        .irp    register, %rdx, %rdx, %rsi
        pop     \register
        .cfi_adjust_cfa_offset -8
        .endr
        jmp     *%rax
        .cfi_endproc
        .size   dlmopen, . - dlmopen

/* Puts the real function of the caller's record at `at` in %rax, as binding_find does. Goes to
 * `other` if the record is not that of the return address, which is in `caller`. */
.macro take_real at, caller, other, none
        cmp     (\at), \caller
        jb      \other
        cmp     CALLER_END(\at), \caller
        jae     \other
        cmp     (\at), \caller
        jb      \other
        mov     CALLER_REAL(\at), %rax
        test    %rax, %rax
        jz      \none
.endm

/* Looks through the binding in %r11, and runs `finish` with the real function in %rax.
 * The slow reasons in `harmless` need no more care than that. */
.macro search caller, harmless, finish:vararg
        testl   $~\harmless, slow_reasons(%rip)
        jnz     by_export
        mov     (%rsp), \caller
        mov     %r11, %rax
1:      take_real %rax, \caller, 2f, by_export
        \finish
2:      mov     CALLER_NEXT(%rax), %rax
        test    %rax, %rax
        jnz     1b
        jmp     by_export
.endm

.macro jump_to_hook
        mov     %rax, %r9
        jmp     *%r10
.endm

        .p2align 6
to_real:
        .cfi_startproc
        search  %r10, SLOW_OFF, jmp *%rax

        .p2align 6
to_hook:                                /* which is in %r10, and records by itself */
        search  %r9, (SLOW_OFF|SLOW_OBSERVING), jump_to_hook

        .globl  thunk_without_hook
        .hidden thunk_without_hook
thunk_without_hook:
        _CET_ENDBR
        mov     %r10, %r9
        lea     enter_by_thunk(%rip), %rax
        jmp     gather
by_export:
        lea     enter_by_export(%rip), %rax
gather:                                 /* calls %rax with %r11, the arguments and the caller */
        sub     $8, %rsp
        .cfi_adjust_cfa_offset 8
        .irp    argument, 24(%rsp), 24(%rsp), %r9, %r8, %rcx, %rdx, %rsi, %rdi
        pushq   \argument
        .cfi_adjust_cfa_offset 8
        .endr
        mov     %r11, %rdi
        mov     %rsp, %rsi
        mov     72(%rsp), %rdx
        call    *%rax
        add     $72, %rsp
        .cfi_adjust_cfa_offset -72
        ret
        .cfi_endproc

/* A guarded function may take any arguments, so all registers that can hold one are kept. */
        .globl  thunk_guard, thunk_forward
        .hidden thunk_guard, thunk_forward
thunk_guard:
        .cfi_startproc
        _CET_ENDBR
        .irp    register, %r9, %r10, %r8, %rcx, %rdx, %rsi, %rdi
        push    \register
        .cfi_adjust_cfa_offset 8
        .endr
        mov     %r11, %rdi
        mov     %rsp, %rsi
        sub     $64, %rsp
        .cfi_adjust_cfa_offset 64
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movq    %xmm\n, 8*\n(%rsp)
        .endr
        call    enter_by_guard
        .irp    n, 0, 1, 2, 3, 4, 5, 6, 7
        movq    8*\n(%rsp), %xmm\n
        .endr
        add     $64, %rsp
        .cfi_adjust_cfa_offset -64
        .irp    register, %rdi, %rsi, %rdx, %rcx, %r8, %r10, %r9
        pop     \register
        .cfi_adjust_cfa_offset -8
        .endr
        test    %eax, %eax
        jz      thunk_forward
        ret
thunk_forward:
        _CET_ENDBR
        mov     %r9, %r11
        mov     %r10, %r9
        jmp     *%r11
        .cfi_endproc

/* The first caller is served here: a jump to shared code would double what the call is slowed by. */
.macro FORWARD binding, hook
        _CET_ENDBR
        lea     \binding(%rip), %r11
        testl   $~SLOW_OFF, slow_reasons(%rip)
        jnz     1f
        mov     (%rsp), %r10
        take_real %r11, %r10, 1f, 1f
        jmp     *%rax
1:      jmp     to_real
.endm

.macro WATCH binding, hook
        _CET_ENDBR
        lea     \binding(%rip), %r11
        jmp     by_export
.endm

.macro HOOK binding, hook
        _CET_ENDBR
        mov     \binding+BINDING_FOR_EVERYONE(%rip), %r9
        test    %r9, %r9
        jnz     \hook
        lea     \binding(%rip), %r11
        lea     \hook(%rip), %r10
        jmp     to_hook
.endm

#define EXPORT_ALIGNMENT 6
#include "exports.inc"

        .globl  thunk_code, thunk_code_end
        .hidden thunk_code, thunk_code_end
        .p2align 6
thunk_code:
        .cfi_startproc
        .set    thunk, 0
        .rept   THUNK_COUNT
        _CET_ENDBR
        lea     thunks+thunk*THUNK_SIZE(%rip), %r11
        mov     %r9, %r10
        mov     THUNK_REAL(%r11), %r9
        jmp     *(%r11)
        .p2align 3
        .set    thunk, thunk + 1
        .endr
        .cfi_endproc
thunk_code_end:

        .section .note.GNU-stack, "", %progbits
