// A figure over time, as an area with axes. Pure geometry.
#pragma once

#include "view/core/doc.h"
#include "view/core/picture.h"

// One pod's or one object's part of a chart.
typedef struct {
    History history;
    double until; // nothing is known from then on
} Series;

typedef enum { UNIT_COUNT, UNIT_RATE, UNIT_SECONDS, UNIT_BYTES, UNIT_SHARE } Unit;

typedef struct {
    const char *title;
    const char *caption; // how the series are put together; may be NULL
    Unit unit;
    GArray *series;   // of Series
    bool summed;      // else the highest stands for all
    double least_top; // the scale reaches at least this far, so that noise does not look like mountains
    double limit;     // a line across, above which the area warns; NAN for none
    const char *limit_name;
    GArray *restarts; // of doubles, their times
    Span notice;      // says what is wrong with its source; the text may be NULL
} Chart;

Chart *chart_new(Arena *arena, const char *title, Unit unit);
void chart_add(Chart *chart, History history, double until);

// How far back it reaches: as far as anything was seen, from a minute to an hour.
double chart_span(const Chart *chart, double now);
// Its values in `count` equal stretches of that time; NAN where no series is known.
double *chart_values(Arena *arena, const Chart *chart, double now, int count);
// NAN if it is not known.
double chart_latest(const Chart *chart, double now);
// A round number at or above `peak`.
double chart_top(Unit unit, double peak);
const char *chart_format(Arena *arena, Unit unit, double value);
// The picture's last row is the time axis.
void chart_draw(Arena *arena, const Chart *chart, double now, Picture *picture);
