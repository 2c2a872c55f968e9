// Samples a chart's series, chooses its scales, and draws it in Braille dots.
#include "view/core/chart.h"

#include "util/text.h"
#include "util/units.h"

constexpr int DOTS_ACROSS = 2;
constexpr int DOTS_DOWN = 4;
constexpr int TICK_SPACING = 12;
constexpr int ROWS_FOR_MIDDLE_LABEL = 5;

// Where the area is, and what its edges stand for.
typedef struct {
    Rect area;
    double top, now, span;
} Plot;

Chart *chart_new(Arena *arena, const char *title, Unit unit)
{
    Chart *chart = ARENA_NEW(arena, Chart, 1);
    *chart = (Chart){.title = title,
                     .unit = unit,
                     .series = arena_array(arena, sizeof(Series)),
                     .least_top = 1,
                     .limit = NAN,
                     .restarts = arena_array(arena, sizeof(double))};
    return chart;
}

void chart_add(Chart *chart, History history, double until)
{
    const Series series = {.history = history, .until = until};
    if (history.count)
        g_array_append_val(chart->series, series);
}

double chart_span(const Chart *chart, double now)
{
    double start = now;
    for (guint i = 0; i < chart->series->len; i++)
        start = fmin(start, g_array_index(chart->series, Series, i).history.samples[0].time);
    return CLAMP(now - start, MINUTE, HISTORY_SECONDS);
}

static double combine(const Chart *chart, double a, double b)
{
    return chart->summed ? add_known(a, b) : fmax(a, b);
}

double *chart_values(Arena *arena, const Chart *chart, double now, int count)
{
    double *values = ARENA_NEW(arena, double, count), *peaks = ARENA_NEW(arena, double, count);
    const double start = now - chart_span(chart, now);
    for (int i = 0; i < count; i++)
        values[i] = NAN;
    for (guint index = 0; index < chart->series->len; index++) {
        const Series *series = &g_array_index(chart->series, Series, index);
        history_peaks(series->history, start, now, series->until, peaks, count);
        for (int i = 0; i < count; i++)
            values[i] = combine(chart, values[i], peaks[i]);
    }
    return values;
}

double chart_latest(const Chart *chart, double now)
{
    double latest = NAN;
    for (guint i = 0; i < chart->series->len; i++) {
        const Series *series = &g_array_index(chart->series, Series, i);
        if (series->until >= now)
            latest = combine(chart, latest, series->history.samples[series->history.count - 1].value);
    }
    return latest;
}

double chart_top(Unit unit, double peak)
{
    static const double STEPS[] = {1, 2, 3, 4, 6, 8, 10};
    if (unit == UNIT_BYTES)
        return exp2(ceil(log2(peak)));
    const double base = unit == UNIT_SECONDS && peak > 100 ? MINUTE : 1;
    const double decade = base * pow(10, floor(log10(peak / base)));
    size_t step = 0;
    while (step + 1 < G_N_ELEMENTS(STEPS) && STEPS[step] * decade < peak)
        step++;
    return STEPS[step] * decade;
}

const char *chart_format(Arena *arena, Unit unit, double value)
{
    if (isnan(value))
        return "-";
    switch (unit) {
    case UNIT_SECONDS:
        return format_duration(arena, value);
    case UNIT_BYTES:
        return format_bytes(arena, value);
    case UNIT_SHARE:
        return arena_printf(arena, "%.0f%%", 100 * value);
    case UNIT_RATE:
        return arena_printf(arena, "%s/s", format_number(arena, value));
    case UNIT_COUNT:
        break;
    }
    return format_number(arena, value);
}

// A known zero still has its dot, so that it differs from a gap.
static int dots_high(const Plot *plot, double value)
{
    const int most = plot->area.height * DOTS_DOWN;
    return isnan(value) ? 0 : (int)CLAMP(round(value / plot->top * most), value > 0 ? 2 : 1, most);
}

static int row_of(const Plot *plot, double value)
{
    return plot->area.height - 1 - (dots_high(plot, value) - 1) / DOTS_DOWN;
}

// The character whose two columns are filled so high.
static gunichar braille(int left, int right)
{
    static const gunichar LEFT[] = {0, 0x40, 0x44, 0x46, 0x47}, RIGHT[] = {0, 0x80, 0xA0, 0xB0, 0xB8};
    return BRAILLE_BLANK | LEFT[CLAMP(left, 0, DOTS_DOWN)] | RIGHT[CLAMP(right, 0, DOTS_DOWN)];
}

static void draw_area(const Chart *chart, const Plot *plot, const double *values, Picture *picture)
{
    for (int x = 0; x < plot->area.width; x++, values += DOTS_ACROSS) {
        const int left = dots_high(plot, values[0]), right = dots_high(plot, values[1]);
        const bool over = fmax(values[0], values[1]) > chart->limit;
        for (int level = 0; level * DOTS_DOWN < MAX(left, right); level++) {
            const int y = plot->area.height - 1 - level;
            const Role role = over && y <= row_of(plot, chart->limit) ? ROLE_WARNING : ROLE_ACCENT;
            picture_put(picture, plot->area.x + x, y, brush_of(role),
                        braille(left - level * DOTS_DOWN, right - level * DOTS_DOWN));
        }
    }
}

static void draw_limit(Arena *arena, const Chart *chart, const Plot *plot, Picture *picture)
{
    const int y = row_of(plot, chart->limit);
    for (int x = plot->area.x; x < picture->width; x++)
        if (!picture_at(picture, x, y)->character)
            picture_put(picture, x, y, brush_of(ROLE_BORDER), U'┄');
    picture_text(
        picture, plot->area.x, y, plot->area.width, brush_of(ROLE_DIM),
        arena_printf(arena, " %s %s ", chart->limit_name, chart_format(arena, chart->unit, chart->limit)));
}

static int column_of(const Plot *plot, double time)
{
    const double share = 1 - (plot->now - time) / plot->span;
    return plot->area.x + (int)CLAMP(share * plot->area.width, 0, plot->area.width - 1);
}

// A label goes only where the axis is bare, so that it hides no mark and no other label.
static bool label_axis(const Plot *plot, Picture *picture, int x, Role role, const char *text)
{
    const int y = plot->area.height, width = text_width(text);
    if (x < plot->area.x || x + width > picture->width)
        return false;
    for (int column = x; column < x + width; column++)
        if (picture_at(picture, column, y)->character != U'─')
            return false;
    picture_text(picture, x, y, width, brush_of(role), text);
    return true;
}

static void draw_restarts(const Chart *chart, const Plot *plot, Picture *picture)
{
    int first = INT_MAX, last = NONE;
    for (guint i = 0; i < chart->restarts->len; i++) {
        const double time = g_array_index(chart->restarts, double, i);
        if (time < plot->now - plot->span)
            continue;
        const int x = column_of(plot, time);
        picture_put(picture, x, plot->area.height, brush_of(ROLE_WARNING), U'▲');
        first = MIN(first, x);
        last = MAX(last, x);
    }
    const char *name = " restart ";
    if (last != NONE && !label_axis(plot, picture, first - text_width(name), ROLE_WARNING, name))
        label_axis(plot, picture, last + 1, ROLE_WARNING, name);
}

static void draw_time_axis(Arena *arena, const Chart *chart, const Plot *plot, Picture *picture)
{
    static const int STEPS[] = {15,         30,          MINUTE,      2 * MINUTE,
                                5 * MINUTE, 10 * MINUTE, 15 * MINUTE, 30 * MINUTE};
    const Rect axis = {.x = plot->area.x, .y = plot->area.height, .width = plot->area.width, .height = 1};
    picture_fill(picture, axis, brush_of(ROLE_BORDER), U'─');
    picture_put(picture, axis.x - 1, axis.y, brush_of(ROLE_BORDER), U'┴');
    draw_restarts(chart, plot, picture);
    label_axis(plot, picture, picture->width - 4, ROLE_DIM, " now");
    size_t step = 0;
    while (step + 1 < G_N_ELEMENTS(STEPS) && STEPS[step] / plot->span * axis.width < TICK_SPACING)
        step++;
    for (int age = STEPS[step]; age <= plot->span; age += STEPS[step]) {
        const char *label =
            age % MINUTE ? arena_printf(arena, " -%ds ", age) : arena_printf(arena, " -%dm ", age / MINUTE);
        label_axis(plot, picture, MAX(column_of(plot, plot->now - age) - 2, axis.x), ROLE_DIM, label);
    }
}

// Returns the column at which the area starts.
static int draw_value_axis(Arena *arena, Unit unit, double top, Picture *picture)
{
    const int rows = picture->height - 1;
    const Unit bare = unit == UNIT_RATE ? UNIT_COUNT : unit;
    const char **labels = ARENA_NEW(arena, const char *, rows);
    labels[rows - 1] = "0";
    if (rows >= ROWS_FOR_MIDDLE_LABEL && (unit != UNIT_COUNT || fmod(top, 2) == 0))
        labels[rows / 2] = chart_format(arena, bare, top / 2);
    labels[0] = chart_format(arena, bare, top);
    int width = 0;
    for (int y = 0; y < rows; y++)
        width = MAX(width, text_width(text_or(labels[y], "")));
    for (int y = 0; y < rows; y++) {
        if (labels[y])
            picture_text(picture, width - text_width(labels[y]), y, width, brush_of(ROLE_DIM), labels[y]);
        picture_put(picture, width, y, brush_of(ROLE_BORDER), labels[y] ? U'┤' : U'│');
    }
    return width + 1;
}

// The scale is chosen before the labels say how wide the area is. A peak is the same at any width.
static double top_of(Arena *arena, const Chart *chart, double now, int width)
{
    const double *values = chart_values(arena, chart, now, width);
    double peak = fmax(chart->least_top, isfinite(chart->limit) ? chart->limit : 0);
    for (int i = 0; i < width; i++)
        peak = fmax(peak, isfinite(values[i]) ? values[i] : 0);
    return chart_top(chart->unit, peak);
}

void chart_draw(Arena *arena, const Chart *chart, double now, Picture *picture)
{
    if (picture->height < 2 || !picture->width)
        return;
    if (chart->series->len) {
        const double top = top_of(arena, chart, now, picture->width * DOTS_ACROSS);
        const int left = draw_value_axis(arena, chart->unit, top, picture);
        const Plot plot = {.area = {.x = left,
                                    .y = 0,
                                    .width = MAX(picture->width - left, 0),
                                    .height = picture->height - 1},
                           .top = top,
                           .now = now,
                           .span = chart_span(chart, now)};
        draw_area(chart, &plot, chart_values(arena, chart, now, plot.area.width * DOTS_ACROSS), picture);
        if (isfinite(chart->limit))
            draw_limit(arena, chart, &plot, picture);
        draw_time_axis(arena, chart, &plot, picture);
    } else if (!chart->notice.text) {
        picture_text(picture, 0, 0, picture->width, brush_of(ROLE_DIM), "Nothing has been measured yet.");
    }
    if (chart->notice.text)
        picture_text(picture, 0, 0, picture->width, brush_of(chart->notice.role),
                     arena_printf(arena, "%s%s ", role_mark(chart->notice.role), chart->notice.text));
}
