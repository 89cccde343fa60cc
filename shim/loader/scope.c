/* The loader searches the global scope, then the dependencies of whatever was dlopened to bring
 * the caller in. Usually there is one definition, or one that came with the program, and the answer
 * is plain. Only otherwise is the loader asked, which takes its lock and clears dlerror. */
#include "scope.h"

#include "dlsym.h"

enum { SCOPE_LIMIT = 256 }; /* how many of a caller's dependencies are searched */

struct definition {
    void *address;
    unsigned position;
};

struct search {
    const void *caller;
    const char *name, *version, *library;
    unsigned our_position;
    struct definition first, local;
    bool permanent, ambiguous;
    bool bound_to_local;     /* the caller's other imports lead there */
    unsigned bound_position; /* of the last object that was surely there when it was bound */
};

static bool brought_in(const struct object *parent, void *argument)
{
    const struct object *child = argument;
    struct object first_of_name;
    const char *need;
    for (unsigned i = 0; parent->position < child->position && (need = object_need(parent, i)); i++)
        if (object_answers_to(child, need) && object_named(need, &first_of_name) &&
            first_of_name.position == child->position)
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
    return (struct definition){
        eligible ? object_symbol(object, search->name, search->version) : NULL, object->position};
}

static bool has_position(const struct object *object, void *position)
{
    return object->position == *(unsigned *)position;
}

/* Breadth first, as the loader does. */
static struct definition local_definition(const struct object *caller, const struct search *search)
{
    unsigned queue[SCOPE_LIMIT] = {root_of(*caller).position}, count = 1;
    struct object object, dependency;
    for (unsigned at = 0; at < count && object_find(has_position, &queue[at], &object); at++) {
        struct definition definition = definition_in(&object, search);
        if (definition.address)
            return definition;
        const char *need;
        for (unsigned i = 0; count < SCOPE_LIMIT && (need = object_need(&object, i)); i++) {
            if (!object_named(need, &dependency))
                continue;
            unsigned seen = 0;
            while (seen < count && queue[seen] != dependency.position)
                seen++;
            if (seen == count)
                queue[count++] = dependency.position;
        }
    }
    return (struct definition){0};
}

/* A global definition wins only if it was there when the caller was bound. */
static void study_caller(const struct object *caller, struct search *search)
{
    struct object source;
    search->local = local_definition(caller, search);
    if (!search->local.address || !object_at(search->local.address, &source))
        return;
    search->bound_to_local = object_imports_from(caller, &source);
    if (!object_imports_from(caller, caller))
        search->bound_position =
            caller->position > source.position ? caller->position : source.position;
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
    struct object caller;
    if (object_at(search->caller, &caller))
        study_caller(&caller, search);
    return search->ambiguous = true;
}

static struct definition checked(void *address, const struct search *search)
{
    struct object object;
    if (address && object_at(address, &object) && definition_in(&object, search).address == address)
        return (struct definition){address, object.position};
    return (struct definition){0};
}

/* dlsym ignores versions, and dlvsym ignores unversioned definitions. */
static struct definition global_definition(const struct search *search)
{
    struct definition global = checked(libc_find_next(search->name, NULL), search);
    return global.address ? global : checked(libc_find_next(search->name, search->version), search);
}

struct resolution scope_resolve(const void *caller, const char *name, const char *version,
                                const char *library)
{
    struct search search = {
        caller, name, version, library, .our_position = UINT32_MAX, .bound_position = UINT32_MAX};
    object_find(survey, &search, NULL);
    if (!search.ambiguous)
        return (struct resolution){search.first.address, search.permanent};

    struct definition local = search.local;
    struct definition global = search.bound_to_local ? local : global_definition(&search);
    if (global.address && global.position <= search.bound_position)
        return (struct resolution){.real = global.address};
    /* A tail call hides the caller, and then any definition is better than none. */
    return (struct resolution){.real = local.address ? local.address : search.first.address};
}

void *scope_next(const char *name)
{
    return scope_resolve(NULL, name, UNVERSIONED, NULL).real;
}

static bool is_permanent_caller(const struct object *object, void *caller)
{
    return object->start <= (uintptr_t)caller && (uintptr_t)caller < object->end &&
           is_permanent(object);
}

bool scope_is_shared(const void *caller, const char *name)
{
    return object_find(is_permanent_caller, (void *)caller, NULL) ||
           scope_resolve(NULL, name, UNVERSIONED, NULL).permanent;
}
