// The Overview's first line: all apps as one bar, by state.
#include "analysis/delivery/verdict.h"
#include "view/pages/pages.h"

enum { NARROWEST_BAR = 20 };

// From all is well to the gravest, with what cannot be judged last.
static const AppState ORDER[] = {APP_OK,      APP_DEPLOYING, APP_MANUAL,   APP_HELD,
                                 APP_WAITING, APP_DELETING,  APP_DEGRADED, APP_FAILING,
                                 APP_BROKEN,  APP_FROZEN,    APP_UNKNOWN};
G_STATIC_ASSERT(G_N_ELEMENTS(ORDER) == APP_STATE_COUNT);

// The bar is made of the same signs as its legend, so that it reads without colour.
static const char *sign_of(Role role)
{
    static const char *const SIGNS[ROLE_COUNT] = {
        [ROLE_GOOD] = "■", [ROLE_ACCENT] = "▶", [ROLE_PLAIN] = "○", [ROLE_WARNING] = "▲", [ROLE_BAD] = "✖"};
    return text_or(SIGNS[role], "·");
}

// Returns its width.
static int write_legend(const View *view, Doc *doc, const int *counts)
{
    int width = 0;
    for (int i = 0; i < APP_STATE_COUNT; i++) {
        if (!counts[i])
            continue;
        const Role role = app_state_role(view->fleet, ORDER[i]);
        const char *text =
            arena_printf(view->arena, "%s %d %s  ", sign_of(role), counts[i], app_state_name(ORDER[i]));
        doc_put(doc, role, text);
        width += text_width(text);
    }
    return width;
}

static void write_bar(const View *view, Doc *doc, const int *counts, int width)
{
    int widths[APP_STATE_COUNT];
    share_columns(counts, APP_STATE_COUNT, width, widths);
    for (int i = 0; i < APP_STATE_COUNT; i++) {
        const Role role = app_state_role(view->fleet, ORDER[i]);
        GString *part = arena_string(view->arena);
        for (int column = 0; column < widths[i]; column++)
            g_string_append(part, sign_of(role));
        doc_put(doc, role, part->str);
    }
    doc_end(doc, NONE);
}

void write_app_bar(const View *view, Doc *doc)
{
    if (!view->fleet->apps->len)
        return;
    int counts[APP_STATE_COUNT];
    for (int i = 0; i < APP_STATE_COUNT; i++)
        counts[i] = view->fleet->app_states[ORDER[i]];
    const int room = view->width - 2, beside = room - write_legend(view, doc, counts);
    if (beside < NARROWEST_BAR)
        doc_end(doc, 0);
    write_bar(view, doc, counts, beside < NARROWEST_BAR ? room : beside);
}
