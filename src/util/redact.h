// Decides what may be shown of a text. Everything that comes from a cluster passes through here.
#pragma once

#include "util/arena.h"

// What was masked, so that a second version of the same thing can say which masks hide a change.
typedef struct {
    Arena *arena;
    GHashTable *earlier; // names, and names with their values; NULL unless versions are compared
    bool is_later;       // this is the second version
    bool held_secret;    // a Kubernetes Secret, or a URL with credentials
    bool held_anything;  // that, or a value that is only named like a credential
} Redaction;

// `text` itself, or a copy with *** for the credentials of URLs, the values of Helm parameters, the data of a
// quoted Secret, private keys, and values that are named like credentials. NULL stays NULL.
const char *redact(Redaction *redaction, const char *text);
// Notes that `value` is hidden, and returns what is to follow its mask: "(changed)", or "".
const char *redaction_note(Redaction *redaction, const char *name, const char *value);
