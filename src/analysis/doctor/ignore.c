// Matches findings against the user's ignore rules.
#include "analysis/doctor/ignore.h"

#include "util/text.h"

constexpr int LONGEST_NAME_COMPARED = 64;

const Rule *rule_named(const char *name, GError **error)
{
    g_autofree char *start = g_strndup(name, LONGEST_NAME_COMPARED);
    const Rule *nearest = RULES;
    int least = INT_MAX;
    for (const Rule *rule = RULES; rule < RULES + RULE_COUNT; rule++) {
        if (text_is(rule->name, name))
            return rule;
        // A part of a name is nearer to it than its missing letters suggest.
        const int distance = strstr(rule->name, start) ? 1 : text_distance(rule->name, start);
        nearest = distance < least ? rule : nearest;
        least = MIN(least, distance);
    }
    fail(error, "there is no rule \"%s\"; the nearest is %s", name, nearest->name);
    return NULL;
}

static bool matches(const char *glob, const char *text)
{
    return !glob || (text && (text_is(glob, text) || text_glob(glob, text)));
}

static bool covers_app(const Ignore *ignore, const Snapshot *snapshot, const FleetApp *row)
{
    const App *app = row->app;
    return (matches(ignore->app, app_title(&app->record, snapshot->namespace)) ||
            (text_has(ignore->app, "/") && matches(ignore->app, app->record.key))) &&
           (matches(ignore->cluster, row->cluster ? row->cluster->name : app->cluster_name) ||
            matches(ignore->cluster, row->cluster ? row->cluster->server : app->server)) &&
           matches(ignore->project, app->project);
}

static bool covers_subject(const Ignore *ignore, const Finding *finding)
{
    return !ignore->app && !ignore->project &&
           matches(ignore->cluster, finding->rule->topic == TOPIC_CLUSTERS ? finding->subject : NULL);
}

// `app` is NULL for a finding that is about no app.
static bool is_covered(const GPtrArray *ignores, const Snapshot *snapshot, const Finding *finding,
                       const FleetApp *app)
{
    EACH (const Ignore, ignore, ignores)
        if (ignore->rule == finding->rule && matches(ignore->context, snapshot->context) &&
            matches(ignore->subject, finding->subject) &&
            (app ? covers_app(ignore, snapshot, app) : covers_subject(ignore, finding)))
            return true;
    return false;
}

// One app outside every scope keeps the whole finding.
static bool is_ignored(const GPtrArray *ignores, const Snapshot *snapshot, const Finding *finding)
{
    if (!finding->apps || !finding->apps->len)
        return is_covered(ignores, snapshot, finding, NULL);
    EACH (const FleetApp, app, finding->apps)
        if (!is_covered(ignores, snapshot, finding, app))
            return false;
    return true;
}

// A group of apps that a known cause has taken over is that cause told once more, unless it is wider.
static bool retells_its_cause(const Finding *finding)
{
    const Finding *cause = finding->cause;
    if (!finding->is_outcome || !finding->apps || !cause || !cause->apps || cause->rule == finding->rule)
        return false;
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
    EACH (FleetApp, app, cause->apps)
        g_hash_table_add(explained, app);
    EACH (const FleetApp, app, finding->apps)
        if (!g_hash_table_contains(explained, app))
            return false;
    return true;
}

// Of the symptoms that one rule found for an ignored cause, the gravest leads the others from now on.
static void regroup_symptoms(const GPtrArray *findings, const Finding *cause)
{
    g_autoptr(GHashTable) leads = g_hash_table_new(NULL, NULL);
    EACH (Finding, finding, findings) {
        const Finding *lead = g_hash_table_lookup(leads, finding->rule);
        if (finding->cause == cause && (!lead || finding->severity > lead->severity))
            g_hash_table_insert(leads, (Rule *)finding->rule, finding);
    }
    EACH (Finding, finding, findings) {
        const Finding *lead = g_hash_table_lookup(leads, finding->rule);
        if (finding->cause != cause)
            continue;
        finding->cause = lead == finding ? NULL : lead;
        finding->reach = MAX(finding->reach, finding->apps ? finding->apps->len : 0);
    }
}

void set_ignored_aside(Diagnosis *diagnosis, const Snapshot *snapshot)
{
    if (!diagnosis->ignores || !diagnosis->ignores->len)
        return;
    guint kept = 0;
    EACH (Finding, finding, diagnosis->findings) {
        if (is_ignored(diagnosis->ignores, snapshot, finding) ||
            (retells_its_cause(finding) && is_ignored(diagnosis->ignores, snapshot, finding->cause)))
            g_ptr_array_add(diagnosis->ignored, finding);
        else
            diagnosis->findings->pdata[kept++] = finding;
    }
    g_ptr_array_set_size(diagnosis->findings, (int)kept);
    EACH (const Finding, finding, diagnosis->ignored)
        if (!finding->cause)
            regroup_symptoms(diagnosis->findings, finding);
    diagnosis->causes = 0;
    EACH (const Finding, finding, diagnosis->findings)
        diagnosis->causes += !finding->cause;
}
