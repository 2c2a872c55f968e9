// ApplicationSets: their errors, what they leave alone, and their progressive syncs.
#include "decode/common.h"
#include "decode/ignore_rules.h"

// Its status lists every app once more.
const Omission APPSET_OMISSIONS[] = {
    {.name = "managedFields", .depth = 2},
    {.name = "resources", .depth = 2},
    {.name = "generators", .depth = 2},
    {.depth = 0},
};

// "env in (dev, qa), at most 10%".
static const char *describe_step(Arena *arena, const cJSON *step)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    GPtrArray *parts = arena_list(scratch);
    JSON_EACH (match, step, "matchExpressions") {
        const GPtrArray *values = decode_texts(scratch, match, "values");
        g_ptr_array_add(parts, arena_printf(scratch, "%s %s (%s)", text_or(json_text(match, "key"), "?"),
                                            text_is(json_text(match, "operator"), "NotIn") ? "not in" : "in",
                                            text_join(scratch, values, values->len)));
    }
    const cJSON *most = json_at(step, "maxUpdate");
    if (json_has(most, ""))
        g_ptr_array_add(parts, arena_printf(scratch, "%s at a time",
                                            text_or(json_text(most, ""), json_print(scratch, most))));
    return text_keep(arena, text_or(text_join(scratch, parts, parts->len), "all apps"));
}

static int by_app(const void *a, const void *b)
{
    return strcmp((*(const SetProgress *const *)a)->app, (*(const SetProgress *const *)b)->app);
}

static void read_progressive_sync(AppSet *set, const cJSON *object)
{
    Arena *arena = set->record.arena;
    GPtrArray *steps = arena_list(arena), *progress = arena_list(arena);
    const cJSON *rolling = text_is(json_text(object, "spec.strategy.type"), "RollingSync") ? object : NULL;
    JSON_EACH (step, rolling, "spec.strategy.rollingSync.steps")
        g_ptr_array_add(steps, (char *)describe_step(arena, step));
    set->current_step = NONE;
    JSON_EACH (entry, rolling, "status.applicationStatus") {
        const int step = text_to_int(json_text(entry, "step"));
        SetProgress *app = ARENA_NEW(arena, SetProgress, 1);
        *app = (SetProgress){.app = text_or(json_keep(arena, entry, "application"), ""),
                             .status = text_or(json_keep(arena, entry, "status"), "Waiting"),
                             .message = json_keep(arena, entry, "message"),
                             .step = step >= 1 && step <= (int)steps->len ? step : NONE,
                             .since = json_time(entry, "lastTransitionTime")};
        if (app->step != NONE && !text_is(app->status, "Healthy") &&
            (set->current_step == NONE || app->step < set->current_step))
            set->current_step = app->step;
        g_ptr_array_add(progress, app);
    }
    g_ptr_array_sort(progress, by_app);
    set->steps = steps;
    set->progress = progress;
}

void *decode_appset(const Decoding *decoding)
{
    const cJSON *object = decoding->object;
    AppSet *set = DECODE_RECORD(AppSet, 192, object);
    if (!set)
        return NULL;
    Arena *arena = set->record.arena;
    const cJSON *condition = json_find(object, "status.conditions", "type", "ErrorOccurred");
    if (text_is(json_text(condition, "status"), "True")) {
        set->error = text_or(error_keep(arena, json_text(condition, "message")), "no message");
        set->error_since = json_time(condition, "lastTransitionTime");
    }
    set->unseen_since =
        json_first(object, "status.conditions") ? NAN : json_time(object, "metadata.creationTimestamp");
    GPtrArray *ignored = arena_list(arena);
    JSON_EACH (rule, object, "spec.ignoreApplicationDifferences")
        decode_ignored_fields(arena, rule, ignored);
    set->ignored = ignored;
    set->policy = json_keep(arena, object, "spec.syncPolicy.applicationsSync");
    read_progressive_sync(set, object);
    return set;
}
