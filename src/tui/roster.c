// The list of installations, and the way into one and back.
#include "tui/keys.h"
#include "view/pages/installations.h"

bool on_roster(Ui *ui)
{
    return ui_page(ui)->place.page == &INSTALLATIONS_PAGE;
}

bool in_installation(Ui *ui)
{
    return !on_roster(ui);
}

static void note_change(void *context)
{
    ((Ui *)context)->roster_changed = true;
}

// The list lies on top of the pane of whichever installation was shown last.
void show_roster(Ui *ui)
{
    Session *session = &ui->session;
    if (!ui->roster) {
        ui_say(ui, ROLE_DIM, "One installation is open. :contexts GLOB,GLOB opens several.");
        return;
    }
    if (session->borrowed)
        installation_allow_login(session->installation, false);
    // Its row would stand still, and look as well as when it was paused.
    session->paused = false;
    installation_pause(session->installation, false);
    g_ptr_array_set_size(session->opened, 0);
    ui_open(ui, (Place){.page = &INSTALLATIONS_PAGE, .choices = roster_members(ui->roster)});
    EACH (const Member, member, roster_members(ui->roster))
        if (member->installation == session->installation)
            open_page_select(ui_page(ui), (int)member_index);
}

bool ui_open_roster(Ui *ui, const GPtrArray *globs, GError **error)
{
    const InstallationOptions options = ui_lend_terminal(ui, ui->options->installation);
    Roster *roster = roster_open(EV_DEFAULT, &options, globs, KINDS_DASHBOARD, error);
    if (!roster)
        return false;
    ui_disconnect(ui);
    roster_close(ui->roster);
    ui->roster = roster;
    roster_follow(roster, note_change, ui);
    EACH (const Member, member, roster_members(roster))
        if (member->installation && !ui->session.installation)
            ui_adopt(ui, member->installation, true);
    show_roster(ui);
    return true;
}

static void enter(Ui *ui, const Member *member)
{
    if (!member->installation) {
        ui_say(ui, ROLE_BAD, "%s", member->error);
        return;
    }
    if (member->installation != ui->session.installation)
        ui_adopt(ui, member->installation, true);
    installation_allow_login(member->installation, true);
    if (!snapshot_knows(ui_snapshot(ui), KIND_APP) && snapshot_settled(ui_snapshot(ui), KIND(APP)))
        installation_reload(member->installation);
    ui_show_pane(ui, ui->session.pane);
}

void enter_installation(Ui *ui)
{
    const InstallationRow *row = open_page_row(ui_page(ui));
    if (row)
        enter(ui, row->member);
}

bool ui_enter_context(Ui *ui, const char *context)
{
    for (guint i = 0; ui->roster && i < roster_members(ui->roster)->len; i++) {
        const Member *member = roster_members(ui->roster)->pdata[i];
        if (text_is(member->context, context)) {
            enter(ui, member);
            return true;
        }
    }
    return false;
}
