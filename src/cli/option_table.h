// The options, as parsing, checking and the help all read them.
#pragma once

#include "cli/options.h"

typedef enum { TAKES_NOTHING, TAKES_TEXT, TAKES_TEXTS, TAKES_COUNT, TAKES_SECONDS, TAKES_FACTOR } Takes;

typedef struct {
    const char *name;
    const char *value; // its name in the help; in brackets if it is optional
    const char *help;
    Takes takes;
    size_t offset;
    char letter;
    const char *commands; // those that take it; NULL for all
    double least, most;
} Option;

constexpr int MOST_OPTIONS = 96;
constexpr int MOST_DEMO_APPS = 200'000;

extern const Option OPTIONS[];
extern const int OPTION_COUNT;
extern const char *const ARGUMENT_NAMES[];
