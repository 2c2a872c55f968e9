// The line at the top of the screen: the gravest finding, or else what is known to be good.
#include "view/pages/pages.h"
#include "view/pages/sources.h"

// A narrow screen cuts the line, so what matters most comes first.
static const struct {
    AppState state;
    const char *words;
} OTHERS[] = {
    {.state = APP_FROZEN, .words = "frozen"},
    {.state = APP_BROKEN, .words = "broken"},
    {.state = APP_FAILING, .words = "failing"},
    {.state = APP_DEGRADED, .words = "degraded"},
    {.state = APP_HELD, .words = "held back"},
    {.state = APP_WAITING, .words = "waiting in a sync"},
    {.state = APP_DELETING, .words = "being deleted"},
    {.state = APP_DEPLOYING, .words = "deploying"},
    {.state = APP_MANUAL, .words = "waiting for a person"},
    {.state = APP_UNKNOWN, .words = "not known yet"},
};

void write_outcome(const View *view, Doc *doc)
{
    const Fleet *fleet = view->fleet;
    const Diagnosis *diagnosis = view->diagnosis;
    const int good = fleet->app_states[APP_OK];
    // No finding is not the same as all being well.
    const bool proven = good && !diagnosis->blind_spot && !diagnosis->ignored->len && !fleet->rolling &&
                        !(diagnosis->findings->len &&
                          ((const Finding *)diagnosis->findings->pdata[0])->severity > SEVERITY_INFO);
    doc_add(doc, proven ? ROLE_GOOD : ROLE_PLAIN, "%s%d of %s %s", proven ? role_mark(ROLE_GOOD) : "", good,
            text_count(doc->arena, (int)fleet->apps->len, "app"),
            diagnosis->blind_spot ? "last reported Synced and Healthy"
            : good == 1           ? "runs its target and is healthy"
                                  : "run their target and are healthy");
    for (size_t i = 0; i < G_N_ELEMENTS(OTHERS); i++) {
        const AppState state = OTHERS[i].state;
        if (!fleet->app_states[state])
            continue;
        doc_put(doc, ROLE_DIM, " · ");
        doc_add(doc, app_state_role(view->fleet, state), "%d %s", fleet->app_states[state],
                state == APP_FROZEN && fleet->rolling ? "between controllers" : OTHERS[i].words);
    }
}

static void write_progress(const View *view, Doc *doc)
{
    int whole = 0;
    if (view->snapshot->sources[KIND_APP].state != SOURCE_LOADING)
        return;
    EACH (const FleetApp, row, view->fleet->apps)
        whole += !row->app->outline;
    if (whole < (int)view->fleet->apps->len)
        doc_add(doc, ROLE_DIM, " the details of %d of %u are there", whole, view->fleet->apps->len);
}

static void write_calm_headline(const View *view, Doc *doc, Doc *aside)
{
    const Diagnosis *diagnosis = view->diagnosis;
    if (view->fleet->rolling) {
        doc_put(doc, ROLE_ACCENT, "○ the controllers are rolling out · ");
        write_outcome(view, doc);
    } else if (diagnosis->blind_spot) {
        const Role role = snapshot_settled(view->snapshot, KINDS_DOCTOR) ? ROLE_WARNING : ROLE_DIM;
        doc_add(doc, role, "%snothing found, but not all was seen: %s", role_mark(role),
                diagnosis->blind_spot);
    } else {
        write_outcome(view, doc);
    }
    if (diagnosis->ignored->len)
        doc_add(aside, ROLE_DIM, "%u ignored (7)", diagnosis->ignored->len);
    else if (diagnosis->unchecked->len)
        doc_add(aside, ROLE_DIM, "%u unchecked (7)", diagnosis->unchecked->len);
}

void write_headline(const View *view, Doc *doc, Doc *aside)
{
    const Diagnosis *diagnosis = view->diagnosis;
    const Finding *first = diagnosis->findings->len ? diagnosis->findings->pdata[0] : NULL;
    const Span trouble = source_notice(view, KIND(APP));
    int more = -1;
    EACH (const Finding, finding, diagnosis->findings)
        more += !finding->cause && finding->severity > SEVERITY_INFO;
    if (trouble.text && (trouble.role != ROLE_DIM || more < 0)) {
        doc_add(doc, trouble.role, "%s%s", role_mark(trouble.role), trouble.text);
        write_progress(view, doc);
    } else if (first && more >= 0) {
        const Role role = severity_role(first->severity);
        doc_add(doc, role, "%s%s%s", role_mark(role), first->suspected ? "suspected: " : "", first->evidence);
        if (more)
            doc_add(aside, ROLE_DIM, "+%d more (7)", more);
        // The gravest finding so far is not yet the gravest.
        write_progress(view, aside);
    } else {
        write_calm_headline(view, doc, aside);
    }
    doc_end(doc, NONE);
    doc_end(aside, NONE);
}
