// Picks the one resource, commit or line that explains most.
#include "decode/clues.h"

#include "decode/cache.h"
#include "decode/common.h"
#include "decode/log_line.h"

// A ReplicaSet is Degraded only by its ReplicaFailure.
static bool is_refused(const cJSON *node)
{
    return text_is(json_text(node, "kind"), "ReplicaSet") &&
           text_is(json_text(node, "health.status"), "Degraded");
}

// A pod is closer to the cause than the Deployment that reports on it.
static int blame(const cJSON *node)
{
    const char *health = json_text(node, "health.status");
    const bool is_pod = text_is(json_text(node, "kind"), "Pod"), is_top = !json_first(node, "parentRefs");
    const bool explains = !text_is_empty(json_text(node, "health.message"));
    if (text_is(health, "Degraded"))
        return is_refused(node) ? 7 : is_pod ? 6 : is_top ? 5 : 4;
    return text_is(health, "Progressing") ? (is_pod && explains ? 3 : is_top ? 2 : 1) : 0;
}

// The pods of a Job that has run again, or of a hook, stay behind failed, and say nothing about the app.
static bool is_left_over(const cJSON *node)
{
    const char *parent = json_text(json_first(node, "parentRefs"), "kind");
    return text_is(parent, "Job") || text_is(parent, "CronJob") || text_is(parent, "Workflow") ||
           json_find(node, "info", "value", "Evicted");
}

void decode_culprit(void *record, const cJSON *tree)
{
    Culprit *culprit = record;
    const cJSON *worst = NULL;
    JSON_EACH (node, tree, "nodes") {
        if (blame(node) > culprit->blame && !is_left_over(node)) {
            worst = node;
            culprit->blame = blame(node);
        }
    }
    if (!worst)
        return;
    const char *reason = json_text(json_find(worst, "info", "name", "Status Reason"), "value");
    const char *message = json_text(worst, "health.message");
    g_autofree char *both = g_strconcat(text_or(reason, ""), reason && message ? ": " : "", message, NULL);
    culprit->text = decode_blame(culprit->follow_up.record.arena, worst, both);
    culprit->degraded = text_is(json_text(worst, "health.status"), "Degraded");
    culprit->refused = is_refused(worst);
}

void decode_finalizer(void *record, const cJSON *resources)
{
    Culprit *culprit = record;
    Arena *arena = culprit->follow_up.record.arena;
    JSON_EACH (resource, culprit->blame ? NULL : resources, "") {
        g_autoptr(Arena) scratch = arena_new(0);
        const char *text = json_text(resource, "liveState");
        const cJSON *live = text_has(text, "deletionTimestamp") ? decode_embedded(scratch, text) : NULL;
        const GPtrArray *finalizers = decode_texts(scratch, live, "metadata.finalizers");
        if (!json_has(live, "metadata.deletionTimestamp") || !finalizers->len)
            continue;
        // Kubernetes' own only says that the resource waits for what it owns.
        const bool is_own = finalizers->len == 1 && text_is(finalizers->pdata[0], "foregroundDeletion");
        if (!culprit->text || !is_own)
            culprit->text =
                arena_printf(arena, "%s waits for the finalizer %s", decode_resource_title(scratch, resource),
                             text_join(scratch, finalizers, 3));
        culprit->blame = !is_own;
        if (culprit->blame)
            return;
    }
}

// Pairs of a name and a commit; for HEAD, of a name and "ref: " before another name.
void decode_git_refs(void *record, const cJSON *refs)
{
    GitRefs *known = record;
    Arena *arena = known->follow_up.record.arena;
    known->commits = known->commits ? known->commits : arena_map(arena);
    JSON_EACH (pair, refs, "") {
        const char *name = json_text(cJSON_GetArrayItem(pair, 0), ""),
                   *value = json_text(cJSON_GetArrayItem(pair, 1), "");
        if (name && value && g_str_has_prefix(name, "refs/heads/"))
            g_hash_table_insert(known->commits, arena_strdup(arena, name + strlen("refs/heads/")),
                                (char *)text_keep(arena, value));
        else if (value && text_is(name, "HEAD") && g_str_has_prefix(value, "ref: refs/heads/"))
            known->head = arena_strdup(arena, value + strlen("ref: refs/heads/"));
    }
    if (known->head)
        g_hash_table_insert(known->commits, arena_strdup(arena, "HEAD"),
                            g_hash_table_lookup(known->commits, known->head));
}

static bool complains(const cJSON *line)
{
    const char *level = json_text(line, "level"), *message = text_or(json_text(line, "msg"), "");
    return text_is(level, "error") || text_is(level, "fatal") || text_is(level, "panic") ||
           json_has(line, "error") || (text_is(level, "warning") && json_has(line, "application")) ||
           text_has(message, "cannot be loaded") || g_str_has_prefix(message, "panic: ") ||
           g_str_has_prefix(message, "Error: ");
}

// Argo CD 3 has the error in a field of its own, which `words` has joined to the message again.
static void note_miss(LogTail *tail, const char *app, const char *words, double at)
{
    static const char LEAD[] = "Error updating application: ";
    if (app && g_str_has_prefix(words, LEAD))
        log_tail_add_miss(tail, (MissedStatus){.app = app, .error = words + strlen(LEAD), .at = at});
    else if (app && g_str_has_prefix(words, "Ignoring temporary failed attempt to compare"))
        log_tail_add_miss(tail, (MissedStatus){.app = app, .at = at});
}

static void note_complaint(LogTail *tail, const char *text, size_t size)
{
    g_autoptr(Arena) scratch = arena_new(KIB);
    const cJSON *line = decode_log_line(scratch, text, size);
    if (!complains(line))
        return;
    const char *app = json_member_text(line, "application"), *error = json_text(line, "error");
    const char *words =
        error_keep(scratch, arena_printf(scratch, "%s%s%s", text_or(json_text(line, "msg"), ""),
                                         error ? ": " : "", text_or(error, "")));
    const char *namespace = text_or(json_member_text(line, "app-namespace"), tail->record.namespace);
    const char *key = app ? app_key(scratch, app, namespace) : NULL;
    note_miss(tail, key, words, json_time(line, "time"));
    if (text_is(words, key ? g_hash_table_lookup(tail->by_app, key) : tail->last_words))
        return;
    Arena *arena = tail->record.arena;
    if (key)
        g_hash_table_insert(tail->by_app, arena_strdup(arena, key), arena_strdup(arena, words));
    else
        tail->last_words = arena_strdup(arena, words);
}

void decode_complaints(LogTail *tail, const char *log, size_t size)
{
    static const char *const SIGNS[] = {"rror", "warning", "fatal", "panic", "cannot be loaded"};
    tail->by_app = arena_map(tail->record.arena);
    tail->misses = arena_list(tail->record.arena);
    for (const char *line = log, *end; line < log + size; line = end + 1) {
        end = memchr(line, '\n', (size_t)(log + size - line));
        end = end ? end : log + size;
        // Few lines complain, and only those are worth parsing.
        bool may_complain = false;
        for (size_t i = 0; i < G_N_ELEMENTS(SIGNS); i++)
            may_complain = may_complain || memmem(line, (size_t)(end - line), SIGNS[i], strlen(SIGNS[i]));
        if (may_complain)
            note_complaint(tail, line, MIN((size_t)(end - line), MESSAGE_LIMIT));
    }
}
