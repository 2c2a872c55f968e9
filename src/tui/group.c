// Groups the Apps pane.
#include "tui/keys.h"

bool on_apps_pane(Ui *ui)
{
    return ui->session.pane == PANE_APPS && !ui->session.opened->len;
}

// The filter of the apps goes along, and says which of them count.
void ui_group_apps(Ui *ui, const char *by)
{
    Session *session = &ui->session;
    GroupChoices *choices = &session->groups;
    OpenPage *old = session->panes[PANE_APPS];
    g_autofree const char *old_by = choices->by, *old_filter = choices->filter;
    *choices =
        (GroupChoices){.by = g_strdup(by), .filter = g_strdup(old_by ? old_filter : old->frames[0].filter)};
    OpenPage *page = session->panes[PANE_APPS] =
        open_page_new((Place){.page = by ? &GROUPS_PAGE : &APPS_PAGE, .choices = choices});
    if (!by)
        page->frames[0].filter = (char *)g_steal_pointer(&choices->filter);
    open_page_free(old);
    ui_show_pane(ui, PANE_APPS);
}

void group_apps(Ui *ui)
{
    ui_group_apps(ui, next_grouping(ui->session.groups.by));
}
