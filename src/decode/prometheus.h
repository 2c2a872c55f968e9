// Prometheus text, read as it arrives, into a Scrape.
#pragma once

#include "model/metrics.h"

constexpr int METRIC_LINE_LIMIT = MIB;
constexpr int METRIC_SERIES_LIMIT = 1'000'000;

typedef struct MetricsReader MetricsReader;

MetricsReader *metrics_reader_new(const Record *pod);
void metrics_reader_free(MetricsReader *reader);
// False once the text is known to be bad.
bool metrics_reader_feed(MetricsReader *reader, const char *bytes, size_t size);
// Hands the record over; or returns NULL and says why.
Scrape *metrics_reader_finish(MetricsReader *reader, const char **error);
