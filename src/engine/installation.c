// Joins the collector and the requests, and reads what the subscriptions ask for together.
#include "engine/parts.h"

struct Subscription {
    Installation *installation;
    KindSet kinds;
    GPtrArray *details;
};

static void free_subscription(void *data)
{
    Subscription *subscription = data;
    g_ptr_array_unref(subscription->details);
    g_free(subscription);
}

static void declare_needs(Installation *installation)
{
    if (installation->player)
        return;
    KindSet kinds = batches_needs(installation->batches);
    g_autoptr(GPtrArray) details = g_ptr_array_new();
    EACH (const Subscription, subscription, installation->subscriptions) {
        kinds |= subscription->kinds;
        g_ptr_array_extend(details, subscription->details, NULL, NULL);
    }
    collector_need(installation->collector, kinds);
    collector_show(installation->collector, details);
}

static void after_update(void *context)
{
    Installation *installation = context;
    batches_update(installation->batches);
    declare_needs(installation);
}

Installation *installation_new(struct ev_loop *loop, Backend *backend, CollectorOptions collector,
                               const InstallationOptions *options)
{
    Installation *installation = g_new(Installation, 1);
    collector.updated = after_update;
    collector.open_cluster = open_managed_cluster;
    collector.context = installation;
    *installation = (Installation){.loop = loop,
                                   .options = *options,
                                   .collector = collector_new(backend, &collector),
                                   .subscriptions = g_ptr_array_new_with_free_func(free_subscription)};
    installation->batches = batches_new(collector_connection(installation->collector), options->patience);
    return installation;
}

void installation_close(Installation *installation)
{
    if (!installation)
        return;
    pacer_stop(installation);
    recording_stop(installation);
    journal_free(installation->journal);
    report_unref(installation->report);
    g_ptr_array_unref(installation->subscriptions);
    batches_free(installation->batches);
    collector_free(installation->collector);
    g_free(installation);
}

Backend *installation_backend(const Installation *installation)
{
    return collector_connection(installation->collector)->backend;
}

double installation_now(const Installation *installation)
{
    return connection_now(collector_connection(installation->collector));
}

void installation_outline_first(Installation *installation)
{
    outline_set_mode(collector_outline(installation->collector), OUTLINE_FIRST);
}

void installation_outline_only(Installation *installation)
{
    outline_set_mode(collector_outline(installation->collector), OUTLINE_ONLY);
}

void installation_complete(Installation *installation, const GPtrArray *keys)
{
    outline_complete(collector_outline(installation->collector), keys);
}

Subscription *installation_subscribe(Installation *installation, KindSet kinds, const GPtrArray *details)
{
    Subscription *subscription = g_new(Subscription, 1);
    *subscription = (Subscription){
        .installation = installation, .kinds = kinds, .details = g_ptr_array_new_with_free_func(g_free)};
    for (guint i = 0; details && i < details->len; i++)
        g_ptr_array_add(subscription->details, g_strdup(details->pdata[i]));
    g_ptr_array_add(installation->subscriptions, subscription);
    declare_needs(installation);
    return subscription;
}

void subscription_end(Subscription *subscription)
{
    if (!subscription)
        return;
    Installation *installation = subscription->installation;
    g_ptr_array_remove(installation->subscriptions, subscription);
    declare_needs(installation);
}

void installation_pause(Installation *installation, bool paused)
{
    installation->paused = paused;
    collector_pause(installation->collector, paused);
}

void installation_reload(Installation *installation)
{
    collector_reload(installation->collector);
}

void installation_rescrape(Installation *installation)
{
    collector_rescrape(installation->collector);
}

const Snapshot *installation_peek(const Installation *installation)
{
    return installation->player ? player_snapshot(installation->player)
                                : connection_peek(collector_connection(installation->collector));
}

static void note_requests(const Report *before, const Report *report)
{
    Chronicle *chronicle = report->changes->chronicle;
    EACH (const Batch, batch, snapshot_list(report->snapshot, KIND_BATCH)) {
        const Batch *was = before ? snapshot_get(before->snapshot, KIND_BATCH, batch->record.key) : NULL;
        if (batch->state != BATCH_DONE || (was && was->state == BATCH_DONE))
            continue;
        EACH (const Job, job, batch->jobs) {
            const char *lead = arena_printf(chronicle->arena, "your %s%s of ", batch->action->name,
                                            batch->dry_run ? " (dry run)" : "");
            const char *tail = arena_printf(chronicle->arena, ": %s", job_state_name(job->state));
            if (job->state != JOB_STOPPED)
                chronicle_add(
                    chronicle,
                    CHANGE(HAPPENED_REQUEST, batch->started_at,
                           .id = arena_printf(chronicle->arena, "%s%s", batch->record.key, tail),
                           .lead = lead, .tail = tail,
                           .gravity = job->state == JOB_SUCCEEDED ? GRAVITY_PLAIN : GRAVITY_WARNING),
                    job->app);
        }
    }
}

void installation_keep(Installation *installation, const Report *report)
{
    if (installation->journal) {
        note_requests(installation->report, report);
        journal_take(installation->journal, report->fleet, report->changes->chronicle, report->diagnosis);
    }
    report_unref(installation->report);
    installation->report = report;
}

// The report that was shown before in a replay may be of any moment.
const Report *installation_previous(const Installation *installation)
{
    return installation->player ? NULL : installation->report;
}

Report *installation_begin_report(Installation *installation)
{
    Report *report = report_begin(installation->player ? snapshot_ref(installation_peek(installation))
                                                       : collector_publish(installation->collector));
    report->changes = installation->journal ? changes_begin(report->arena) : NULL;
    report->diagnosis->ignores = installation->options.ignores;
    return report;
}

const Report *installation_report(Installation *installation)
{
    Report *report = installation_begin_report(installation);
    report_work(report, installation_previous(installation), NO_DEADLINE);
    installation_keep(installation, report);
    return report;
}

const Report *installation_last_report(const Installation *installation)
{
    return installation->report;
}

const char *installation_request(Installation *installation, const Action *action, const GPtrArray *apps,
                                 Terms terms)
{
    const char *batch = batches_start(installation->batches, action, apps, terms);
    declare_needs(installation);
    return batch;
}

void installation_set_options(Installation *installation, const char *batch, bool prune, bool dry_run)
{
    batches_set_options(installation->batches, batch, prune, dry_run);
}

void installation_confirm(Installation *installation, const char *batch)
{
    batches_confirm(installation->batches, batch);
}

void installation_stop(Installation *installation, const char *batch)
{
    batches_stop(installation->batches, batch);
}
