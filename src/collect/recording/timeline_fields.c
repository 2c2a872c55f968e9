// What is stored of the timeline, and of the doctor's memory.
#include "collect/recording/fields.h"
#include "model/timeline.h"

// clang-format off
SHAPE(HAPPENING_SHAPE, Happening,
    RECORD_TO_THE_SECOND,
    UP_TO(2, Happening, kind, HAPPENED_COUNT - 1),
    UP_TO(3, Happening, gravity, GRAVITY_CRITICAL),
    REQUIRED(4, Happening, id),
    VALUE(5, Happening, subject),
    REQUIRED(6, Happening, lead),
    VALUE(7, Happening, tail),
    VALUE(8, Happening, at),
    VALUE(9, Happening, last_at),
    VALUE(10, Happening, ended_at),
    TEXTS(11, Happening, members),
    VALUE(12, Happening, count),
    VALUE(13, Happening, shard),
    VALUE(14, Happening, about_clusters),
    VALUE(15, Happening, lasts),
    VALUE(16, Happening, cut_short),
    VALUE(17, Happening, inferred),
    VALUE(18, Happening, noted_at));

SHAPE(SIGHTING_SHAPE, Sighting,
    RECORD_TO_THE_SECOND,
    VALUE(2, Sighting, since));

SHAPE(PAST_EVENT_SHAPE, PastEvent,
    RECORD_TO_THE_SECOND,
    REQUIRED(2, PastEvent, kind),
    REQUIRED(3, PastEvent, object),
    REQUIRED(4, PastEvent, reason),
    REQUIRED(5, PastEvent, message),
    VALUE(6, PastEvent, at),
    VALUE(7, PastEvent, warning));
// clang-format on
