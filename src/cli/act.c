// The actions as commands.
#include "cli/print.h"
#include "cli/run.h"
#include "view/pages/pages.h"
#include "view/pages/requests.h"

#include <stdio.h>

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

// Taken for an app, it would leave the others to go back to where nobody has asked for.
static bool has_stray_id(const Options *options)
{
    if (options->command->action == &ACTIONS[ACTION_ROLLBACK] && options->arguments->len > 1)
        EACH (const char, argument, options->arguments)
            if (text_to_int(argument) != NONE)
                return true;
    return false;
}

int run_action(Run *run)
{
    const Options *options = run->options;
    if (has_stray_id(options)) {
        complain("an ID goes after one app, as each app numbers its own deployments");
        return EXIT_TROUBLE;
    }
    const char *read_only = installation_peek(run->installation)->read_only;
    if (read_only) {
        complain("%s refused: %s", options->command->name, read_only);
        return run_give_up(run, EXIT_NOTABLE);
    }
    const GPtrArray *keys = run_select_apps(run);
    if (!keys)
        return run_give_up(run, EXIT_TROUBLE);
    const Action *action = options->hard ? &ACTIONS[ACTION_HARD_REFRESH] : options->command->action;
    const Terms terms = {.revision = options->revision,
                         .resources = options->resources,
                         .deployment = options->deployment,
                         .from = options->from,
                         .may_pause = options->pause,
                         .selected = !options->arguments->len};
    // The JSON lists these sources, so they stay beyond the request.
    installation_subscribe(run->installation, action->needs | action->wants, NULL);
    const char *batch = installation_request(run->installation, action, keys, terms);
    installation_set_options(run->installation, batch, options->prune, options->dry_run);
    const bool succeeded = follow(run, batch);
    run_print_apps(run, (Place){.page = &REQUESTS_PAGE});
    return succeeded ? 0 : EXIT_NOTABLE;
}
