/* The ways in on aarch64. entry.h says what they do; C cannot promise the jumps that they need.
 * A jump through x16 is one that "bti c" accepts. */
#include "base/process.h"
#include "elf/binding.h"
#include "elf/thunks.h"

#define BTI_C hint 34

        .text
        .hidden slow_reasons, export_bindings, thunks

/* These find their caller by the return address, so the real one must be jumped to, not called. */
.macro routed name
        .globl  \name
        .type   \name, %function
        .p2align 4
\name:  .cfi_startproc
        BTI_C
        stp     x1, x30, [sp, -16]!
        .cfi_def_cfa_offset 16
        .cfi_offset x30, -8
        mov     x2, x30                 /* the caller */
        bl      \name\()_route
        mov     x16, x0                 /* route.next */
        mov     x0, x1                  /* route.first */
        ldp     x1, x30, [sp], 16
        .cfi_restore x30
        .cfi_def_cfa_offset 0
        br      x16
        .cfi_endproc
        .size   \name, . - \name
.endm

        routed  dlsym
        routed  dlopen

        .globl  dlmopen                 /* the same, but it has a third argument to keep */
        .type   dlmopen, %function
dlmopen:
        .cfi_startproc
        BTI_C
        stp     x1, x30, [sp, -32]!
        .cfi_def_cfa_offset 32
        .cfi_offset x30, -24
        str     x2, [sp, 16]
        bl      dlmopen_route
        mov     x16, x0
        mov     x0, x1
        ldr     x2, [sp, 16]
        ldp     x1, x30, [sp], 32
        .cfi_restore x30
        .cfi_def_cfa_offset 0
        br      x16
        .cfi_endproc
        .size   dlmopen, . - dlmopen

.macro address register, symbol
        adrp    \register, \symbol
        add     \register, \register, :lo12:\symbol
.endm

/* Puts the caller's real function in x16, from the binding in x17, as binding_find does.
 * The slow reasons in `harmless` need no more care than that. */
.macro find_real harmless
        address x9, slow_reasons
        ldar    w9, [x9]
        tst     w9, ~\harmless
        b.ne    by_export
        mov     x11, x17
        b       2f
1:      add     x9, x11, CALLER_NEXT
        ldar    x11, [x9]
        cbz     x11, by_export
2:      add     x13, x11, CALLER_END
        ldar    x12, [x11]
        ldar    x13, [x13]
        ldar    x14, [x11]
        cmp     x30, x12
        ccmp    x30, x14, 0, hs
        ccmp    x30, x13, 2, hs
        b.hs    1b
        ldr     x16, [x11, CALLER_REAL]
        cbz     x16, by_export
.endm

        .p2align 4
to_real:
        .cfi_startproc
        find_real SLOW_OFF
        br      x16

to_hook:                                /* which is in x10 */
        find_real (SLOW_OFF|SLOW_OBSERVING) /* a hook records by itself */
        mov     x5, x16
        mov     x16, x10
        br      x16

        .globl  thunk_without_hook
        .hidden thunk_without_hook
thunk_without_hook:
        BTI_C
        mov     x5, x10
        address x16, enter_by_thunk
        b       gather
by_export:
        address x16, enter_by_export
gather:                                 /* calls x16 with x17, the arguments and the caller */
        stp     x29, x30, [sp, -80]!
        .cfi_def_cfa_offset 80
        .cfi_offset x29, -80
        .cfi_offset x30, -72
        mov     x29, sp
        stp     x0, x1, [sp, 16]
        stp     x2, x3, [sp, 32]
        stp     x4, x5, [sp, 48]
        stp     x6, x7, [sp, 64]
        mov     x0, x17
        add     x1, sp, 16
        mov     x2, x30
        blr     x16
        ldp     x29, x30, [sp], 80
        .cfi_restore x29
        .cfi_restore x30
        .cfi_def_cfa_offset 0
        ret
        .cfi_endproc

/* A guarded function may take any arguments, so all registers that can hold one are kept. */
        .globl  thunk_guard, thunk_forward
        .hidden thunk_guard, thunk_forward
thunk_guard:
        .cfi_startproc
        BTI_C
        stp     x29, x30, [sp, -160]!
        .cfi_def_cfa_offset 160
        .cfi_offset x29, -160
        .cfi_offset x30, -152
        mov     x29, sp
.macro arguments pair
        \pair   x0, x1, [sp, 16]
        \pair   x2, x3, [sp, 32]
        \pair   x4, x10, [sp, 48]
        \pair   x6, x7, [sp, 64]
        \pair   x5, x17, [sp, 80]
        \pair   d0, d1, [sp, 96]
        \pair   d2, d3, [sp, 112]
        \pair   d4, d5, [sp, 128]
        \pair   d6, d7, [sp, 144]
.endm
        arguments stp
        mov     x0, x17
        add     x1, sp, 16
        bl      enter_by_guard
        mov     w9, w0
        arguments ldp
        ldp     x29, x30, [sp], 160
        .cfi_restore x29
        .cfi_restore x30
        .cfi_def_cfa_offset 0
        cbz     w9, thunk_forward
        mov     w0, w9
        ret
thunk_forward:
        BTI_C
        mov     x16, x5
        mov     x5, x10
        br      x16
        .cfi_endproc

.macro FORWARD binding, hook
        BTI_C
        address x17, \binding
        b       to_real
.endm

.macro WATCH binding, hook
        BTI_C
        address x17, \binding
        b       by_export
.endm

.macro HOOK binding, hook
        BTI_C
        address x17, \binding
        ldr     x5, [x17, BINDING_FOR_EVERYONE]
        cbz     x5, 1f
        b       \hook
1:      address x10, \hook
        b       to_hook
.endm

#define EXPORT_ALIGNMENT 4
#include "exports.inc"

        .globl  thunk_code, thunk_code_end
        .hidden thunk_code, thunk_code_end
        .p2align 4
thunk_code:
        .cfi_startproc
        .set    thunk, 0
        .rept   THUNK_COUNT
        BTI_C
        address x17, thunks+thunk*THUNK_SIZE
        mov     x10, x5
        ldp     x16, x5, [x17]          /* the target and the real function */
        br      x16
        .set    thunk, thunk + 1
        .endr
        .cfi_endproc
thunk_code_end:

#ifdef __ARM_FEATURE_BTI_DEFAULT
        .pushsection .note.gnu.property, "a"
        .p2align 3
        .long   4, 16, 5                /* NT_GNU_PROPERTY_TYPE_0 */
        .asciz  "GNU"
        .long   0xc0000000, 4, 1, 0     /* GNU_PROPERTY_AARCH64_FEATURE_1_AND: BTI */
        .popsection
#endif

        .section .note.GNU-stack, "", %progbits
