// The records of one installation as they change. Only collect/ includes this; all others read snapshots.
#pragma once

#include "model/snapshot.h"
#include "model/store.h"

typedef struct Model Model;

// `identity` has the fields from `context` to `watching_since`, which are copied.
Model *model_new(const Snapshot *identity);
// Its snapshots stay valid.
void model_free(Model *model);

// The caller owns a reference.
const Snapshot *model_publish(Model *model, double now);
// The same with the identity, the time and the sources of `head`, for a replay.
const Snapshot *model_publish_as(Model *model, const Snapshot *head);
// The present state without a copy: it, and all that it points to, last only until the model next changes.
const Snapshot *model_peek(Model *model);
// The same for one kind. A list lasts until that kind next changes.
const GPtrArray *model_list(Model *model, Kind kind);
const void *model_only(Model *model, Kind kind);
// These are cheap enough to call between any two changes.
const void *model_get(const Model *model, Kind kind, const char *key);
const Source *model_source(const Model *model, Kind kind);
const char *model_namespace(const Model *model);
bool model_has(const Model *model, Kind kind);
bool model_settled(const Model *model, KindSet kinds);
// A record with a higher one is put later.
uint64_t model_serial(const Model *model);
KindSet model_changes_since(const Model *model, const Snapshot *snapshot);

// Takes the record over.
void model_put(Model *model, Kind kind, void *record, double read_at);
void model_remove(Model *model, Kind kind, const char *key);
// A NULL test takes every record.
void model_sweep(Model *model, Kind kind, RecordTest *goes, const void *context);
// As if the kind had never been asked for.
void model_forget(Model *model, Kind kind);

// SOURCE_FAILED becomes SOURCE_STALE when older records are still there.
void model_report(Model *model, Kind kind, SourceState state, const char *error);
// SOURCE_DENIED, though a part is read.
void model_report_part(Model *model, Kind kind, const char *error);
// The records are right as of `time`.
void model_confirm(Model *model, Kind kind, double time);
void model_set_namespace(Model *model, const char *namespace);
void model_add_installation(Model *model, const char *namespace);
