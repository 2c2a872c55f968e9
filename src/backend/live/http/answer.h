// Hands an HTTP response to a sink, whatever carried it: inflated, in slices that leave time for the keys,
// and never from inside libcurl, so that the sink is free to start and cancel calls.
#pragma once

#include "backend/live/http/http.h"
#include "backend/live/net.h"

#include <zlib.h>

typedef struct Answer Answer;

// The first member of the carrier's own struct. The carrier fills in the fields up to `failure_kind`.
struct Answer {
    Call call;
    Net *net;
    Arena *arena; // holds the carrier, and is freed when the answer ends
    Sink sink;
    const char *peer;                // for messages
    double patience;                 // seconds that it may go without progress; 0 for no limit
    bool streamed;                   // its sink works on every line, so it gets smaller pieces
    void (*hang_up)(Answer *answer); // must bear being called twice
    void (*resume)(Answer *answer);  // for a carrier that can wait while the answer is full
    HttpHead head;
    ErrorKind failure_kind; // set by a carrier that was itself refused

    GByteArray *backlog;
    size_t delivered; // of the backlog
    GString *refusal; // the body, unless the status is 2xx
    z_stream inflater;
    bool inflating, inflated_whole;
    ev_timer pump, deadline;
    unsigned round; // of the rota
    bool ended, closed;
    const char *failure;
};

void answer_begin(Answer *answer);
bool answer_is_full(const Answer *answer);
void answer_add(Answer *answer, ByteSpan body);
// No more will come. `failure`, which is copied, is NULL if the body is whole.
void answer_end(Answer *answer, const char *failure);
