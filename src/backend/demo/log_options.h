// What a request for pods/log asks for.
#pragma once

#include "backend/demo/reply.h"

typedef struct {
    int tail;     // lines, or NONE
    double since; // or 0
    size_t room;  // the bytes that may still be sent
    bool follows, timestamps, previous;
    const char *container;
} LogOptions;

// `second` is NULL for a pod of one container. Returns the refusal, or NULL.
Reply *log_options_read(Arena *arena, LogOptions *options, const ApiPath *path, double now, const char *first,
                        const char *second);
// The first line to send, of a log that has so many.
size_t log_options_first_line(const LogOptions *options, size_t lines);
// What stands before a line of that time.
void log_options_stamp(Emitter *out, const LogOptions *options, double time);
// Cuts the piece to the room that is left, and says how the reply goes on.
ReplyProgress log_options_end_piece(Emitter *out, LogOptions *options, bool has_more);
