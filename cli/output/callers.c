#include "output/callers.h"

#include "base/text.h"
#include "base/width.h"
#include "output/grid.h"

#include <string.h>

enum { USUAL_SITES = 5, USUAL_CHAINS = 3 };

/* A site's calls of all queries, or those of them that came one way. */
struct caller {
    const struct origin *origin;
    const char *asks; /* of a way */
    double calls, time_ns;
    struct map ways; /* of a site: callers too */
};

static double costliest_caller(const void *caller)
{
    return -((const struct caller *)caller)->time_ns;
}

static void add_route(struct map *sites, const struct query *query, const struct route *route,
                      double calls)
{
    const struct origin *origin = route->origin;
    const char *asks = origin->entry ? origin->entry : query->function;
    struct caller *site = map_at(sites, &origin->place, sizeof origin->place, sizeof *site);
    site->origin = origin;
    site->calls += calls;
    site->time_ns += route->cost.time_ns;

    const void *key[] = {origin, asks};
    struct caller *way = map_at(&site->ways, key, sizeof key, sizeof *way);
    way->origin = origin;
    way->asks = asks;
    way->time_ns += route->cost.time_ns;
}

/* "via launch (a.cu:12)", where the directories go before the function's name does. */
static void note_place(const struct output *output, struct grid *grid, const char *lead,
                       const struct place *place)
{
    int space = output->width - GRID_NOTE_INDENT - width_of(lead);
    const char *location = printable(describe_location(place), "");
    if (!place->function || !*location) {
        grid_note(grid, format("%s%s", lead, shorten_name(describe_place(place), space)));
        return;
    }
    space -= (int)strlen(" ()");
    int for_file =
        width_of(basename(location)) < space * 2 / 3 ? width_of(basename(location)) : space * 2 / 3;
    const char *function = shorten_name(place->function, space - for_file);
    grid_note(grid, format("%s%s (%s)", lead, function,
                           shorten_name(location, space - width_of(function))));
}

static void note_question(const struct output *output, struct grid *grid, const char *asks,
                          const char *remark)
{
    int space = output->width - GRID_NOTE_INDENT - (int)strlen("asks ") - width_of(remark);
    grid_note(grid, format("asks %s%s", space > 20 ? shorten_name(asks, space) : asks, remark));
}

static void note_summary(const struct output *output, struct grid *grid, struct caller **ways)
{
    const struct origin *origin = ways[0]->origin;
    bool asks_more = false;
    for (struct caller **way = ways; *way; way++)
        asks_more |= (*way)->asks != ways[0]->asks;
    note_question(output, grid, ways[0]->asks, asks_more ? " and more" : "");
    if (origin->asker.function || origin->asker.module)
        note_place(output, grid, "via ", &origin->asker);
}

static void note_chains(const struct output *output, struct grid *grid, struct caller **ways)
{
    size_t limit = output->top ? output->top : USUAL_CHAINS, count = 0;
    for (; ways[count]; count++) {
        const struct caller *way = ways[count];
        if (count >= limit)
            continue;
        note_question(output, grid, way->asks, format(": %s", duration(way->time_ns)));
        for (size_t i = 0; i < way->origin->depth; i++)
            note_place(output, grid, "  from ", &way->origin->chain[i]);
    }
    if (count > limit)
        grid_note(grid, format("(%s)", counted(count - limit, "more chain")));
}

void write_callers(const struct output *output, const struct profile *profile, struct calls *calls)
{
    struct map sites = {0};
    for (struct query **query = profile->queries; *query; query++)
        for (struct site **site = (*query)->sites; *site; site++)
            for (struct route **route = site_routes(*site); *route; route++)
                add_route(&sites, *query, *route, calls_on_route(calls, *query, *route));

    struct grid grid = {.alignment = "nnrr", .spares = "2"};
    GRID_ROW(&grid, "top call sites", "", "calls", "time");
    struct caller **top = map_values(&sites, costliest_caller);
    for (int i = 0; i < (output->top ? output->top : USUAL_SITES) && top[i]; i++) {
        const struct place *place = &top[i]->origin->place;
        GRID_ROW(&grid, place->function ? place->function : "?", describe_location(place),
                 whole(top[i]->calls) ? grouped(whole(top[i]->calls)) : "",
                 duration(top[i]->time_ns));
        (output->chains ? note_chains : note_summary)(output, &grid,
                                                      map_values(&top[i]->ways, costliest_caller));
    }
    write_grid(output, &grid);
}

json_t *with_place(json_t *object, const char *prefix, const struct place *place)
{
    const struct field fields[] = {
        {"function", json_text(place->function)},
        {"file", json_text(place->file)},
        {"line", place->file ? json_count(place->line) : json_null()},
        {"module", json_text(place->module)},
        {"offset", place->module && !place->file ? json_count(place->offset) : json_null()},
    };
    for (size_t i = 0; i < COUNT(fields); i++)
        json_object_set_new(object, format("%s%s", prefix, fields[i].name), fields[i].value);
    return object;
}

static json_t *with_route(json_t *object, const struct origin *origin, struct cost cost)
{
    const struct place *asker = &origin->asker;
    json_object_set_new(object, "through", json_text(origin->entry));
    json_object_set_new(object, "count", json_count(cost.count));
    json_object_set_new(object, "time_ns", json_whole(cost.time_ns));
    json_object_set_new(object, "via",
                        asker->function || asker->module ? with_place(json_object(), "", asker)
                                                         : json_null());
    return object;
}

static json_t *json_chain(const struct route *route)
{
    json_t *frames = json_array();
    for (size_t i = 0; i < route->origin->depth; i++)
        json_array_append_new(frames, with_place(json_object(), "", &route->origin->chain[i]));
    json_t *object = with_route(json_object(), route->origin, route->cost);
    json_object_set_new(object, "frames", frames);
    return object;
}

json_t *json_site(const struct site *site)
{
    struct route **routes = site_routes(site);
    json_t *object = with_route(with_place(json_object(), "", &site->origin.place),
                                routes[0]->origin, site->cost);
    json_t *chains = routes[0]->origin->chain ? json_array() : json_null();
    for (; *routes && (*routes)->origin->chain; routes++)
        json_array_append_new(chains, json_chain(*routes));
    json_object_set_new(object, "chains", chains);
    return object;
}

json_t *json_user_calls(const struct profile *profile)
{
    json_t *array = json_array();
    for (struct call **at = infer_calls(profile).all; *at; at++) {
        const struct call *call = *at;
        const struct field fields[] = {
            {"function", json_text(call->function)},
            {"attribute", json_text(call->attribute)},
            {"device", json_optional(call->query->device)},
            {"inferred", json_boolean(call->inferred)},
            {"count", call->cost.count ? json_count(call->cost.count) : json_null()},
            {"queries", json_count(call->queries)},
            {"time_ns", json_whole(call->cost.time_ns)},
        };
        json_array_append_new(array, json_fields(fields, COUNT(fields)));
    }
    return array;
}
