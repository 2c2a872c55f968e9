// Turns Redis values into records a piece at a time, so that a long one holds no key up.
#pragma once

#include "collect/connection.h"

typedef struct {
    // Called for each piece, as decode/pieces.h cuts them.
    void (*decode)(void *record, const cJSON *piece);
    bool needs_whole; // then there is only one
    Record *record;
    // Gets the record back. `flaw` says why it is not complete, and lasts for the call only.
    void (*done)(void *context, Record *record, const char *flaw);
    void *context;
} Digest;

// `waiting` is the caller's queue. A short value is done before this returns.
void digests_add(GQueue *waiting, Digest digest, const char *bytes, size_t size);
void digests_work(GQueue *waiting, Deadline deadline);
// Frees their records, and calls nobody.
void digests_drop(GQueue *waiting);
