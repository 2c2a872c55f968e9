// Prints the lines of an app's logs as they come.
#include "cli/print.h"
#include "cli/run.h"
#include "view/pages/logs.h"

#include <stdio.h>

// The first lines of all pods should come in one order.
static const double GATHERING_SECONDS = 0.5;

static void print_news(const View *view, const Options *options, GHashTable *seen)
{
    const GArray *rows = log_rows(view, seen);
    Doc *doc = doc_new(view->arena);
    for (guint i = 0; i < rows->len; i++)
        doc_log_row(doc, view, &g_array_index(rows, LogRow, i));
    print_doc_to_stdout(doc, options);
}

int run_follow_logs(Run *run, Place place)
{
    Installation *installation = run->installation;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *said = NULL;
    const double start = installation_now(installation);
    for (uint64_t serial = 0;
         fflush(stdout) == 0 && !(installation_now(installation) - start >= run->options->duration);
         installation_turn(installation)) {
        if (installation_now(installation) - start < GATHERING_SECONDS ||
            installation_peek(installation)->serial == serial)
            continue;
        g_autoptr(Arena) scratch = arena_new(0);
        View view = run_view(run, place);
        view.arena = scratch;
        serial = view.snapshot->serial;
        view_prepare(&view, NO_DEADLINE);
        print_news(&view, run->options, seen);
        const char *caveat = logs_caveat(&view);
        if (caveat && !text_is(caveat, said))
            complain("%s", caveat);
        g_free(said);
        said = g_strdup(caveat);
        run_want_details(run, &view);
    }
    return 0;
}
