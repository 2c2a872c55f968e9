// What the readers of the details in a managed cluster have in common.
#pragma once

#include "collect/collector.h"
#include "model/detail.h"

// The first member of each.
typedef struct {
    Connection *home;     // which has the details, and keeps the time
    Connection *cluster;  // which is asked; it may be the same
    Collector *collector; // of that cluster; NULL at home
    char *key;
    char **fields; // of the subject, after the server
    Handle request;
    double asked_at, due_at;
    int failures;
} Reader;

typedef struct {
    size_t size;
    guint field_count;
    void (*update)(Reader *reader);
    void (*close)(Reader *reader); // may be NULL; `request` is cancelled for it
} ReaderType;

extern const ReaderType OBJECT_READER, EVENTS_READER, LOG_READER, SCALERS_READER;

Detail *reader_new_detail(const Reader *reader);
void reader_put(const Reader *reader, Detail *detail);
// Is it time to ask again? Notes that it is being done, if so.
bool reader_is_due(Reader *reader);
void reader_get(Reader *reader, const char *path, JsonDone *done);
// Ends a reading, and says when the next is due. With an error, that becomes the detail.
void reader_rest(Reader *reader, const char *error, bool missing);
