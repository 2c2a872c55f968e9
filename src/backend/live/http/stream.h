// A connection that carries bytes: direct or tunnelled to a pod, with or without TLS.
#pragma once

#include "backend/live/net.h"

typedef struct Stream Stream;

// What arrives goes to a sink, whose `done` has no error if the other side closed in good order.
// Neither function calls the sink, and the sink may call both. A stream is gone after `close` or `done`.
struct Stream {
    void (*write)(Stream *stream, const char *bytes, size_t size); // may come before the connection is open
    void (*close)(Stream *stream);                                 // not after `done`
};

// Connects as the easy handle says, and takes it over. `peer` is for messages.
Stream *stream_open(Net *net, CURL *easy, const char *peer, Sink sink);
