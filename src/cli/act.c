// refresh, sync and terminate as commands.
#include "cli/print.h"
#include "cli/run.h"
#include "view/pages/pages.h"
#include "view/pages/requests.h"

#include <stdio.h>

static bool select_apps(Run *run, GPtrArray *keys)
{
    const Options *options = run->options;
    const Fleet *fleet = run_view(run, (Place){.page = &REQUESTS_PAGE}).fleet;
    GPtrArray *apps = arena_list(run->arena);
    int named = 0;
    EACH (const Cluster, cluster, fleet->clusters) {
        if (text_is(cluster->name, options->cluster) || text_is(cluster->server, options->cluster)) {
            add_cluster_apps(cluster, apps);
            named++;
        }
    }
    if (named > 1) {
        complain("%d clusters are called %s; give the server's URL instead", named, options->cluster);
        return false;
    }
    EACH (const Controller, shard, fleet->shards)
        if (options->shard != NONE && shard->shard == options->shard && !apps->len)
            add_controller_apps(fleet, shard, apps);
    EACH (const FleetApp, app, apps)
        g_ptr_array_add(keys, arena_strdup(run->arena, app->app->record.key));
    if (!keys->len)
        complain("there are no apps on %s %s", options->cluster ? "cluster" : "shard",
                 text_or(options->cluster, format_number(run->arena, options->shard)));
    return keys->len;
}

static bool find_apps(Run *run, GPtrArray *keys)
{
    if (!run->options->arguments->len) {
        run_gather(run, KINDS_FLEET);
        return run_check_main(run, KIND(APP)) && select_apps(run, keys);
    }
    // Any source will do, to have the installation found.
    run_gather(run, KIND(STATEFULSET));
    const char *namespace = installation_peek(run->installation)->namespace;
    if (!namespace)
        return run_check_main(run, KIND(STATEFULSET));
    GHashTable *named = arena_map(run->arena);
    EACH (const char, name, run->options->arguments) {
        char *key = (char *)app_key(run->arena, name, namespace);
        if (g_hash_table_add(named, key))
            g_ptr_array_add(keys, key);
    }
    return true;
}

// Returns whether every job has succeeded.
static bool follow(Run *run, const char *key)
{
    g_autofree char *said = NULL;
    for (;; installation_turn(run->installation)) {
        g_autoptr(Arena) scratch = arena_new(KIB);
        const View view = {.arena = scratch, .snapshot = installation_peek(run->installation)};
        const Batch *batch = snapshot_get(view.snapshot, KIND_BATCH, key);
        if (batch->state == BATCH_DONE)
            return batch_count(batch, JOB_SUCCEEDED) == (int)batch->jobs->len;
        const char *progress = batch_progress(&view, batch).text;
        if (!text_is(progress, said) && (batch_count(batch, JOB_SENT) || batch_count(batch, JOB_PICKED_UP))) {
            complain("%s", progress);
            g_free(said);
            said = g_strdup(progress);
        }
        // --yes has answered already, but the log should show to what.
        if (batch->state == BATCH_PREPARED) {
            Doc *question = doc_new(scratch);
            write_question(&view, question, batch);
            print_doc_to_stderr(question);
        }
        if (batch_asks(batch))
            installation_confirm(run->installation, key);
    }
}

int run_action(Run *run)
{
    const Options *options = run->options;
    const char *read_only = installation_peek(run->installation)->read_only;
    if (read_only) {
        complain("%s refused: %s", options->command->name, read_only);
        return run_give_up(run, EXIT_NOTABLE);
    }
    GPtrArray *keys = arena_list(run->arena);
    if (!find_apps(run, keys))
        return run_give_up(run, EXIT_TROUBLE);
    const Action *action = &ACTIONS[options->hard ? ACTION_HARD_REFRESH : options->command->action];
    // The JSON lists these sources, so they stay beyond the request.
    installation_subscribe(run->installation, action->needs | action->wants, NULL);
    const char *batch = installation_request(run->installation, action, keys, false);
    installation_set_options(run->installation, batch, options->prune, options->dry_run);
    const bool succeeded = follow(run, batch);
    const View view = run_final_view(run, (Place){.page = &REQUESTS_PAGE});
    print_page(&view, options);
    return succeeded ? 0 : EXIT_NOTABLE;
}
