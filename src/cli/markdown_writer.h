// The timeline as a part of a post-mortem, on standard output.
#pragma once

#include "view/core/view.h"

void print_markdown(const View *view, const Table *table, const GPtrArray *rows);
