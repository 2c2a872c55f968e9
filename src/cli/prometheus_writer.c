// One gauge after another, each with all of its samples, on standard output.
#include "cli/prometheus_writer.h"

#include "engine/roster.h"
#include "view/pages/sources.h"

#include <stdio.h>

typedef struct {
    const View *view;
    const char *installation; // the labels that every sample has
    const char *gauge;
} Writer;

static const char *label(Arena *arena, const char *name, const char *value)
{
    GString *text = arena_string(arena);
    g_string_printf(text, "%s=\"", name);
    // Clean text is valid UTF-8, and has no line break to escape.
    for (const char *byte = text_clean(arena, text_or(value, ""), TEXT_LIMIT); *byte; byte++) {
        if (*byte == '\\' || *byte == '"')
            g_string_append_c(text, '\\');
        g_string_append_c(text, *byte);
    }
    return g_string_append_c(text, '"')->str;
}

// `labels` may be NULL.
static void put_sample(const Writer *writer, const char *labels, double value)
{
    printf("%s{%s%s%s} %.0f\n", writer->gauge, writer->installation, labels ? "," : "", text_or(labels, ""),
           floor(value));
}

static void put_counts(const Writer *writer, const GPtrArray *findings)
{
    for (Severity severity = SEVERITY_INFO; severity <= SEVERITY_CRITICAL; severity++) {
        int count = 0;
        EACH (const Finding, finding, findings)
            count += finding->severity == severity;
        put_sample(writer, label(writer->view->arena, "severity", severity_name(severity)), count);
    }
}

static double presence_of(const Finding *)
{
    return 1;
}

static double apps_of(const Finding *finding)
{
    return finding->apps ? (double)finding->apps->len : NAN;
}

static double suspicion_of(const Finding *finding)
{
    return finding->suspected;
}

static void put_findings(const Writer *writer, double (*measure)(const Finding *))
{
    Arena *arena = writer->view->arena;
    // A collector refuses the whole file if a series is there twice.
    GHashTable *written = arena_map(arena);
    EACH (const Finding, finding, writer->view->diagnosis->findings) {
        char *labels = arena_printf(arena, "%s,%s,%s", label(arena, "rule", finding->rule->name),
                                    label(arena, "severity", severity_name(finding->severity)),
                                    label(arena, "subject", finding->subject));
        if (!isnan(measure(finding)) && g_hash_table_add(written, labels))
            put_sample(writer, labels, measure(finding));
    }
}

static void put_sources(const Writer *writer)
{
    const Snapshot *snapshot = writer->view->snapshot;
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        if (source_is_relevant(snapshot, kind))
            put_sample(writer, label(writer->view->arena, "source", kind_name(kind)),
                       snapshot_knows(snapshot, kind));
}

static void put_conclusive(const Writer *writer)
{
    put_sample(writer, NULL, !writer->view->diagnosis->blind_spot);
}

static void put_time(const Writer *writer)
{
    put_sample(writer, NULL, writer->view->now);
}

static void put_finding_counts(const Writer *writer)
{
    put_counts(writer, writer->view->diagnosis->findings);
}

static void put_ignored_counts(const Writer *writer)
{
    put_counts(writer, writer->view->diagnosis->ignored);
}

static void put_unchecked(const Writer *writer)
{
    put_sample(writer, NULL, writer->view->diagnosis->unchecked->len);
}

static const struct {
    const char *name, *help;
    void (*put)(const Writer *writer); // or, for each finding:
    double (*measure)(const Finding *finding);
} GAUGES[] = {
    {.name = "argotop_doctor_conclusive",
     .help = "1 if enough was seen to rely on there being no finding.",
     .put = put_conclusive},
    {.name = "argotop_doctor_timestamp_seconds", .help = "When the doctor looked.", .put = put_time},
    {.name = "argotop_findings",
     .help = "Findings, symptoms included, that are not ignored.",
     .put = put_finding_counts},
    {.name = "argotop_ignored_findings", .help = "Findings that are ignored.", .put = put_ignored_counts},
    {.name = "argotop_finding", .help = "1 for each finding that is not ignored.", .measure = presence_of},
    {.name = "argotop_finding_apps", .help = "Apps that the finding affects.", .measure = apps_of},
    {.name = "argotop_finding_suspected",
     .help = "1 while the finding has not lasted enough to be certain.",
     .measure = suspicion_of},
    {.name = "argotop_unchecked_rules", .help = "Rules that could not be checked.", .put = put_unchecked},
    {.name = "argotop_source_up",
     .help = "1 if the source was read, or is an add-on that is not installed.",
     .put = put_sources},
};

static Writer writer_for(const View *view, size_t gauge, const char *context, const char *namespace)
{
    return (Writer){.view = view,
                    .gauge = GAUGES[gauge].name,
                    .installation = arena_printf(view->arena, "%s,%s", label(view->arena, "context", context),
                                                 label(view->arena, "namespace", namespace))};
}

void print_prometheus(const View *view)
{
    const GPtrArray *parts = view->parts ? view->parts : arena_list_of(view->arena, view);
    const GPtrArray *members = view->parts ? view->place.choices : arena_list(view->arena);
    for (size_t i = 0; i < G_N_ELEMENTS(GAUGES); i++) {
        printf("# HELP %s %s\n# TYPE %s gauge\n", GAUGES[i].name, GAUGES[i].help, GAUGES[i].name);
        EACH (const View, part, parts) {
            const Writer writer = writer_for(part, i, part->snapshot->context, part->snapshot->namespace);
            if (GAUGES[i].put)
                GAUGES[i].put(&writer);
            else
                put_findings(&writer, GAUGES[i].measure);
        }
        EACH (const Member, member, members) {
            const Writer writer = writer_for(view, i, member->context, NULL);
            if (member->error && GAUGES[i].put == put_conclusive)
                put_sample(&writer, NULL, 0);
        }
    }
}
