// One row for each installation.
#include "view/pages/installations.h"

#include "view/pages/pages.h"

static const Snapshot *snapshot_of(const void *row)
{
    return ((const InstallationRow *)row)->view.snapshot;
}

static View own_view(const View *view, const void *row)
{
    View own = ((const InstallationRow *)row)->view;
    own.arena = view->arena;
    own.now = view->now + ((const InstallationRow *)row)->clock_offset;
    return own;
}

static bool has_apps(const void *row)
{
    return snapshot_of(row) && snapshot_has(snapshot_of(row), KIND_APP);
}

static bool is_loading(const InstallationRow *row)
{
    return !row->member->error && (!row->view.snapshot || !snapshot_settled(row->view.snapshot, KINDS_FLEET));
}

static Cell get_apps(const View *, const void *row)
{
    return int_cell(has_apps(row) ? (int)((const InstallationRow *)row)->view.fleet->apps->len : NONE,
                    ROLE_PLAIN);
}

static Cell get_states(const View *view, const void *row)
{
    const View own = own_view(view, row);
    return has_apps(row) ? states_cell(&own, own.fleet->app_states) : text_cell(NULL, ROLE_PLAIN);
}

static Cell get_shards(const View *, const void *row)
{
    return int_cell(has_apps(row) ? ((const InstallationRow *)row)->view.fleet->replicas : NONE, ROLE_PLAIN);
}

static bool is_alarming(const InstallationRow *row)
{
    return row->gravest && row->gravest->severity > SEVERITY_INFO;
}

// What was found stands, whatever could not be seen. That nothing was found counts only if all was.
static Cell get_severity(const View *, const void *data)
{
    const InstallationRow *row = data;
    if (is_alarming(row) || (row->gravest && !row->error))
        return text_cell(severity_name(row->gravest->severity), severity_role(row->gravest->severity));
    if (!row->error)
        return text_cell("ok", ROLE_GOOD);
    Cell cell = text_cell(NULL, is_loading(row) ? ROLE_DIM : has_apps(row) ? ROLE_WARNING : ROLE_BAD);
    cell.shown = is_loading(row) ? "reading" : has_apps(row) ? "not sure" : "unread";
    return cell;
}

static Cell get_read_at(const View *view, const void *row)
{
    const View own = own_view(view, row);
    const Source *apps = own.snapshot ? &own.snapshot->sources[KIND_APP] : NULL;
    // The oldest of what says how the apps are, and who works on them.
    const double time = apps ? fmin(apps->state == SOURCE_OK ? own.snapshot->taken_at : apps->read_at,
                                    has_apps(row) ? own.fleet->observed_at : NAN)
                             : NAN;
    Cell cell = number_cell(time, apps && apps->state == SOURCE_OK ? ROLE_DIM : ROLE_WARNING);
    cell.shown = format_age(&own, time);
    return cell;
}

static Cell get_note(const View *view, const void *data)
{
    const InstallationRow *row = data;
    const Role role = get_severity(view, row).role;
    const bool blind = row->error && !(row->view.snapshot && snapshot_knows(row->view.snapshot, KIND_APP));
    if (blind || (row->error && !is_alarming(row)))
        return text_cell(row->error, role);
    if (row->gravest)
        return text_cell(row->gravest->evidence, role);
    const View own = own_view(view, row);
    Doc *doc = doc_new(view->arena);
    write_outcome(&own, doc);
    doc_end(doc, NONE);
    return text_cell(g_strchomp((char *)doc_text(view->arena, doc)), ROLE_PLAIN);
}

static Cell get_read_only(const View *, const void *row)
{
    const bool read_only = snapshot_of(row) && snapshot_of(row)->read_only;
    Cell cell = number_cell(read_only, ROLE_WARNING);
    cell.shown = read_only ? "read-only" : "";
    return cell;
}

static const Column INSTALLATION_COLUMNS[] = {
    {.key = "context",
     .title = "context",
     VIA(InstallationRow, member, Member, context),
     .least = 12,
     .searched = true},
    {.key = "namespace",
     .title = "namespace",
     VIA(InstallationRow, view.snapshot, Snapshot, namespace),
     .spare = 5,
     .searched = true},
    {.key = "version",
     .title = "version",
     VIA(InstallationRow, view.fleet, Fleet, version),
     .spare = 2,
     .searched = true},
    {.key = "apps", .title = "apps", .format = AS_NUMBER, .get = get_apps},
    {.key = "states", .title = "states", .format = AS_SHARES, .get = get_states, .least = 8},
    {.key = "shards", .title = "shards", .format = AS_NUMBER, .get = get_shards, .spare = 3},
    {.key = "severity", .title = "verdict", .get = get_severity, .marked = true, .searched = true},
    {.key = "readAt", .title = "read", .format = AS_AGE, .get = get_read_at},
    {.key = "readOnly", .title = "access", .format = AS_BOOL, .get = get_read_only, .spare = 4},
    {.title = "note", .get = get_note, .least = 16, .wordy = true, .searched = true},
    {.key = "finding", VIA(InstallationRow, gravest, Finding, evidence)},
    {.key = "error", FIELD(InstallationRow, error)},
    {},
};

static InstallationRow *new_row(const View *view, const Member *member)
{
    const Report *report = member->installation ? installation_last_report(member->installation) : NULL;
    InstallationRow *row = ARENA_NEW(view->arena, InstallationRow, 1);
    *row = (InstallationRow){.member = member, .error = text_or(member->error, "it is being read")};
    if (!report)
        return row;
    arena_own(view->arena, (Report *)report_ref(report), (GDestroyNotify)report_unref);
    row->view = view_of_report(report, view->arena, view->place, installation_now(member->installation));
    row->clock_offset = row->view.now - view->now;
    EACH (const Finding, finding, report->diagnosis->findings)
        if (!row->gravest || finding->severity > row->gravest->severity)
            row->gravest = finding;
    const Source *apps = &report->snapshot->sources[KIND_APP];
    row->error = text_or(apps->error, report->diagnosis->blind_spot);
    return row;
}

// Rows keep their places: the one under the cursor is about to be entered.
static void list_installations(const View *view, GPtrArray *rows)
{
    const GPtrArray *members = view->place.choices;
    EACH (const Member, member, members)
        g_ptr_array_add(rows, new_row(view, member));
}

// Its namespace is found only later, and the cursor would lose the row then.
static const char *installation_id(const View *view, const void *row)
{
    return arena_printf(view->arena, "%p", (const void *)((const InstallationRow *)row)->member);
}

static const char *copy_context(const View *, const void *row)
{
    return ((const InstallationRow *)row)->member->context;
}

const Table INSTALLATIONS_TABLE = {.key = "installations",
                                   .title = "Installations",
                                   .columns = INSTALLATION_COLUMNS,
                                   .list = list_installations,
                                   .id = installation_id,
                                   .copy = copy_context};

const Page INSTALLATIONS_PAGE = {.name = "installations",
                                 .title = "Installations",
                                 .panels = {{.table = &INSTALLATIONS_TABLE, .grows = true}},
                                 .needs = KINDS_DOCTOR,
                                 .main = KIND(APP),
                                 .needs_rates = true};

void write_roster_headline(const View *view, Doc *doc)
{
    GPtrArray *rows = arena_list(view->arena);
    int alarming = 0, unsure = 0, loading = 0;
    Role role = ROLE_GOOD;
    list_installations(view, rows);
    EACH (const InstallationRow, row, rows) {
        alarming += is_alarming(row);
        loading += !is_alarming(row) && is_loading(row);
        unsure += !is_alarming(row) && !is_loading(row) && row->error;
        if (is_alarming(row) || row->error)
            role = MAX(role, MAX(ROLE_WARNING, get_severity(view, row).role));
    }
    role = alarming || unsure ? role : loading ? ROLE_DIM : ROLE_GOOD;
    doc_add(doc, role, "%s%s", role_mark(role), text_count(view->arena, (int)rows->len, "installation"));
    if (alarming)
        doc_add(doc, role, " · %d in trouble", alarming);
    if (unsure)
        doc_add(doc, role, " · %d not seen in full", unsure);
    if (loading)
        doc_add(doc, ROLE_DIM, " · %d being read", loading);
    doc_add(doc, role == ROLE_GOOD ? role : ROLE_PLAIN, " · %d with no warning",
            (int)rows->len - alarming - unsure - loading);
    doc_end(doc, NONE);
}
