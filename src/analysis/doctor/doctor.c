// Runs the rules, and turns what they find into a few stories.
#include "analysis/doctor/blind_spot.h"
#include "analysis/doctor/exam.h"
#include "analysis/doctor/ignore.h"
#include "model/timeline.h"

const char *severity_name(Severity severity)
{
    static const char *const NAMES[] = {"info", "warning", "critical"};
    return NAMES[severity];
}

// Old records say nothing about now. The metrics of some pods, or the objects of one namespace, do.
static bool has_enough(const Snapshot *snapshot, Kind kind)
{
    return snapshot_knows(snapshot, kind) ||
           (snapshot_has(snapshot, kind) &&
            (kind == KIND_METRICS || snapshot->sources[kind].state == SOURCE_DENIED));
}

static bool pick_apps(Exam *exam, Deadline deadline)
{
    const GPtrArray *apps = exam->fleet->apps;
    exam->picked = exam->picked ? exam->picked : arena_list(exam->arena);
    while (exam->tried < apps->len) {
        FleetApp *app = apps->pdata[exam->tried++];
        if (exam->rule->picks(exam, app))
            g_ptr_array_add(exam->picked, app);
        if (deadline_passed_at(exam->tried, deadline))
            return false;
    }
    return true;
}

static void examine(Exam *exam, const Diagnosis *previous, GHashTable *seen)
{
    bool can_run = true;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (kinds_have(exam->rule->needs, kind) && exam_lacks(exam, kind))
            can_run &= has_enough(exam->snapshot, kind);
    if (can_run)
        exam->rule->check(exam);

    guint shown = 0;
    EACH (Finding, finding, exam->findings) {
        const Finding *before = previous ? g_hash_table_lookup(previous->seen, finding->id) : NULL;
        const Sighting *sighting = previous ? NULL : snapshot_get(exam->snapshot, KIND_SIGHTING, finding->id);
        finding->since = fmin(finding->since, before ? before->since : sighting ? sighting->since : NAN);
        finding->suspected |= exam->now - finding->evidence_age - finding->since < finding->patience;
        g_hash_table_insert(seen, (char *)finding->id, finding);
        if (finding->suspected && finding->silent)
            exam_doubt(exam, arena_printf(exam->arena, "needs %s of watching",
                                          format_duration(exam->arena, finding->patience)));
        else
            exam->findings->pdata[shown++] = finding;
    }
    g_ptr_array_set_size(exam->findings, (int)shown);
}

static bool share_a_cluster(const GPtrArray *some, const GPtrArray *others)
{
    g_autoptr(GHashTable) clusters = g_hash_table_new(NULL, NULL);
    const Cluster *last = NULL;
    EACH (const FleetApp, app, some)
        if (app->cluster != last)
            g_hash_table_add(clusters, (Cluster *)(last = app->cluster));
    EACH (const FleetApp, app, others)
        if (g_hash_table_contains(clusters, app->cluster))
            return true;
    return false;
}

static bool explains(const Finding *cause, const Finding *symptom)
{
    if ((cause->severity < symptom->severity && !symptom->is_outcome) ||
        (cause->component && symptom->component && cause->component != symptom->component))
        return false;
    if (cause->explains_all || !cause->apps || !symptom->apps || !symptom->apps->len)
        return true;
    // A queue suffers from trouble on any of its clusters; an app only from trouble that includes it.
    return symptom->rule->topic == TOPIC_QUEUES
               ? share_a_cluster(cause->apps, symptom->apps)
               : g_ptr_array_find(cause->apps, symptom->apps->pdata[0], NULL);
}

// While the controllers roll out, what this rule finds will be dropped unless it has a cause.
static bool is_passing(const Exam *exam)
{
    return exam->fleet->rolling && exam->rule->quiet_in_rollout;
}

static Finding *find_cause(const Exam *exams, const Finding *symptom)
{
    g_auto(GStrv) names = g_strsplit(text_or(symptom->causes, ""), " ", -1);
    for (char **name = names; *name; name++)
        for (size_t i = 0; i < RULE_COUNT; i++)
            if (text_is(RULES[i].name, *name))
                EACH (Finding, cause, exams[i].findings)
                    if (explains(cause, symptom) && !(symptom->is_outcome && is_passing(&exams[i])))
                        return cause;
    return NULL;
}

static guint app_count(const Finding *finding)
{
    return finding->apps ? finding->apps->len : 0;
}

static bool is_graver(const Finding *a, const Finding *b)
{
    return a->severity != b->severity     ? a->severity > b->severity
           : a->suspected != b->suspected ? b->suspected
                                          : app_count(a) > app_count(b);
}

static void gather_story(const Exam *exam)
{
    const Finding *lead = NULL;
    EACH (const Finding, finding, exam->findings)
        if (!finding->cause && (!lead || is_graver(finding, lead)))
            lead = finding;
    EACH (Finding, finding, exam->findings)
        if (!finding->cause && finding != lead)
            finding->cause = lead;
}

static bool is_rollout_noise(const Exam *exam, const Finding *finding)
{
    const Finding *root = finding;
    while (root->cause)
        root = root->cause;
    return exam->fleet->rolling && root->rule->quiet_in_rollout;
}

static const Finding *story_of(const Finding *finding)
{
    return finding->cause ? finding->cause : finding;
}

static int compare_findings(const void *left, const void *right)
{
    const Finding *a = *(Finding *const *)left, *b = *(Finding *const *)right;
    const Finding *story_a = story_of(a), *story_b = story_of(b);
    if (story_a == story_b)
        return a == story_a || b == story_b ? (b == story_b) - (a == story_a) : a->order - b->order;
    if (story_a->severity != story_b->severity)
        return (int)story_b->severity - (int)story_a->severity;
    if (story_a->suspected != story_b->suspected)
        return story_a->suspected - story_b->suspected;
    if (story_a->reach != story_b->reach)
        return compare_numbers(story_b->reach, story_a->reach);
    return story_a->rule != story_b->rule ? (int)(story_a->rule - story_b->rule)
                                          : story_a->order - story_b->order;
}

static void follow_cause(Finding *symptom)
{
    while (symptom->cause->cause)
        symptom->cause = symptom->cause->cause;
    // With its cause in plain sight, a symptom need not be waited for.
    symptom->suspected &= symptom->cause->suspected || symptom->cause->rule == symptom->rule;
    symptom->fix = symptom->cause->fix;
    symptom->command = symptom->cause->command;
}

// A known cause takes a group over, and with it the group's weight.
static void weigh(Finding *finding)
{
    Finding *root = finding;
    while (root->cause)
        root = (Finding *)root->cause;
    root->reach = root != finding && root->rule == finding->rule ? root->reach + app_count(finding)
                                                                 : MAX(root->reach, app_count(finding));
    if (finding->is_outcome) {
        root->severity = MAX(root->severity, finding->severity);
        root->suspected = false;
    }
}

static void conclude(Diagnosis *diagnosis, Exam *exam)
{
    const guint before = diagnosis->findings->len;
    EACH (Finding, finding, exam->findings) {
        if (is_rollout_noise(exam, finding)) {
            exam->unchecked = "a rollout is in progress";
            g_hash_table_remove(diagnosis->seen, finding->id);
            continue;
        }
        if (finding->cause)
            follow_cause(finding);
        finding->order = (int)diagnosis->findings->len;
        diagnosis->causes += !finding->cause;
        g_ptr_array_add(diagnosis->findings, finding);
    }
    if (diagnosis->findings->len > before)
        return;
    diagnosis->passed += !exam->unchecked;
    if (exam->unchecked) {
        Unchecked *unchecked = ARENA_NEW(exam->arena, Unchecked, 1);
        *unchecked = (Unchecked){.rule = exam->rule, .reason = exam->unchecked};
        g_ptr_array_add(diagnosis->unchecked, unchecked);
    }
}

Diagnosis *diagnosis_begin(Arena *arena, const Fleet *fleet)
{
    Diagnosis *diagnosis = ARENA_NEW(arena, Diagnosis, 1);
    *diagnosis = (Diagnosis){.findings = arena_list(arena),
                             .unchecked = arena_list(arena),
                             .ignored = arena_list(arena),
                             .seen = arena_map(arena),
                             .grouping = trouble_grouping_begin(arena, fleet),
                             .exams = ARENA_NEW(arena, Exam, RULE_COUNT)};
    for (size_t i = 0; i < RULE_COUNT; i++)
        diagnosis->exams[i] = (Exam){.arena = arena,
                                     .snapshot = fleet->snapshot,
                                     .fleet = fleet,
                                     .now = fleet->now,
                                     .rule = &RULES[i],
                                     .findings = arena_list(arena)};
    return diagnosis;
}

static void tell_stories(Diagnosis *diagnosis)
{
    Exam *exams = diagnosis->exams;
    for (size_t i = 0; i < RULE_COUNT; i++) {
        EACH (Finding, finding, exams[i].findings)
            finding->cause = find_cause(exams, finding);
        if (RULES[i].one_story)
            gather_story(&exams[i]);
    }
    for (size_t i = 0; i < RULE_COUNT; i++)
        EACH (Finding, finding, exams[i].findings)
            weigh(finding);
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (!diagnosis->managed || RULES[i].in_any_cluster)
            conclude(diagnosis, &exams[i]);
    set_ignored_aside(diagnosis, exams->snapshot);
    g_ptr_array_sort(diagnosis->findings, compare_findings);
    diagnosis->blind_spot = diagnosis->managed ? find_scalers_blind_spot(exams->arena, exams->snapshot)
                                               : find_blind_spot(exams->arena, exams->fleet);
}

bool diagnosis_work(Diagnosis *diagnosis, const Diagnosis *previous, Deadline deadline)
{
    Exam *first = diagnosis->exams;
    if (!first->groups && !diagnosis->managed) {
        first->groups = trouble_grouping_work(diagnosis->grouping, deadline);
        if (!first->groups || deadline_passed(deadline))
            return false;
    }
    while (diagnosis->examined < RULE_COUNT) {
        Exam *exam = &diagnosis->exams[diagnosis->examined];
        exam->groups = first->groups;
        exam->managed = diagnosis->managed;
        if (!exam->managed || exam->rule->in_any_cluster) {
            if (exam->rule->picks && !pick_apps(exam, deadline))
                return false;
            examine(exam, previous, diagnosis->seen);
        }
        if (++diagnosis->examined == RULE_COUNT)
            tell_stories(diagnosis);
        if (deadline_passed(deadline))
            break;
    }
    return diagnosis->examined == RULE_COUNT;
}

bool diagnosis_fails(const Diagnosis *diagnosis, Severity severity)
{
    EACH (const Finding, finding, diagnosis->findings)
        if (finding->severity >= severity)
            return true;
    return false;
}
