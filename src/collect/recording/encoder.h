// Turns a snapshot into a frame: its difference from the one before, or from nothing for a keyframe.
#pragma once

#include "model/snapshot.h"

typedef struct Encoder Encoder;

Encoder *encoder_new(void);
void encoder_free(Encoder *encoder);
// Lets its snapshots go, so that the next frame is a keyframe.
void encoder_reset(Encoder *encoder);
// Takes the reference over.
void encoder_begin(Encoder *encoder, const Snapshot *snapshot, GString *out);
// Adds a little, and returns true once the frame is whole. Between calls, `out` may be emptied.
bool encoder_step(Encoder *encoder, GString *out);
// That of the frame that was begun last; NULL after a reset.
const Snapshot *encoder_latest(const Encoder *encoder);
