// One line of a log of Argo CD, in whichever format it was written.
#pragma once

#include "util/json.h"

// The line's fields, as an object in the arena; never NULL. A line that is neither JSON nor logfmt, such as
// klog's or a panic's, is a lone "msg". Its texts are raw: show them only through text_keep.
cJSON *decode_log_line(Arena *arena, const char *line, size_t size);
// A field as a number, which logfmt writes as text. NAN if it is missing, or not a whole number there.
double log_line_number(const cJSON *line, const char *name);
