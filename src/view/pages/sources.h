// How the readings are going, in words.
#pragma once

#include "view/core/view.h"

// What is wrong with the first of these sources that has trouble; the text is NULL if none has.
Span source_notice(const View *view, KindSet kinds);
// Apps in other namespaces are no source worth naming where none are configured.
bool source_is_relevant(const Snapshot *snapshot, Kind kind);
// "api ● live   metrics ● 2s   redis ● 4s", as one line.
void write_source_lights(const View *view, Doc *doc);
