// Hands the snapshot of a report to the recorder about once a second, and gives that its slices of work.
#include "collect/recording/recording.h"
#include "engine/parts.h"

// At the 10 MB an hour of a large installation, this lasts for four days.
constexpr gint64 MOST_BYTES = (gint64)KIB * MIB;

struct Recording {
    Installation *installation;
    Recorder *recorder;
    ev_timer tick, work;
    double offered_at; // the time of the last snapshot that was offered
    Saving *saving;
    char *save_path; // while a save waits for the last moment to be written
    void (*saved)(void *context, const char *error);
    void *context;
};

// Half a list is no moment to go back to.
static void offer_last_report(Recording *recording)
{
    const Report *report = recording->installation->report;
    if (!report || report->snapshot->taken_at == recording->offered_at ||
        !snapshot_settled(report->snapshot, KIND(APP)))
        return;
    recording->offered_at = report->snapshot->taken_at;
    recorder_offer(recording->recorder, report->snapshot);
}

// True when nothing is left to do.
static bool work(Recording *recording, Deadline deadline)
{
    g_autoptr(GError) error = NULL;
    if (!recorder_work(recording->recorder, deadline))
        return false;
    g_autofree char *path = g_steal_pointer(&recording->save_path);
    if (path)
        recording->saving = recorder_save(recording->recorder, path, &error);
    if (recording->saving && !saving_work(recording->saving, deadline))
        return false;
    if (recording->saving || error) {
        if (recording->saving)
            saving_end(g_steal_pointer(&recording->saving), &error);
        if (recording->saved)
            recording->saved(recording->context, error ? error->message : NULL);
    }
    return true;
}

static void on_work(struct ev_loop *loop, ev_timer *timer, int)
{
    if (!take_turn(loop) || !work(timer->data, deadline_of_slice()))
        ev_timer_start(loop, timer);
}

static void on_tick(struct ev_loop *loop, ev_timer *timer, int)
{
    Recording *recording = timer->data;
    offer_last_report(recording);
    ev_timer_start(loop, &recording->work);
}

// The timeline goes on where the last writer of the file left it.
static void inherit_timeline(Installation *installation, const char *path)
{
    Replay *replay = replay_open(path, NULL);
    const Snapshot *last = replay ? replay_at(replay, INFINITY, NULL) : NULL;
    if (last)
        journal_inherit(installation->journal, last);
    snapshot_unref(last);
    replay_close(replay);
}

bool recording_start(Installation *installation, GError **error)
{
    const InstallationOptions *options = &installation->options;
    const RecordingLimits limits = {.keep = options->keep, .bytes = MOST_BYTES, .durable = options->headless};
    Recorder *recorder = options->record
                             ? recorder_open(options->record, installation_peek(installation), limits, error)
                             : recorder_open_private(NULL);
    // The dashboard works without a way to save.
    if (!recorder)
        return !options->record;
    if (options->record)
        inherit_timeline(installation, options->record);
    Recording *recording = installation->recording = g_new(Recording, 1);
    *recording = (Recording){.installation = installation, .recorder = recorder, .offered_at = NAN};
    ev_timer_init(&recording->tick, on_tick, 1, 1);
    ev_timer_init(&recording->work, on_work, 0, 0);
    recording->tick.data = recording->work.data = recording;
    if (!options->headless)
        ev_timer_start(installation->loop, &recording->tick);
    return true;
}

void installation_record_now(Installation *installation)
{
    offer_last_report(installation->recording);
    work(installation->recording, NO_DEADLINE);
}

void recording_stop(Installation *installation)
{
    Recording *recording = installation->recording;
    if (!recording)
        return;
    recording->saved = NULL;
    if (installation->options.record || recording->saving || recording->save_path)
        installation_record_now(installation);
    ev_timer_stop(installation->loop, &recording->tick);
    ev_timer_stop(installation->loop, &recording->work);
    recorder_close(recording->recorder);
    g_free(recording);
}

bool installation_is_recorded(const Installation *installation)
{
    return installation->options.record;
}

const char *installation_recording_trouble(const Installation *installation, bool *hopeless)
{
    const GError *trouble =
        installation_is_recorded(installation) ? recorder_trouble(installation->recording->recorder) : NULL;
    *hopeless = trouble && trouble->code != RECORDING_UNUSABLE;
    return trouble ? trouble->message : NULL;
}

bool installation_save(Installation *installation, const char *path,
                       void (*done)(void *context, const char *error), void *context, GError **error)
{
    Recording *recording = installation->recording;
    if (!recording)
        return fail(error, installation->player ? "this is a recording already; copy its file"
                                                : "nothing could be kept to save");
    if (recording->saving || recording->save_path)
        return fail(error, "the last save is still being written");
    recording->save_path = g_strdup(path);
    recording->saved = done;
    recording->context = context;
    offer_last_report(recording);
    ev_timer_start(installation->loop, &recording->work);
    return true;
}
