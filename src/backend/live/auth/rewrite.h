// Replacing the text of a kubeconfig in one step, beside kubectl and other argotops. Every call may block.
#pragma once

#include "util/arena.h"

typedef struct Rewrite Rewrite;

const char *rewrite_read(Arena *arena, const char *path, GError **error);

// Waits until no other process rewrites the file on the same topic. Lives in the arena, and must be ended.
Rewrite *rewrite_begin(Arena *arena, const char *path, const char *topic, GError **error);
// Does now whatever could make the commit fail later.
bool rewrite_prepare(Rewrite *rewrite, GError **error);
// kubectl's lock. kubectl fails when it finds it taken, so it must be held only for a moment. One that is
// never released is passed over.
void rewrite_lock(Rewrite *rewrite);
void rewrite_unlock(Rewrite *rewrite);
// Keeps the file's owner and rights, and the symbolic links that lead to it.
bool rewrite_commit(Rewrite *rewrite, const char *text, GError **error);
void rewrite_end(Rewrite *rewrite);
