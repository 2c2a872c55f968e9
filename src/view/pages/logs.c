// Chooses the pods, and merges their logs by time.
#include "view/pages/logs.h"

#include "view/core/managed.h"
#include "view/pages/pages.h"
#include "view/pages/resources.h"

// Each is a stream that the API server and a kubelet have to keep up.
constexpr int MOST_PODS_SHOWN = 20;
constexpr int MOST_PODS_PRINTED = 100;
constexpr int LINES_OF_ONE = 5000;
constexpr int LINES_OF_EACH = 500;
// A command that follows has this many lines to print before any is lost.
constexpr int BACKLOG = 20000;

typedef struct {
    const char *name, *subject;
    const Detail *detail; // NULL while it is being read
    const char *doubt;    // that it is the right pod; else NULL
} LoggedPod;

// A pod's serials begin again when its log is opened again, and then only the time tells what is new.
typedef struct {
    uint64_t serial;
    double at, repeated_to;
} Seen;

typedef struct {
    const char *server;
    GArray *pods;
    guint found; // how many there are, with those that are left out
    bool only_unhealthy;
} Logs;

static bool is_unhealthy(const ResourceRow *pod)
{
    return pod->node && (text_is(pod->node->health, "Degraded") || text_is(pod->node->health, "Progressing"));
}

static void add_pod(const View *view, Logs *logs, const char *namespace, const char *name,
                    const TreeNode *node)
{
    const LogChoices *choices = view->place.choices;
    const int shown = logs->found == 1 ? LINES_OF_ONE : LINES_OF_EACH;
    // A command's figures do not depend on the other pods, or a rollout would start its logs over.
    const int first = view->width ? shown / 5 : choices->tail;
    const int kept = view->width ? shown : choices->mode == LOG_FOLLOWED ? MAX(first, BACKLOG) : first;
    LoggedPod pod = {.name = name,
                     .subject =
                         arena_printf(view->arena, "%s\n%s\n%s\n%s\n%u\n%d\n%d", logs->server, namespace,
                                      name, text_or(choices->container, ""), choices->mode, first, kept)};
    pod.detail = view_detail(view, DETAIL_LOG, pod.subject);
    pod.doubt = identity_doubt(view, node, pod.detail);
    g_array_append_val(logs->pods, pod);
}

static Logs *find_logs(const View *view)
{
    const LogChoices *choices = view->place.choices;
    Logs *logs = ARENA_NEW(view->arena, Logs, 1);
    *logs =
        (Logs){.server = IN_CLUSTER_SERVER, .pods = arena_array(view->arena, sizeof(LoggedPod)), .found = 1};
    if (!view->place.page->about_app) {
        add_pod(view, logs, view->snapshot->namespace, view->place.subject, NULL);
        return logs;
    }
    logs->server = need_server(doc_new(view->arena), view);
    GPtrArray *pods = arena_list(view->arena), *healthy = arena_list(view->arena);
    const GPtrArray *scope = resources_in_scope(view);
    EACH (ResourceRow, row, scope)
        if (logs->server && text_is(row->ref->kind, "Pod") && !*row->ref->group)
            g_ptr_array_add(is_unhealthy(row) ? pods : healthy, row);
    logs->found = pods->len + healthy->len;
    // The last words of a pod that crashes would drown in the chatter of those that are well.
    logs->only_unhealthy = pods->len && healthy->len && !choices->all_pods;
    rows_add(pods, logs->only_unhealthy ? NULL : healthy);
    EACH (const ResourceRow, pod, pods)
        if (pod_index < (view->width ? MOST_PODS_SHOWN : MOST_PODS_PRINTED))
            add_pod(view, logs, pod->ref->namespace, pod->ref->name, pod->node);
    return logs;
}

static void prepare_logs(View *view)
{
    view->facts = find_logs(view);
}

static const PodLog *log_of(const LoggedPod *pod)
{
    return pod->detail && !pod->detail->error ? pod->detail->log : NULL;
}

#define POD_AT(logs, index) (&g_array_index((logs)->pods, LoggedPod, index))

static int by_time(const void *a, const void *b)
{
    return compare_numbers(((const LogRow *)a)->line->at, ((const LogRow *)b)->line->at);
}

// The lines that were dropped before anybody saw them leave a note.
static void add_unseen(const View *view, GArray *rows, const LoggedPod *pod, Seen *seen)
{
    const GPtrArray *lines = log_of(pod)->lines;
    const LogLine *first = lines->pdata[0];
    if (first->serial > seen->serial + 1 && !view->width) {
        const char *text =
            arena_printf(view->arena, "%" G_GUINT64_FORMAT " lines were dropped, to keep memory bounded",
                         first->serial - seen->serial - 1);
        LogLine *note = arena_alloc(view->arena, sizeof *note + strlen(text) + 1);
        *note = (LogLine){.at = first->at, .ours = true, .container = first->container};
        stpcpy(note->text, text);
        g_array_append_vals(rows, &(LogRow){.pod = pod->name, .line = note}, 1);
    }
    for (guint i = seen->serial >= first->serial ? (guint)(seen->serial - first->serial + 1) : 0;
         i < lines->len; i++) {
        const LogLine *line = lines->pdata[i];
        if (!line->dated || line->at > seen->repeated_to)
            g_array_append_vals(rows, &(LogRow){.pod = pod->name, .line = line}, 1);
        seen->serial = line->serial;
        seen->at = line->dated ? fmax(seen->at, line->at) : seen->at;
    }
}

static Seen *seen_of(const View *view, GHashTable *all, const LoggedPod *pod)
{
    if (!all)
        return ARENA_NEW(view->arena, Seen, 1);
    Seen *seen = g_hash_table_lookup(all, pod->subject);
    if (!seen) {
        seen = g_new0(Seen, 1);
        g_hash_table_insert(all, g_strdup(pod->subject), seen);
    }
    if (!log_of(pod))
        *seen = (Seen){.at = seen->at, .repeated_to = seen->at};
    return seen;
}

const GArray *log_rows(const View *view, GHashTable *seen)
{
    const Logs *logs = view->facts;
    GArray *rows = arena_array(view->arena, sizeof(LogRow));
    for (guint i = 0; i < logs->pods->len; i++) {
        const LoggedPod *pod = POD_AT(logs, i);
        const GPtrArray *lines = log_of(pod) ? log_of(pod)->lines : NULL;
        Seen *own = seen_of(view, seen, pod);
        if (!lines || !lines->len)
            continue;
        add_unseen(view, rows, pod, own);
        // The text may be kept on the screen when the report has gone.
        arena_own(view->arena, g_ptr_array_ref((GPtrArray *)lines), (GDestroyNotify)g_ptr_array_unref);
    }
    g_array_sort(rows, by_time);
    return rows;
}

static bool has_several_containers(const Logs *logs)
{
    for (guint i = 0; i < logs->pods->len; i++)
        if (log_of(POD_AT(logs, i)) && log_of(POD_AT(logs, i))->followed->len > 1)
            return true;
    return false;
}

void doc_log_row(Doc *doc, const View *view, const LogRow *row)
{
    const Logs *logs = view->facts;
    const char *ending = strrchr(row->pod, '-');
    if (logs->pods->len > 1 || (!view->width && logs->found > 1)) {
        doc_put(doc, ROLE_ACCENT, arena_strdup(doc->arena, view->width && ending ? ending + 1 : row->pod));
        doc_put(doc, ROLE_PLAIN, " ");
    }
    if (has_several_containers(logs)) {
        doc_put(doc, ROLE_DIM, row->line->container);
        doc_put(doc, ROLE_PLAIN, " ");
    }
    if (row->line->ours)
        doc_put(doc, ROLE_WARNING, "── ");
    doc_put(doc, row->line->ours ? ROLE_WARNING : ROLE_PLAIN, row->line->text);
    doc_end(doc, 2);
}

static const char *trouble_of(const LoggedPod *pod)
{
    return log_of(pod) ? text_or(pod->doubt, log_of(pod)->trouble) : pod->detail ? pod->detail->error : NULL;
}

const char *logs_caveat(const View *view)
{
    const Logs *logs = view->facts;
    const LoggedPod *troubled = NULL;
    int troubles = 0;
    for (guint i = 0; i < logs->pods->len; i++) {
        troubles += trouble_of(POD_AT(logs, i)) != NULL;
        troubled = !troubled && troubles ? POD_AT(logs, i) : troubled;
    }
    const Detail *tree = view_detail(view, DETAIL_TREE, text_or(view->place.subject, ""));
    if (view->place.page->about_app && tree && tree->error)
        return arena_printf(view->arena, "its pods are not known: %s", tree->error);
    if (troubled)
        return arena_printf(view->arena, "%s%s: %s", troubled->name,
                            troubles > 1 ? arena_printf(view->arena, " and %d more", troubles - 1) : "",
                            trouble_of(troubled));
    return logs->pods->len < logs->found && !logs->only_unhealthy
               ? arena_printf(view->arena, "only %u of its %u pods are read", logs->pods->len, logs->found)
               : NULL;
}

static const PodLog *first_log(const Logs *logs)
{
    for (guint i = 0; i < logs->pods->len; i++)
        if (log_of(POD_AT(logs, i)))
            return log_of(POD_AT(logs, i));
    return NULL;
}

bool logs_can_be_followed(const View *view)
{
    return first_log(view->facts);
}

const char *next_container(const View *view)
{
    const char *chosen = ((const LogChoices *)view->place.choices)->container;
    const PodLog *log = first_log(view->facts);
    guint place = 0;
    if (!log || text_is(chosen, ALL_CONTAINERS) || !log->followed->len)
        return NULL;
    // The first choice is the one after that which was chosen for the user.
    g_ptr_array_find_with_equal_func((GPtrArray *)log->containers, log->followed->pdata[0], g_str_equal,
                                     &place);
    place = chosen ? place + 1 : place == 0;
    return place < log->containers->len ? log->containers->pdata[place] : ALL_CONTAINERS;
}

static bool need_pods(Doc *doc, const View *view)
{
    if (view->place.page->about_app &&
        !(need_app_detail(doc, view) && need_detail(doc, view, DETAIL_TREE, view->place.subject) &&
          need_server(doc, view)))
        return false;
    if (((const Logs *)view->facts)->found)
        return true;
    const char *failure = view_app_detail(view)->comparison_failure;
    if (failure)
        doc_line(doc, ROLE_WARNING, "%sThe pods of %s are not known, as it cannot be compared: %s",
                 role_mark(ROLE_WARNING), describe_scope(view), error_essence(failure));
    else
        doc_line(doc, ROLE_PLAIN, "Argo CD knows of no pod of %s.", describe_scope(view));
    doc->status = STATUS_UNAVAILABLE;
    return false;
}

static void write_heading(const View *view, Doc *doc)
{
    const Logs *logs = view->facts;
    const LogChoices *choices = view->place.choices;
    if (!need_pods(doc, view))
        return;
    const PodLog *log = first_log(logs);
    const char *access = describe_access(view, logs->server, POD_AT(logs, 0)->detail);
    doc_put(doc, ROLE_TITLE,
            arena_strdup(doc->arena, logs->pods->len == 1
                                         ? POD_AT(logs, 0)->name
                                         : text_count(view->arena, (int)logs->pods->len, "pod")));
    if (logs->only_unhealthy)
        doc_add(doc, ROLE_WARNING, " · only the unhealthy of %u", logs->found);
    if (log)
        doc_add(doc, ROLE_PLAIN, " · %s", text_join(view->arena, log->followed, 3));
    doc_add(doc, ROLE_WARNING, "%s", choices->mode == LOG_PREVIOUS ? " · the run before" : "");
    doc_line(doc, ROLE_DIM, "%s%s", access ? " · " : "", text_or(access, ""));
    if (log && log->condition)
        doc_line(doc, ROLE_WARNING, "%s%s", role_mark(ROLE_WARNING), log->condition);
    if ((doc->caveat = logs_caveat(view)))
        doc_line(doc, ROLE_BAD, "%s%s", role_mark(ROLE_BAD), doc->caveat);
    doc->status = doc->caveat ? STATUS_PARTIAL : STATUS_FINE;
}

static void write_lines(const View *view, Doc *doc)
{
    const GArray *rows = log_rows(view, NULL);
    for (guint i = 0; i < rows->len; i++)
        doc_log_row(doc, view, &g_array_index(rows, LogRow, i));
}

static Cell line_time(const View *, const void *row)
{
    const LogLine *line = ((const LogRow *)row)->line;
    return number_cell(line->dated ? line->at : NAN, ROLE_PLAIN);
}

static Cell line_text(const View *, const void *row)
{
    return text_cell(((const LogRow *)row)->line->text, ROLE_PLAIN);
}

static const Column LINE_COLUMNS[] = {
    {.key = "at", .format = AS_AGE, .get = line_time},
    {.key = "pod", FIELD(LogRow, pod)},
    {.key = "container", VIA(LogRow, line, LogLine, container)},
    {.key = "text", .get = line_text},
    {},
};

static void list_lines(const View *view, GPtrArray *rows)
{
    const GArray *lines = log_rows(view, NULL);
    for (guint i = 0; i < lines->len; i++)
        g_ptr_array_add(rows, &g_array_index(lines, LogRow, i));
}

static const Table LINES_TABLE = {.key = "lines", .columns = LINE_COLUMNS, .list = list_lines};

static void logs_details(const View *view, GPtrArray *keys)
{
    const Logs *logs = find_logs(view);
    if (view->place.page->about_app)
        want_resources(view, keys);
    for (guint i = 0; i < logs->pods->len; i++)
        want_detail(view, keys, DETAIL_LOG, POD_AT(logs, i)->subject);
}

#define LOG_PAGE                                                                                             \
    .name = "logs", .title = "Logs", .prepare = prepare_logs, .details = logs_details,                       \
    .panels = {{.write = write_heading, .aside = true},                                                      \
               {.write = write_lines, .title = "Logs", .grows = true, .focused = true, .tails = true},       \
               {.table = &LINES_TABLE, .command_only = true}}

const Page LOGS_PAGE = {LOG_PAGE, .needs = KIND(REDIS) | KINDS_FLEET, .main = KIND(APP), .about_app = true};
const Page OWN_LOG_PAGE = {LOG_PAGE};
