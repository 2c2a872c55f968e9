// Cuts a streamed Kubernetes list or watch into objects, so that only one is ever held or parsed.
#pragma once

#include "util/json.h"

// etcd refuses objects above 1.5 MiB unless it is told otherwise.
constexpr int ITEM_SIZE_LIMIT = 16 * MIB;
constexpr int ITEM_DEPTH_LIMIT = 200;
constexpr int LIST_ITEM_LIMIT = 1'000'000;

// A member whose object or array is of no use and is not even copied. An item's own members have depth 1.
typedef struct {
    const char *name;
    int depth;
} Omission;

typedef enum { SPLIT_LIST, SPLIT_WATCH } SplitMode;

// The item lasts for the call only. Return false to stop.
typedef bool ItemHandler(void *context, const cJSON *item);

typedef struct Splitter Splitter;

// `omissions` ends with a NULL name, and may be NULL.
Splitter *splitter_new(SplitMode mode, const Omission *omissions, ItemHandler *handle, void *context);
void splitter_free(Splitter *splitter);
// False once the handler has stopped it or the stream is bad.
bool splitter_feed(Splitter *splitter, const char *bytes, size_t size);
// Why the stream is bad, or NULL.
const char *splitter_error(const Splitter *splitter);
// The list less its items, once all of it has come; else NULL.
cJSON *splitter_envelope(const Splitter *splitter, Arena *arena);
