// The user's requests in words: the question, the progress, and each app's outcome.
#pragma once

#include "model/batch.h"
#include "view/core/view.h"

// What a yes would do.
void write_question(const View *view, Doc *doc, const Batch *batch);
// One line.
Span batch_progress(const View *view, const Batch *batch);
