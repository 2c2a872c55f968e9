// Finds the apps that a command is about.
#include "cli/print.h"
#include "cli/run.h"
#include "view/core/managed.h"
#include "view/pages/pages.h"

// False if the name is not that of one cluster.
static bool add_apps_of_place(const Options *options, const Fleet *fleet, GPtrArray *apps)
{
    g_autoptr(GError) error = NULL;
    const char *server = options->cluster ? cluster_address(fleet, options->cluster, &error) : NULL;
    if (error)
        complain("%s", error->message);
    EACH (const Cluster, cluster, fleet->clusters)
        if (server && text_is(cluster->server, server))
            add_cluster_apps(cluster, apps);
    EACH (const Controller, shard, fleet->shards)
        if (options->shard != NONE && shard->shard == options->shard && !apps->len)
            add_controller_apps(fleet, shard, apps);
    if (!options->cluster && options->shard == NONE)
        rows_add(apps, fleet->apps);
    return !error;
}

// Those that may not be read could not be written to either.
static bool has_all_apps(const Run *run)
{
    const bool failed =
        installation_peek(run->installation)->sources[KIND_FOREIGN_APP].state == SOURCE_FAILED;
    return run_check_main(run, KIND(APP)) && (!failed || run_check_main(run, KIND(FOREIGN_APP)));
}

static const GPtrArray *select_by_options(Run *run)
{
    const Options *options = run->options;
    const Options filtering = {.filter = options->filter};
    const Choice *choice = options_choice(run->arena, &APPS_PAGE, &filtering);
    if (!choice)
        return NULL;
    run_gather(run, options->filter ? KINDS_VERDICT : KINDS_FLEET);
    const View view = run_view(run, (Place){.page = &APPS_PAGE});
    GPtrArray *apps = arena_list(run->arena), *keys = arena_list(run->arena);
    if (!has_all_apps(run) || !add_apps_of_place(options, view.fleet, apps))
        return NULL;
    const char *ambiguity = filter_ambiguity(&view, choice->filter, apps);
    if (ambiguity) {
        complain("%s", ambiguity);
        return NULL;
    }
    EACH (const FleetApp, app, apps)
        if (filter_matches(&view, choice->filter, app))
            g_ptr_array_add(keys, arena_strdup(run->arena, app->app->record.key));
    if (!keys->len && options->filter)
        complain("no app matches the filter");
    else if (!keys->len)
        complain("there are no apps on %s %s", options->cluster ? "cluster" : "shard",
                 text_or(options->cluster, format_number(run->arena, options->shard)));
    return keys->len ? keys : NULL;
}

const GPtrArray *run_select_apps(Run *run)
{
    if (!run->options->arguments->len)
        return select_by_options(run);
    // Any source will do, to have the installation found.
    run_gather(run, KIND(STATEFULSET));
    const char *namespace = installation_peek(run->installation)->namespace;
    if (!namespace) {
        run_check_main(run, KIND(STATEFULSET));
        return NULL;
    }
    GHashTable *named = arena_map(run->arena);
    GPtrArray *keys = arena_list(run->arena);
    EACH (const char, name, run->options->arguments) {
        char *key = (char *)app_key(run->arena, name, namespace);
        if (g_hash_table_add(named, key))
            g_ptr_array_add(keys, key);
    }
    return keys;
}

void run_print_apps(Run *run, Place place)
{
    Options unfiltered = *run->options;
    unfiltered.filter = NULL;
    const View view = run_final_view(run, place);
    print_page(&view, &unfiltered);
}
