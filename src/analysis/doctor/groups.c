// Groups apps by their words, finds what each group is all of, and folds the rest when there are too many.
#include "analysis/doctor/groups.h"

#include "util/fnv.h"
#include "util/text.h"

constexpr int FEWEST_OF_A_TENTH = 5;
constexpr int MOST_LISTED = 14;
constexpr int MOST_OUTAGES = 6;
constexpr int MOST_KEPT_APART = 3;
// An app that turns unhealthy this soon after a sync has done so on its commit.
constexpr int RELEASE_SECONDS = 30 * MINUTE;

typedef const char *NameOf(const FleetApp *app);

static const char *everything(const FleetApp *)
{
    return "";
}

static const char *cluster_of(const FleetApp *app)
{
    return app->cluster ? app->cluster->name : text_or(app->app->cluster_name, app->app->server);
}

static const char *repo_of(const FleetApp *app)
{
    return app->app->repo;
}

static const char *project_of(const FleetApp *app)
{
    return app->app->project;
}

static const char *controller_of(const FleetApp *app)
{
    return app->owners && !app->owners->next ? short_pod_name(app->owners->controller->pod->record.name)
                                             : NULL;
}

static const struct {
    const char *name;
    NameOf *name_of;
} SCOPES[] = {{.name = "", .name_of = everything},
              {.name = "cluster", .name_of = cluster_of},
              {.name = "repository", .name_of = repo_of},
              {.name = "project", .name_of = project_of},
              {.name = "shard", .name_of = controller_of}};

typedef struct {
    int apps, untroubled;
} Census;

struct TroubleGrouping {
    Arena *arena;
    const Fleet *fleet;
    GPtrArray *groups;
    GHashTable *censuses[G_N_ELEMENTS(SCOPES)]; // by name
    GPtrArray *troubled;                        // FleetApps
    guint counted;                              // of all apps
};

static void count_app(TroubleGrouping *grouping, const FleetApp *app)
{
    if (app->verdict.trouble)
        g_ptr_array_add(grouping->troubled, (FleetApp *)app);
    for (size_t scope = 0; scope < G_N_ELEMENTS(SCOPES); scope++) {
        GHashTable *by_name = grouping->censuses[scope];
        const char *own = SCOPES[scope].name_of(app);
        if (!own || app->state == OWNERSHIP_SKIPPED)
            continue;
        Census *census = g_hash_table_lookup(by_name, own);
        if (!census)
            g_hash_table_insert(by_name, (char *)own, census = ARENA_NEW(grouping->arena, Census, 1));
        census->apps++;
        census->untroubled += !app->verdict.trouble;
    }
}

static const Census *census_of(const TroubleGrouping *grouping, size_t scope, const char *name)
{
    return g_hash_table_lookup(grouping->censuses[scope], name);
}

// Apps with a trouble of their own do not save a scope from being stopped.
static bool are_all_of(const Census *census, guint apps)
{
    return apps >= 2 && !census->untroubled && 2 * (int)apps > census->apps;
}

static void find_scope(TroubleGrouping *grouping, TroubleGroup *group)
{
    const guint size = group->apps->len;
    for (size_t scope = 0; size >= 2 && !group->scope && scope < G_N_ELEMENTS(SCOPES); scope++) {
        g_autoptr(GHashTable) members = g_hash_table_new(g_str_hash, g_str_equal);
        EACH (const FleetApp, app, group->apps) {
            const char *name = SCOPES[scope].name_of(app);
            const guint count = name ? GPOINTER_TO_UINT(g_hash_table_lookup(members, name)) + 1 : 0;
            if (!name)
                continue;
            g_hash_table_insert(members, (char *)name, GUINT_TO_POINTER(count));
            const Census *census = census_of(grouping, scope, name);
            group->is_outage |= are_all_of(census, count);
            if (count == size && are_all_of(census, count)) {
                group->scope = SCOPES[scope].name;
                group->scope_name = name;
                group->scope_size = census->apps;
            }
        }
    }
    // Many apps with reasons of their own are less likely to have one cause.
    group->is_outage |=
        size >= FEWEST_OF_A_TENTH && (group->reasons > 1 ? 3 : 10) * size >= grouping->fleet->apps->len;
}

static uint32_t cause_of(const FleetApp *row)
{
    return row->verdict.trouble == TROUBLE_SHARED_RESOURCE ? fnv32(row->verdict.reason)
                                                           : row->verdict.likeness;
}

static TroubleGroup *new_group(Arena *arena, Trouble trouble, const char *id)
{
    TroubleGroup *group = ARENA_NEW(arena, TroubleGroup, 1);
    *group = (TroubleGroup){.trouble = trouble, .id = id, .apps = arena_list(arena)};
    return group;
}

static void group_by_cause(TroubleGrouping *grouping)
{
    g_autoptr(GHashTable) by_cause = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_words = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (FleetApp, app, grouping->troubled) {
        const Trouble trouble = app->verdict.trouble;
        if (trouble <= TROUBLE_CONTROLLER || trouble == TROUBLE_HEALTH)
            continue;
        const uint32_t cause = cause_of(app) * TROUBLE_COUNT + trouble;
        TroubleGroup *group = g_hash_table_lookup(by_cause, GUINT_TO_POINTER(cause));
        // The same words are one cause, even where one of them happens to be the app's own namespace.
        const char *words = trouble == TROUBLE_COMPARISON ? verdict_words(&app->verdict) : NULL;
        group = group || !words ? group : g_hash_table_lookup(by_words, words);
        if (!group) {
            group = new_group(grouping->arena, trouble, arena_printf(grouping->arena, "%08x", cause));
            group->reasons = 1;
            group->commonest = group->apps;
            g_hash_table_insert(by_cause, GUINT_TO_POINTER(cause), group);
            g_ptr_array_add(grouping->groups, group);
        }
        if (words)
            g_hash_table_insert(by_words, (char *)words, group);
        g_ptr_array_add(group->apps, app);
    }
}

// The commit on which it turned unhealthy, or NULL. Where the status does not say when that was, only a sync
// of the last hours is blamed.
static const char *release_of(const TroubleGrouping *grouping, const FleetApp *row)
{
    const App *app = row->app;
    const bool soon_after = isnan(app->health_changed_at)
                                ? grouping->fleet->now - app->operation_finished_at < 4 * RELEASE_SECONDS
                                : app->health_changed_at >= app->operation_started_at &&
                                      app->health_changed_at <= app->operation_finished_at + RELEASE_SECONDS;
    return soon_after && app->tried_revision && text_is(app->phase, "Succeeded")
               ? arena_printf(grouping->arena, "%s %s", text_or(app->repo, ""), app->tried_revision)
               : NULL;
}

// Groups the apps by `name_of`, or by release if that is NULL. Returns those that make no group worth a
// finding.
static GPtrArray *group_degraded_by(TroubleGrouping *grouping, const GPtrArray *apps, NameOf *name_of)
{
    GHashTable *by_name = arena_map(grouping->arena);
    GPtrArray *groups = arena_list(grouping->arena), *rest = arena_list(grouping->arena);
    EACH (FleetApp, app, apps) {
        const char *name = name_of ? name_of(app) : release_of(grouping, app);
        TroubleGroup *group = name ? g_hash_table_lookup(by_name, name) : NULL;
        if (name && !group) {
            g_hash_table_insert(by_name, (char *)name,
                                group = new_group(grouping->arena, TROUBLE_HEALTH, name));
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group ? group->apps : rest, app);
    }
    EACH (TroubleGroup, group, groups) {
        group->reasons = 1;
        group->commonest = group->apps;
        group->is_release = !name_of;
        find_scope(grouping, group);
        if (group->is_release ? group->apps->len >= 2
                              : group->is_outage && group->apps->len >= FEWEST_OF_A_TENTH)
            g_ptr_array_add(grouping->groups, group);
        else
            g_ptr_array_extend(rest, group->apps, NULL, NULL);
    }
    return rest;
}

// Unhealthy apps seldom say the same, but may share a release or a cluster, or be many.
static void group_degraded(TroubleGrouping *grouping)
{
    GPtrArray *apps = arena_list(grouping->arena);
    EACH (FleetApp, app, grouping->troubled)
        if (app->verdict.trouble == TROUBLE_HEALTH)
            g_ptr_array_add(apps, app);
    group_degraded_by(grouping,
                      group_degraded_by(grouping, group_degraded_by(grouping, apps, NULL), cluster_of),
                      everything);
}

// Makes one group of those in `parts`, which are left without apps.
static void merge(TroubleGrouping *grouping, const GPtrArray *parts, const char *name)
{
    const TroubleGroup *first = parts->pdata[0];
    TroubleGroup *merged = new_group(grouping->arena, first->trouble,
                                     arena_printf(grouping->arena, "%u %s", first->trouble, name));
    merged->commonest = first->commonest;
    EACH (TroubleGroup, part, parts) {
        g_ptr_array_extend(merged->apps, part->apps, NULL, NULL);
        merged->reasons += part->reasons;
        merged->is_outage |= part->is_outage;
        part->apps = NULL;
    }
    find_scope(grouping, merged);
    g_ptr_array_add(grouping->groups, merged);
}

// NULL unless all its apps have the same.
static const char *shared_name(const TroubleGroup *group, NameOf *name_of)
{
    const char *name = name_of(group->apps->pdata[0]);
    EACH (const FleetApp, app, group->apps)
        if (!text_is(name_of(app), name))
            return NULL;
    return name;
}

// One cause may speak to each app in other words. It shows when nothing in a scope is spared.
static void merge_by_scope(TroubleGrouping *grouping, Trouble trouble, size_t scope)
{
    GHashTable *by_name = arena_map(grouping->arena);
    GPtrArray *names = arena_list(grouping->arena);
    EACH (TroubleGroup, group, grouping->groups) {
        const char *name = group->apps && group->trouble == trouble && !group->is_outage
                               ? shared_name(group, SCOPES[scope].name_of)
                               : NULL;
        if (name && !g_hash_table_contains(by_name, name))
            g_ptr_array_add(names, (char *)name);
        if (name)
            g_ptr_array_add(arena_list_at(grouping->arena, by_name, name), group);
    }
    EACH (const char, name, names) {
        const GPtrArray *parts = g_hash_table_lookup(by_name, name);
        guint apps = 0;
        EACH (const TroubleGroup, part, parts)
            apps += part->apps->len;
        if (parts->len > MOST_KEPT_APART && apps >= FEWEST_OF_A_TENTH &&
            are_all_of(census_of(grouping, scope, name), apps))
            merge(grouping, parts, name);
    }
}

static int compare_largest_first(const void *left, const void *right)
{
    const TroubleGroup *a = *(TroubleGroup *const *)left, *b = *(TroubleGroup *const *)right;
    return compare_numbers(b->apps->len, a->apps->len);
}

static void tidy(TroubleGrouping *grouping)
{
    guint kept = 0;
    EACH (TroubleGroup, group, grouping->groups)
        if (group->apps)
            grouping->groups->pdata[kept++] = group;
    g_ptr_array_set_size(grouping->groups, (int)kept);
    g_ptr_array_sort(grouping->groups, compare_largest_first);
}

// Until the groups fit a screen, those of the trouble that has most become one. Outages and the few large
// groups stay.
static void fold(TroubleGrouping *grouping)
{
    GPtrArray *rest[TROUBLE_COUNT];
    for (Trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++)
        rest[trouble] = arena_list(grouping->arena);
    int large = 0, outages = 0;
    EACH (TroubleGroup, group, grouping->groups)
        if (group->is_outage ? ++outages > MOST_OUTAGES
                             : group->apps->len < FEWEST_OF_A_TENTH || ++large > MOST_KEPT_APART)
            g_ptr_array_add(rest[group->trouble], group);
    for (guint left = grouping->groups->len; left > MOST_LISTED;) {
        GPtrArray *most = rest[0];
        for (Trouble trouble = 0; trouble < TROUBLE_COUNT; trouble++)
            most = rest[trouble]->len > most->len ? rest[trouble] : most;
        if (most->len < 2)
            return;
        merge(grouping, most, "assorted");
        left -= most->len - 1;
        g_ptr_array_set_size(most, 0);
    }
}

TroubleGrouping *trouble_grouping_begin(Arena *arena, const Fleet *fleet)
{
    TroubleGrouping *grouping = ARENA_NEW(arena, TroubleGrouping, 1);
    *grouping = (TroubleGrouping){
        .arena = arena, .fleet = fleet, .groups = arena_list(arena), .troubled = arena_list(arena)};
    for (size_t scope = 0; scope < G_N_ELEMENTS(SCOPES); scope++)
        grouping->censuses[scope] = arena_map(arena);
    return grouping;
}

const GPtrArray *trouble_grouping_work(TroubleGrouping *grouping, Deadline deadline)
{
    const GPtrArray *apps = grouping->fleet->apps;
    while (grouping->counted < apps->len) {
        count_app(grouping, apps->pdata[grouping->counted]);
        if (deadline_passed_at(++grouping->counted, deadline))
            return NULL;
    }
    group_by_cause(grouping);
    EACH (TroubleGroup, group, grouping->groups)
        find_scope(grouping, group);
    group_degraded(grouping);
    tidy(grouping);
    for (Trouble trouble = 0; grouping->groups->len > MOST_KEPT_APART && trouble < TROUBLE_HEALTH; trouble++)
        for (size_t scope = 0; scope < G_N_ELEMENTS(SCOPES); scope++)
            merge_by_scope(grouping, trouble, scope);
    tidy(grouping);
    fold(grouping);
    tidy(grouping);
    return grouping->groups;
}
