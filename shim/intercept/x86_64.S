/* The ways in on x86-64. entry.h says what they do; C cannot promise the jumps that they need. */
#include "base/process.h"
#include "elf/binding.h"
#include "elf/thunks.h"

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

/* Finds the caller's real function in the binding, as binding_find does, and jumps to `target` with
 * that in `real`. The slow reasons up to `harmless` need no more care than that.
 * Each export has its own copy, of one cache line: a jump to shared code would double what a call
 * is slowed by. */
.macro search binding, harmless, real, target
        lea     \binding(%rip), %r11
        cmpl    $\harmless, slow_reasons(%rip)
        ja      3f
        mov     (%rsp), %r10
        mov     %r11, %rax
1:      cmp     (%rax), %r10
        jb      2f
        cmp     CALLER_END(%rax), %r10
        jae     2f
        cmp     (%rax), %r10
        jb      2f
        mov     CALLER_REAL(%rax), \real
        test    \real, \real
        jz      3f
        jmp     \target
2:      mov     CALLER_NEXT(%rax), %rax
        test    %rax, %rax
        jnz     1b
3:      jmp     by_export
.endm

        .globl  thunk_without_hook
        .hidden thunk_without_hook
thunk_without_hook:
        .cfi_startproc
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

.macro FORWARD binding, hook
        _CET_ENDBR
        search  \binding, SLOW_OFF, %rax, *%rax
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
        search  \binding, (SLOW_OFF|SLOW_OBSERVING), %r9, \hook /* which records by itself */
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
