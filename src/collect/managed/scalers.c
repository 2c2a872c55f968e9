// Has a managed cluster's own collector watch its autoscalers, and passes its snapshots on.
#include "collect/managed/reader.h"

constexpr double PUBLISH_SECONDS = 0.25;

typedef struct {
    Reader reader;
    const Snapshot *last;
} ScalersReader;

static void update(Reader *reader)
{
    ScalersReader *self = (ScalersReader *)reader;
    if (!reader->collector)
        return;
    collector_need(reader->collector, KINDS_SCALERS);
    if ((self->last && !collector_changes_since(reader->collector, self->last)) || !reader_is_due(reader))
        return;
    Detail *detail = reader_new_detail(reader);
    if (self->last)
        snapshot_unref(self->last);
    self->last = collector_publish(reader->collector);
    detail->scalers =
        arena_own(detail->record.arena, (Snapshot *)snapshot_ref(self->last), (GDestroyNotify)snapshot_unref);
    detail->incomplete = !snapshot_settled(self->last, KINDS_SCALERS);
    reader_put(reader, detail);
    reader->due_at = reader->asked_at + PUBLISH_SECONDS;
}

static void close_reader(Reader *reader)
{
    const ScalersReader *self = (ScalersReader *)reader;
    if (self->last)
        snapshot_unref(self->last);
    if (reader->collector)
        collector_need(reader->collector, 0);
}

const ReaderType SCALERS_READER = {
    .size = sizeof(ScalersReader), .field_count = 1, .update = update, .close = close_reader};
