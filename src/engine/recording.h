// Recording an installation, and saving what has been seen of it.
#pragma once

#include "engine/installation.h"

typedef struct Recording Recording;

// Is it being recorded to a file of the user's?
bool installation_is_recorded(const Installation *installation);
// Why not at present; else NULL. `hopeless` says that trying again will not help.
const char *installation_recording_trouble(const Installation *installation, bool *hopeless);
// For a command, which has no loop of its own running: writes the last report's moment.
void installation_record_now(Installation *installation);

// Writes what has been seen to a new file, in slices. `done` gets NULL or why it failed, unless the
// installation is closed first: then the file is finished without a word.
bool installation_save(Installation *installation, const char *path,
                       void (*done)(void *context, const char *error), void *context, GError **error);
