// Prints the lines of an app's logs as they come.
#include "cli/print.h"
#include "cli/run.h"
#include "view/pages/logs.h"

#include <stdio.h>

// The first lines of all pods should come in one order.
constexpr double GATHERING_SECONDS = 0.5;

typedef struct {
    Run *run;
    Place place;
    GHashTable *seen;
    char *caveat;    // the last that was said
    uint64_t serial; // of the last snapshot that was printed
} Following;

static void print_news(Following *self)
{
    g_autoptr(Arena) scratch = arena_new(0);
    View view = run_view(self->run, self->place);
    view.arena = scratch;
    self->serial = view.snapshot->serial;
    view_prepare(&view, NO_DEADLINE);
    const GArray *rows = log_rows(&view, self->seen);
    Doc *doc = doc_new(scratch);
    for (guint i = 0; i < rows->len; i++)
        doc_log_row(doc, &view, &g_array_index(rows, LogRow, i));
    print_doc_to_stdout(doc, self->run->options);
    const char *caveat = logs_caveat(&view);
    if (caveat && !text_is(caveat, self->caveat))
        complain("%s", caveat);
    g_free(self->caveat);
    self->caveat = g_strdup(caveat);
    run_want_details(self->run, &view);
}

int run_follow_logs(Run *run, Place place)
{
    Installation *installation = run->installation;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Following self = {.run = run, .place = place, .seen = seen};
    const double start = installation_now(installation);
    for (bool over = false; !over && fflush(stdout) == 0;) {
        installation_turn(installation);
        const double watched = installation_now(installation) - start;
        over = watched >= run->options->duration;
        if ((over || watched >= GATHERING_SECONDS) && installation_peek(installation)->serial != self.serial)
            print_news(&self);
    }
    const int status = self.caveat ? EXIT_TROUBLE : 0;
    g_free(self.caveat);
    return status;
}
