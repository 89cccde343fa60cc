#include "driver_imports.h"

#include "base/process.h"
#include "elf/libraries.h"
#include "elf/patch.h"
#include "elf/symbols.h"
#include "redirect.h"
#include "vendors/driver_watch.h"

/* NULL unless it is certain what the loader will choose. */
static void *lazy_target(const struct import *import)
{
    struct definitions definitions = definitions_of(import->name, import->version);
    bool is_certain = definitions.count == 1 || finds_first(import->object, &definitions) ||
                      (definitions.count && !may_bind_deeply);
    return is_certain ? object_symbol(&definitions.first, import->name, import->version) : NULL;
}

static bool watch_import(const struct import *import, void *unused)
{
    void *real = import->form == IMPORT_LAZY ? lazy_target(import) : import->value;
    void *stand_in = watch_stand_in(import->name, import->slot, real);
    if (stand_in &&
        (import_was_copied(import) || !patch_slot(import->object, import->slot, stand_in)))
        watch_stop(DRIVER_NOT_WATCHED);
    return true;
}

void watch_if_driver(const struct object *object)
{
    bool is_wanted = !settings.skip_function[FN_cuPointerGetAttribute] ||
                     !settings.skip_function[FN_cuPointerGetAttributes] ||
                     !settings.skip_function[FN_cuMemRetainAllocationHandle];
    if (is_wanted && settings.mode != MODE_OFF && object_answers_to(object, CUDA_DRIVER_LIBRARY) &&
        library_watch((void *)object->start) && watch_begin(object))
        imports_each(object, &(struct import_filter){watch_wants}, watch_import, NULL);
}
