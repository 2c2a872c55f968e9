// TLS on top of another Stream, which libcurl cannot do for a tunnel.
#pragma once

#include "backend/live/http/stream.h"

typedef struct TlsStream TlsStream;

// `name` is the host name or IP address that the certificate must hold. `peer` is for messages.
TlsStream *tls_stream_new(Net *net, const TlsOptions *options, const char *name, const char *peer, Sink sink);
// The sink to open the carrier with.
Sink tls_stream_inlet(TlsStream *tls);
// Takes over the carrier. Nothing that is written leaves before the certificate is verified.
Stream *tls_stream_start(TlsStream *tls, Stream *carrier);
