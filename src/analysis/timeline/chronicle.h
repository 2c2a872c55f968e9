// Gathers changes into entries, so that one commit to 400 apps is one.
#pragma once

#include "analysis/fleet/fleet.h"
#include "model/timeline.h"

constexpr int MOST_MEMBERS_KEPT = 2000;
#define HPA_LEAD "HPA "

typedef struct {
    Arena *arena;
    GPtrArray *entries; // Happenings, which live in the arena and have no key
    GHashTable *by_id;  // lists of them
} Chronicle;

Chronicle *chronicle_new(Arena *arena);
// Adds the member, which may be NULL, to an entry that goes with that one, or else makes a new one. The
// texts must last as long as the arena. Returns the entry.
Happening *chronicle_add(Chronicle *chronicle, Happening change, const char *member);
// For what has no members, and is an entry of its own.
void chronicle_note(Chronicle *chronicle, Happening change, const char *format, ...) G_GNUC_PRINTF(3, 4);
// Would something of the same id at that time belong to the entry?
bool happening_absorbs(const Happening *entry, double at);
// Is it more than the daily work of apps and their HPAs?
bool happening_is_notable(const Happening *entry);

const char *happening_kind_name(HappeningKind kind);
// The app's name, or "64 apps"; or else its subject.
const char *happening_subject(Arena *arena, const Fleet *fleet, const Happening *entry);
const char *happening_text(Arena *arena, const Fleet *fleet, const Happening *entry);

#define CHANGE(what, time, ...) ((Happening){.kind = (what), .at = (time), .shard = NONE, __VA_ARGS__})
