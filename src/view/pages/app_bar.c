// Apps by state, as a bar: the Overview's first line, and a part of each group's row.
#include "analysis/delivery/verdict.h"
#include "view/pages/pages.h"

constexpr int NARROWEST_BAR = 20;

Cell states_cell(const View *view, const int *counts)
{
    // From all is well to the gravest, with what cannot be judged last.
    static const AppState ORDER[] = {APP_OK,      APP_DEPLOYING, APP_MANUAL,   APP_HELD,
                                     APP_WAITING, APP_DELETING,  APP_DEGRADED, APP_FAILING,
                                     APP_BROKEN,  APP_FROZEN,    APP_UNKNOWN};
    static_assert(G_N_ELEMENTS(ORDER) == APP_STATE_COUNT);
    GArray *shares = arena_array(view->arena, sizeof(Share));
    for (const AppState *state = ORDER; state < ORDER + APP_STATE_COUNT; state++) {
        const Share share = {.name = app_state_name(*state),
                             .count = counts[*state],
                             .role = app_state_role(view->fleet, *state)};
        if (share.count)
            g_array_append_val(shares, share);
    }
    return (Cell){.number = NAN, .shares = shares};
}

// Returns its width.
static int write_legend(Doc *doc, const GArray *shares)
{
    int width = 0;
    for (guint i = 0; i < shares->len; i++) {
        const Share *share = &g_array_index(shares, Share, i);
        const char *text =
            arena_printf(doc->arena, "%s %d %s  ", share_sign(share->role), share->count, share->name);
        doc_put(doc, share->role, text);
        width += text_width(text);
    }
    return width;
}

void write_states(const View *view, Doc *doc, const int *counts)
{
    const GArray *shares = states_cell(view, counts).shares;
    if (!shares->len)
        return;
    const int room = view->width - 2, beside = room - write_legend(doc, shares);
    if (beside < NARROWEST_BAR)
        doc_end(doc, 0);
    doc_shares(doc, shares, beside < NARROWEST_BAR ? room : beside);
}

void write_app_bar(const View *view, Doc *doc)
{
    write_states(view, doc, view->fleet->app_states);
}
