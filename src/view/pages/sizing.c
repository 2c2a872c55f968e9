// The simulator's memory estimate, its warning and its recommendation, in words.
#include "view/pages/sizing.h"

#include "view/pages/pages.h"

constexpr int SHARDS_NAMED = 5;

static Role fill_role(const Sizing *sizing, double memory)
{
    return memory > sizing->limit                  ? ROLE_BAD
           : memory > sizing->fill * sizing->limit ? ROLE_WARNING
                                                   : ROLE_SIMULATED;
}

Cell shard_memory_estimate(const View *view, const void *row)
{
    const double memory = ((const ShardLoad *)row)->memory;
    const Role role = fill_role(simulation_of(view)->sizing, memory);
    return (Cell){.number = memory,
                  .role = role,
                  .prefix = isnan(memory) ? NULL
                                          : arena_printf(view->arena, "%s~",
                                                         role == ROLE_SIMULATED ? "" : role_mark(role))};
}

Cell shard_over_limit(const View *view, const void *row)
{
    const double excess = ((const ShardLoad *)row)->memory - simulation_of(view)->sizing->limit;
    return number_cell(isnan(excess) ? NAN : (double)(excess > 0), ROLE_PLAIN);
}

Cell sizing_verdict(const View *, const void *row)
{
    const Sizing *sizing = ((const Simulation *)row)->sizing;
    if (sizing->unknown || isnan(sizing->limit))
        return text_cell(NULL, ROLE_PLAIN);
    return text_cell(sizing->fine_now           ? "fine"
                     : sizing->advice.algorithm ? "reshard"
                                                : "raise-limit",
                     ROLE_PLAIN);
}

Cell sizing_algorithm(const View *, const void *row)
{
    const Algorithm *algorithm = ((const Simulation *)row)->sizing->advice.algorithm;
    return text_cell(algorithm ? algorithm->name : NULL, ROLE_PLAIN);
}

static void write_estimate(const View *view, Doc *doc, const Simulation *simulation)
{
    const Sizing *sizing = simulation->sizing;
    Arena *arena = view->arena;
    GPtrArray *over = arena_list(arena);
    EACH (const ShardLoad, shard, simulation->shards)
        if (shard->memory > sizing->limit)
            g_ptr_array_add(over, (char *)format_number(arena, shard->shard));
    const Role role = fill_role(sizing, sizing->fullest);
    const char *fullest = format_bytes(arena, sizing->fullest), *limit = format_bytes(arena, sizing->limit);
    const bool without_new = simulation->change.added_apps != NONE && simulation->change.added_pin == NONE;
    doc_add(doc, role, "%sMemory, estimated%s: ", role == ROLE_SIMULATED ? "" : role_mark(role),
            without_new ? " without the new cluster" : "");
    if (over->len)
        doc_line(doc, role, "shard%s %s would pass the limit of %s, at up to ~%s.", over->len > 1 ? "s" : "",
                 text_join(arena, over, SHARDS_NAMED), limit, fullest);
    else if (isnan(sizing->limit))
        doc_line(doc, role, "up to ~%s a shard. There is no limit to size by.", fullest);
    else
        doc_line(doc, role, "up to ~%s a shard, %.0f%% of the limit of %s.", fullest,
                 100 * sizing->fullest / sizing->limit, limit);
}

// "4 replicas, round-robin and 2 pins by resources"
static const char *describe(Arena *arena, const Advice *advice)
{
    const char *replicas = text_count(arena, advice->replicas, "replica");
    if (advice->replicas == 1)
        return replicas;
    return advice->pins ? arena_printf(arena, "%s, %s and %s by resources", replicas, advice->algorithm->name,
                                       text_count(arena, advice->pins, "pin"))
                        : arena_printf(arena, "%s with %s", replicas, advice->algorithm->name);
}

static void write_advice(const View *view, Doc *doc, const Sizing *sizing)
{
    const Advice *advice = &sizing->advice;
    const double percent = 100 * sizing->fill;
    if (sizing->fine_now) {
        doc_add(doc, ROLE_GOOD, "%sThe present layout is fine: every pod is under %.0f%% of its limit.",
                role_mark(ROLE_GOOD), percent);
        if (advice->algorithm)
            doc_add(doc, ROLE_SIMULATED, " For memory alone, %s would do.", describe(view->arena, advice));
        doc_end(doc, 2);
    } else if (advice->algorithm) {
        doc_line(doc, ROLE_SIMULATED, "Recommended, to stay under %.0f%% of the limit: %s, at up to ~%s.",
                 percent, describe(view->arena, advice), format_bytes(view->arena, advice->fullest));
    } else if (sizing->too_large && sizing->base < sizing->fill * sizing->limit) {
        doc_line(doc, ROLE_WARNING, "%sRaise the limit: a shard with %s alone would pass %.0f%% of it.",
                 role_mark(ROLE_WARNING), sizing->too_large->name, percent);
    } else {
        doc_line(doc, ROLE_WARNING, "%sRaise the limit: no layout was found that stays under %.0f%% of it.",
                 role_mark(ROLE_WARNING), percent);
    }
}

void write_sizing(const View *view, Doc *doc)
{
    const Simulation *simulation = simulation_of(view);
    const Sizing *sizing = simulation->sizing;
    if (sizing->unknown) {
        doc_line(doc, ROLE_DIM, "Memory is not estimated: %s.", sizing->unknown);
        return;
    }
    write_estimate(view, doc, simulation);
    if (!isnan(sizing->limit))
        write_advice(view, doc, sizing);
}
