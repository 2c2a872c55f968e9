// The YAML files that are compiled in: themes and demo scenarios.
#pragma once

typedef struct {
    const char *folder; // "themes" or "data/scenarios"
    const char *name;   // without ".yaml"
    const char *text;
} EmbeddedFile;

// Ends with an entry whose folder is NULL.
extern const EmbeddedFile EMBEDDED_FILES[];

// The file's text, or NULL.
const char *embedded_text(const char *folder, const char *name);
// "a, b, c", to be freed.
char *embedded_names(const char *folder);
