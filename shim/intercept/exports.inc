/* One export for each row and version. A processor's file defines the assembler macros FORWARD,
 * WATCH and HOOK, which take the symbol's binding and its hook, and EXPORT_ALIGNMENT, a power of 2.
 * Then it includes this. */
#include "api/versions.h"

        .set    function_count, 0
#define ROW(...) .set function_count, function_count + 1;
#include "api/functions.def"

/* name@version, with one @: linked references bind to it, and dlsym does not find it.
 * It has no size, or the loader would copy its code into a program's variable of that name. */
.macro export kind, name, slot, version, hook
        .p2align EXPORT_ALIGNMENT
        .globl  export_\name\()_\slot
        .type   export_\name\()_\slot, %function
        .symver export_\name\()_\slot, \name@\version
export_\name\()_\slot:
        \kind   export_bindings+(\slot*function_count+function)*BINDING_SIZE, \hook
.endm

#define CACHE HOOK
#define EXPORT(slot, version, kind, name, hook) export kind, name, slot, version, hook;
#define VERSIONS_OF(api) JOINED(api, _VERSIONS)
#define JOINED(first, second) first##second
#define ROW(kind, name, hook, ...) \
        EXPORT(0, UNVERSIONED, kind, name, hook) \
        VERSIONS_OF(API)(EXPORT, kind, name, hook) \
        .set function, function + 1;

        .set    function, 0
        .globl  exports_start, exports_end
        .hidden exports_start, exports_end
exports_start:
        .cfi_startproc
#include "api/functions.def"
        .cfi_endproc
exports_end:
