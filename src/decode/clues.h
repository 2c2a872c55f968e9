// What trees, live states, Git's refs and logs say about an app that is not getting its target.
#pragma once

#include "model/clues.h"

// These fill a Culprit from a tree, a Culprit from managed resources, and GitRefs. The value may be NULL.
void decode_culprit(void *record, const cJSON *tree);
void decode_finalizer(void *record, const cJSON *resources);
void decode_git_refs(void *record, const cJSON *refs);
void decode_complaints(LogTail *tail, const char *log, size_t size);
