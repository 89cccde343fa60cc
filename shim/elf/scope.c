/* The loader searches the global scope, then the dependencies of whatever was dlopened to bring
 * the caller in. Usually there is one definition, or one that came with the program, and the answer
 * is plain. Only otherwise is the loader asked, which takes its lock and clears dlerror. */
#include "scope.h"

#include "dependency.h"
#include "next.h"

#include <string.h>

enum { SCOPE_LIMIT = 256 }; /* how many of a caller's dependencies are searched */

struct definition {
    void *address;
    struct object object;
};

struct search {
    const void *caller;
    const char *name, *version, *library;
    unsigned our_position;
    struct object caller_object;
    struct definition first, local;
    bool wants_variables, permanent, ambiguous;
    bool is_hidden;  /* an object before this library has a definition */
    bool is_partial; /* some of the caller's dependencies could not be searched */
};

/* An object is loaded under the name by which it was first needed. */
static bool brought_in(const struct object *parent, void *argument)
{
    const struct object *child = argument;
    struct object dependency;
    const char *need;
    for (unsigned i = 0; parent->position < child->position && (need = object_need(parent, i)); i++)
        if ((object_answers_to(child, need) ||
             (strchr(need, '$') && object_answers_to(child, basename(need)))) &&
            dependency_of(parent, need, &dependency) && dependency.position == child->position)
            return true;
    return false;
}

/* The program, preload or dlopened object for whose sake this one was loaded. */
static struct object root_of(struct object object)
{
    while (object_find(brought_in, &object, &object))
        ;
    return object;
}

/* The program and the preloads come before libc; whatever is dlopened comes after it. */
static bool is_permanent(const struct object *object)
{
    struct object libc;
    return object_named("libc.so.6", &libc) && root_of(*object).position <= libc.position;
}

/* A second copy of this library is passed over: it would take us for the caller. */
static struct definition definition_in(const struct object *object, const struct search *search)
{
    bool eligible = search->library ? object_answers_to(object, search->library)
                                    : object->position > search->our_position &&
                                          !object_answers_to(object, "libpropcache.so");
    void *address = eligible ? object_symbol(object, search->name, search->version) : NULL;
    if (address && !search->wants_variables && object_has_data_at(object, address))
        address = NULL;
    return (struct definition){address, *object};
}

static bool has_position(const struct object *object, void *position)
{
    return object->position == *(unsigned *)position;
}

/* Breadth first, as the loader does. */
static struct definition local_definition(const struct object *caller, struct search *search)
{
    unsigned queue[SCOPE_LIMIT] = {root_of(*caller).position}, count = 1;
    struct object object, dependency;
    for (unsigned at = 0; at < count && object_find(has_position, &queue[at], &object); at++) {
        struct definition definition = definition_in(&object, search);
        if (definition.address)
            return definition;
        const char *need;
        for (unsigned i = 0; count < SCOPE_LIMIT && (need = object_need(&object, i)); i++) {
            if (!dependency_of(&object, need, &dependency)) {
                search->is_partial = true;
                continue;
            }
            unsigned seen = 0;
            while (seen < count && queue[seen] != dependency.position)
                seen++;
            if (seen == count)
                queue[count++] = dependency.position;
        }
        search->is_partial |= count == SCOPE_LIMIT || object_number(&object, DT_FILTER) ||
                              object_number(&object, DT_AUXILIARY);
    }
    return (struct definition){0};
}

/* Stops as soon as the outcome is known. */
static bool survey(const struct object *object, void *argument)
{
    struct search *search = argument;
    if (address_is_ours((void *)object->start))
        search->our_position = object->position;
    struct definition definition = definition_in(object, search);
    if (!definition.address)
        return false;
    if (!search->first.address) {
        search->first = definition;
        search->permanent = is_permanent(object);
        return search->permanent || search->library || !search->caller;
    }
    if (object_at(search->caller, &search->caller_object))
        search->local = local_definition(&search->caller_object, search);
    return search->ambiguous = true;
}

static struct definition checked(void *address, const struct search *search)
{
    struct object object;
    if (address && object_at(address, &object) && definition_in(&object, search).address == address)
        return (struct definition){address, object};
    return (struct definition){0};
}

/* dlsym ignores versions, and dlvsym ignores unversioned definitions. */
static struct definition global_definition(const struct search *search)
{
    struct definition global = checked(libc_find_next(search->name, NULL), search);
    return global.address ? global : checked(libc_find_next(search->name, search->version), search);
}

/* A global definition wins only if it was global when the caller was bound. The caller's other
 * imports show that. Failing those, and unless it binds lazily, the order of loading does. */
static bool was_bound_before(const struct search *search, const struct object *global)
{
    const struct object *caller = &search->caller_object, *local = &search->local.object;
    return object_imports_from(caller, local, global) ||
           (!object_imports_from(caller, caller, global) && caller->position < global->position &&
            local->position < global->position);
}

struct resolution scope_resolve(const void *caller, const char *name, const char *version,
                                const char *library)
{
    struct search search = {caller, name, version, library, .our_position = UINT32_MAX};
    object_find(survey, &search, NULL);
    if (!search.ambiguous)
        return (struct resolution){search.first.address, search.permanent};

    struct definition global = global_definition(&search);
    if (search.local.address && (!global.address || was_bound_before(&search, &global.object)))
        return (struct resolution){.real = search.local.address};
    /* A tail call hides the caller, and then any definition is better than none. */
    return (struct resolution){.real = global.address ? global.address : search.first.address};
}

/* Notes the first definition in an object other than the caller's. */
static bool find_rival(const struct object *object, void *argument)
{
    struct search *search = argument;
    if (address_is_ours((void *)object->start))
        search->our_position = object->position;
    if (object->position == search->caller_object.position)
        return false;
    if (object->position < search->our_position)
        search->is_hidden |= object_symbol(object, search->name, search->version) != NULL;
    search->first = definition_in(object, search);
    return search->first.address;
}

struct first_binding scope_bind(const struct object *object, const char *name, const char *version)
{
    struct search search = {.name = name,
                            .version = version,
                            .our_position = UINT32_MAX,
                            .caller_object = *object,
                            .wants_variables = true};
    bool has_rival = object_find(find_rival, &search, NULL);
    struct definition found = definition_in(object, &search);
    bool is_global = false;
    if (has_rival && is_permanent(&search.first.object)) {
        is_global = true;
        if (!found.address || search.first.object.position < object->position)
            found = search.first;
    } else if (has_rival) {
        struct definition likeliest = found.address ? found : search.first;
        found = global_definition(&search);
        is_global = found.address;
        if (!is_global)
            found = local_definition(object, &search);
        if (!found.address && search.is_partial)
            found = likeliest;
    }
    return (struct first_binding){
        .address = found.address,
        .is_variable = found.address && object_has_data_at(&found.object, found.address),
        .has_global_rival =
            search.is_hidden || (is_global && found.object.position != object->position)};
}

void *scope_next(const char *name)
{
    return scope_resolve(NULL, name, UNVERSIONED, NULL).real;
}

static bool caller_is_permanent(const void *caller)
{
    struct object object;
    return object_at(caller, &object) && is_permanent(&object);
}

static bool definition_is_permanent(const void *name)
{
    return scope_resolve(NULL, name, UNVERSIONED, NULL).permanent;
}

/* What came with the program never changes, and finding it out takes ten times a dlsym. */
static bool remembered(bool (*test)(const void *), const void *argument)
{
    enum { BITS = 6 };
    static _Atomic uintptr_t outcomes[1 << BITS]; /* an argument, and then one bit */
    _Atomic uintptr_t *slot = &outcomes[spread((uintptr_t)argument, BITS)];
    uintptr_t outcome = load_relaxed(slot);
    if (outcome >> 1 != (uintptr_t)argument) {
        outcome = (uintptr_t)argument << 1 | test(argument);
        store_relaxed(slot, outcome);
    }
    return outcome & 1;
}

bool scope_is_shared(const void *caller, const char *name)
{
    return remembered(caller_is_permanent, caller) || remembered(definition_is_permanent, name);
}
