// One gauge after another, each with all of its samples, on standard output.
#include "cli/prometheus_writer.h"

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

static void begin_gauge(Writer *writer, const char *name, const char *help)
{
    writer->gauge = name;
    printf("# HELP %s %s\n# TYPE %s gauge\n", name, help, name);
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

static double presence_of(const Finding *finding UNUSED)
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

void print_prometheus(const View *view)
{
    const Diagnosis *diagnosis = view->diagnosis;
    Writer writer = {.view = view,
                     .installation = arena_printf(
                         view->arena, "%s,%s", label(view->arena, "context", view->snapshot->context),
                         label(view->arena, "namespace", view->snapshot->namespace))};
    begin_gauge(&writer, "argotop_doctor_conclusive",
                "1 if enough was seen to rely on there being no finding.");
    put_sample(&writer, NULL, !diagnosis->blind_spot);
    begin_gauge(&writer, "argotop_doctor_timestamp_seconds", "When the doctor looked.");
    put_sample(&writer, NULL, view->now);
    begin_gauge(&writer, "argotop_findings", "Findings, symptoms included, that are not ignored.");
    put_counts(&writer, diagnosis->findings);
    begin_gauge(&writer, "argotop_ignored_findings", "Findings that are ignored.");
    put_counts(&writer, diagnosis->ignored);
    begin_gauge(&writer, "argotop_finding", "1 for each finding that is not ignored.");
    put_findings(&writer, presence_of);
    begin_gauge(&writer, "argotop_finding_apps", "Apps that the finding affects.");
    put_findings(&writer, apps_of);
    begin_gauge(&writer, "argotop_finding_suspected",
                "1 while the finding has not lasted enough to be certain.");
    put_findings(&writer, suspicion_of);
    begin_gauge(&writer, "argotop_unchecked_rules", "Rules that could not be checked.");
    put_sample(&writer, NULL, diagnosis->unchecked->len);
    begin_gauge(&writer, "argotop_source_up",
                "1 if the source was read, or is an add-on that is not installed.");
    put_sources(&writer);
}
