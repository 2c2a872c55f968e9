// Applies a keyframe and the frames after it, and publishes what they add up to.
#pragma once

#include "model/snapshot.h"

typedef struct Decoder Decoder;

// Times run from 1970 to this.
constexpr double LATEST_TIME = 4e9;

Decoder *decoder_new(void);
// Its snapshots stay valid. Takes NULL too.
void decoder_free(Decoder *decoder);
// `stored` is what the frame takes in the file. After false the decoder is only good for freeing.
bool decoder_apply(Decoder *decoder, const char *frame, size_t size, size_t stored);
// The caller owns a reference.
const Snapshot *decoder_publish(Decoder *decoder);
