// A port-forward to one port of a pod, in the WebSocket form of the protocol.
#pragma once

#include "backend/live/http/api.h"
#include "backend/live/http/stream.h"

// If the API server refuses, the sink's outcome has its status.
Stream *tunnel_open(Api *api, const PodPort *pod, Sink sink);

// What a server must answer to a Sec-WebSocket-Key.
const char *tunnel_accept_for(Arena *arena, const char *key);
// For messages.
const char *tunnel_name(Arena *arena, const PodPort *pod);
