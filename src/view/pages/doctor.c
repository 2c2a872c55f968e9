// The Doctor pane, a finding's page, and the list of rules.
#include "view/pages/costs.h"
#include "view/pages/pages.h"
#include "view/pages/timeline.h"

Role severity_role(Severity severity)
{
    return severity == SEVERITY_CRITICAL ? ROLE_BAD : severity == SEVERITY_WARNING ? ROLE_WARNING : ROLE_DIM;
}

static Cell finding_severity(const View *view, const void *row)
{
    const Finding *finding = row;
    const char *name = severity_name(finding->severity);
    return (Cell){.text = name,
                  .number = NAN,
                  .role = severity_role(finding->severity),
                  .shown = finding->suspected ? arena_printf(view->arena, "%s?", name) : NULL};
}

static Cell finding_rule(const View *view, const void *row)
{
    const Finding *finding = row;
    return (Cell){.text = finding->rule->name,
                  .number = NAN,
                  .role = finding->cause ? ROLE_DIM : ROLE_PLAIN,
                  .brief = finding->cause ? arena_printf(view->arena, "└ %s", finding->rule->name) : NULL};
}

static Cell finding_cause(const View *, const void *row)
{
    const Finding *cause = ((const Finding *)row)->cause;
    return text_cell(cause ? cause->rule->name : NULL, ROLE_PLAIN);
}

static Cell finding_apps(const View *, const void *row)
{
    const GPtrArray *apps = ((const Finding *)row)->apps;
    return number_cell(apps ? (double)apps->len : NAN, ROLE_PLAIN);
}

static Cell finding_app_names(const View *view, const void *row)
{
    const GPtrArray *apps = ((const Finding *)row)->apps;
    GPtrArray *names = arena_list(view->arena);
    if (apps)
        EACH (const FleetApp, app, apps)
            g_ptr_array_add(names, (char *)app_title(&app->app->record, view->snapshot->namespace));
    return list_cell(names, ROLE_PLAIN);
}

static const Column FINDING_COLUMNS[] = {
    {.key = "severity", .title = "severity", .get = finding_severity, .searched = true, .marked = true},
    {.key = "suspected", .format = AS_BOOL, FIELD(Finding, suspected)},
    {.key = "rule", .title = "rule", .get = finding_rule, .least = 21, .searched = true},
    {.key = "cause", .get = finding_cause},
    {.key = "subject", FIELD(Finding, subject), .searched = true},
    {.key = "apps", .title = "apps", .format = AS_NUMBER, .get = finding_apps, .spare = 1},
    {.key = "evidence", .title = "evidence", FIELD(Finding, evidence), .least = 48, .searched = true},
    {.key = "appNames", .format = AS_LIST, .get = finding_app_names},
    {.key = "since", .format = AS_AGE, FIELD(Finding, since)},
    {.key = "fix", FIELD(Finding, fix)},
    {.key = "command", FIELD(Finding, command)},
    {},
};

static void list_findings(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->diagnosis->findings);
}

static const char *finding_id(const View *, const void *row)
{
    return ((const Finding *)row)->id;
}

static void add_finding_apps(const View *, const void *row, GPtrArray *apps)
{
    rows_add(apps, row ? ((const Finding *)row)->apps : NULL);
}

static const char *finding_fix(const View *, const void *row)
{
    return text_or(((const Finding *)row)->command, ((const Finding *)row)->fix);
}

static const char *findings_caption(const View *view, const GPtrArray *)
{
    const Diagnosis *diagnosis = view->diagnosis;
    const int failing = diagnosis->managed ? 0 : view->fleet->app_states[APP_BROKEN];
    return arena_printf(
        view->arena, "%s · %s passed · %u unchecked%s%s", text_count(view->arena, diagnosis->causes, "cause"),
        text_count(view->arena, diagnosis->passed, "rule"), diagnosis->unchecked->len,
        diagnosis->ignored->len ? arena_printf(view->arena, " · %u ignored", diagnosis->ignored->len) : "",
        failing ? arena_printf(view->arena, " · %s in error (e)", text_count(view->arena, failing, "app"))
                : "");
}

static Place open_finding(const View *view, const void *row);

const Table FINDINGS_TABLE = {
    .key = "findings",
    .title = "Findings",
    .columns = FINDING_COLUMNS,
    .list = list_findings,
    .id = finding_id,
    .open = open_finding,
    .apps = add_finding_apps,
    .copy = finding_fix,
    .caption = findings_caption,
    .empty = "Nothing was found.",
};

static void doc_finding(Doc *doc, const View *view, const Finding *finding)
{
    const Role role = severity_role(finding->severity);
    doc_add(doc, role, "%s%s%s ", role_mark(role), finding->suspected ? "suspected " : "",
            severity_name(finding->severity));
    doc_line(doc, ROLE_TITLE, "%s", finding->rule->name);
    doc_field(doc, "  evidence", ROLE_PLAIN, finding->evidence);
    doc_field(doc, "  affects", ROLE_PLAIN,
              finding->apps && finding->apps->len ? apps_extent(view->arena, finding->apps)
                                                  : finding->subject);
    doc_field(doc, finding->cause && finding->cause->rule == finding->rule ? "  goes with" : "  caused by",
              ROLE_PLAIN,
              finding->cause
                  ? arena_printf(view->arena, "%s: %s", finding->cause->rule->name, finding->cause->evidence)
                  : NULL);
    EACH (const Finding, symptom, view->diagnosis->findings)
        if (symptom->cause == finding && !view->width)
            doc_field(doc, symptom->rule == finding->rule ? "  also" : "  symptom", ROLE_PLAIN,
                      arena_printf(view->arena, "%s: %s", symptom->rule->name, symptom->evidence));
    doc_field(doc, "  fix", ROLE_PLAIN, finding->fix);
    doc_field(doc, "", ROLE_ACCENT, finding->command);
    doc_field(doc, "  meaning", ROLE_DIM, finding->rule->meaning);
}

static void write_report(const View *view, Doc *doc)
{
    EACH (const Finding, finding, view->diagnosis->findings) {
        if (finding->cause)
            continue;
        doc_finding(doc, view, finding);
        doc_end(doc, 0);
    }
    if (view->diagnosis->managed)
        doc_add(doc, ROLE_PLAIN, "The autoscalers of %s", view->diagnosis->managed);
    else
        write_outcome(view, doc);
    doc_end(doc, 0);
    doc_line(doc, ROLE_PLAIN, "%s", findings_caption(view, NULL));
    if (view->diagnosis->blind_spot)
        doc_line(doc, ROLE_WARNING, "%snot all was seen: %s", role_mark(ROLE_WARNING),
                 view->diagnosis->blind_spot);
}

static const Finding *shown_finding(const View *view)
{
    return view->place.subject ? g_hash_table_lookup(view->diagnosis->seen, view->place.subject) : NULL;
}

void rows_keep_concerned(const View *view, GPtrArray *rows, const char *(*id)(const View *, const void *))
{
    const Finding *finding = shown_finding(view);
    for (guint i = 0; finding && i < rows->len; i++) {
        if (text_is(id(view, rows->pdata[i]), finding->subject)) {
            rows->pdata[0] = rows->pdata[i];
            g_ptr_array_set_size(rows, 1);
        }
    }
}

// Why it may be there all the same; else NULL. A finding's id begins with its rule.
static const char *doubt_about(const View *view, const char *id)
{
    EACH (const Unchecked, unchecked, view->diagnosis->unchecked)
        if (g_str_has_prefix(id, arena_printf(view->arena, "%s ", unchecked->rule->name)))
            return unchecked->reason;
    return view->diagnosis->blind_spot;
}

static void write_finding(const View *view, Doc *doc)
{
    const char *doubt = doubt_about(view, text_or(view->place.subject, ""));
    if (shown_finding(view))
        doc_finding(doc, view, shown_finding(view));
    else if (doubt)
        doc_line(doc, ROLE_WARNING, "%sIt cannot be told whether this is over: %s", role_mark(ROLE_WARNING),
                 doubt);
    else
        doc_line(doc, ROLE_GOOD, "%sThis is no longer found.", role_mark(ROLE_GOOD));
}

static void list_finding_apps(const View *view, GPtrArray *rows)
{
    add_finding_apps(view, shown_finding(view), rows);
}

static const char *copy_shown_fix(const View *view)
{
    const Finding *finding = shown_finding(view);
    return finding ? finding_fix(view, finding) : NULL;
}

static const Table FINDING_APPS_TABLE = {.title = "Apps concerned", .list = list_finding_apps, APP_ROWS};

#define FINDING_PAGE(rows, ...)                                                                              \
    {.name = "finding",                                                                                      \
     .title = "Finding",                                                                                     \
     .panels =                                                                                               \
         {{.write = write_finding, .title = "Finding · c copies the fix", .grows = true, .whole = true},     \
          {.table = &BEFORE_FINDING_TABLE, .optional = true, .extra = true},                                 \
          {.table = &(rows), .grows = true, .focused = true}},                                               \
     .copy = copy_shown_fix,                                                                                 \
     __VA_ARGS__}

static Place open_finding(const View *view, const void *row)
{
    static const Page WITH_APPS = FINDING_PAGE(FINDING_APPS_TABLE);
    static const Page BY_TOPIC[] = {
        [TOPIC_SHARDS] = FINDING_PAGE(SHARDS_TABLE),
        [TOPIC_CLUSTERS] = FINDING_PAGE(CLUSTERS_TABLE),
        [TOPIC_QUEUES] = FINDING_PAGE(QUEUES_TABLE),
        [TOPIC_CACHE] = FINDING_PAGE(FAMILIES_TABLE),
        [TOPIC_HPAS] = FINDING_PAGE(HPAS_TABLE),
        [TOPIC_NODES] = FINDING_PAGE(NODE_GROUPS_TABLE),
        [TOPIC_COSTS] = FINDING_PAGE(APP_COSTS_TABLE, .needs = KINDS_COSTS, .prepare = prepare_costs),
    };
    const Finding *finding = row;
    const bool by_apps = finding->rule->topic != TOPIC_COSTS && finding->apps && finding->apps->len &&
                         !table_find(view, &QUEUES_TABLE, finding->subject);
    return (Place){.page = by_apps ? &WITH_APPS : &BY_TOPIC[finding->rule->topic], .subject = finding->id};
}

static const Column UNCHECKED_COLUMNS[] = {
    {.key = "rule", .title = "rule", VIA(Unchecked, rule, Rule, name), .searched = true},
    {.key = "reason", .title = "reason", FIELD(Unchecked, reason), .least = 20, .searched = true},
    {},
};

static void list_unchecked(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->diagnosis->unchecked);
}

static const char *unchecked_id(const View *, const void *row)
{
    return ((const Unchecked *)row)->rule->name;
}

static const Table UNCHECKED_TABLE = {.key = "unchecked",
                                      .title = "Unchecked",
                                      .columns = UNCHECKED_COLUMNS,
                                      .list = list_unchecked,
                                      .id = unchecked_id};

static void list_ignored(const View *view, GPtrArray *rows)
{
    rows_add(rows, view->diagnosis->ignored);
}

static const Table IGNORED_TABLE = {.key = "ignored",
                                    .title = "Ignored",
                                    .columns = FINDING_COLUMNS,
                                    .list = list_ignored,
                                    .id = finding_id,
                                    .open = open_finding};

static const Column DOCTOR_FACTS[] = {{.key = "blindSpot", FIELD(Diagnosis, blind_spot)}, {}};

static void prepare_doctor(View *view)
{
    view->facts = view->diagnosis;
}

const Page DOCTOR_PAGE = {
    .name = "doctor",
    .title = "Doctor",
    .panels =
        {
            {.table = &FINDINGS_TABLE, .grows = true, .focused = true, .screen_only = true},
            {.write = write_report, .command_only = true},
            {.table = &IGNORED_TABLE, .optional = true},
            {.table = &UNCHECKED_TABLE, .optional = true},
        },
    .needs = KINDS_DOCTOR,
    .main = KIND(APP),
    .facts = DOCTOR_FACTS,
    .prepare = prepare_doctor,
    .needs_rates = true,
};

static const Column RULE_COLUMNS[] = {
    {.key = "rule", .title = "rule", FIELD(Rule, name)},
    {.key = "meaning", .title = "meaning", FIELD(Rule, meaning)},
    {},
};

static void list_rules(const View *, GPtrArray *rows)
{
    for (size_t i = 0; i < RULE_COUNT; i++)
        g_ptr_array_add(rows, (Rule *)&RULES[i]);
}

static const Table RULES_TABLE = {
    .key = "rules", .title = "Rules", .columns = RULE_COLUMNS, .list = list_rules};

const Page RULES_PAGE = {.name = "rules", .title = "Rules", .panels = {{.table = &RULES_TABLE}}};
