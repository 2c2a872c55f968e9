// A Model that a test fills through the real decoders, with a clock of its own.
//
// JSON is written with single quotes. A name is "namespace/name", or a name in the namespace argocd.
#pragma once

#include "decode/objects.h"
#include "model/metrics.h"
#include "model/model.h"
#include "util/text.h"

#include <setjmp.h>

#include <cmocka.h>

extern Arena *scratch;
extern Model *model;
extern double now;

// Every source is current and empty.
int model_setup(void **state);
int model_teardown(void **state);
#define MODEL_TEST(test) cmocka_unit_test_setup_teardown(test, model_setup, model_teardown)

// Of the model as it is now. Like the records that the functions below return, it lasts for the test.
const Snapshot *snapshot(void);
cJSON *json(const char *format, ...) G_GNUC_PRINTF(1, 2);
// Creates the object, or merges into it as `kubectl patch --type merge` does. Returns its record.
const void *patch(Kind kind, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);
void drop(Kind kind, const char *name);
// Reads the text as that pod's metrics, now.
const Scrape *scrape(Kind kind, const char *pod, const char *uid, const char *text);
// As if we were not allowed to read it.
void deny(Kind kind);

const char *ago(double seconds);
const char *sample(const char *file);
// The Cluster Autoscaler's ConfigMap, with a sample for its status.
const NodeScaler *put_node_scaler(const char *file);

#define assert_near(actual, expected) assert_true(fabs((actual) - (expected)) < 1e-6)
#define assert_has(text, part)                                                                               \
    do {                                                                                                     \
        if (!text_has(text, part))                                                                           \
            fail_msg("no \"%s\" in \"%s\"", part, text_or(text, ""));                                        \
    } while (0)
