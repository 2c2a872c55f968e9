// Sizes a panel of charts, and paints as many of them as fit, in a grid.
#include "tui/paint.h"
#include "view/core/chart.h"

constexpr int NARROWEST = 38;
constexpr int LOWEST = 6;
constexpr int COMFORTABLE = 9;
constexpr int TALLEST_USUAL = 11;

void measure_charts(const Frame *frame, PanelShape *shape, int room)
{
    shape->least = LOWEST;
    shape->height = frame->panel->beside ? LOWEST : CLAMP(room / 4, LOWEST, TALLEST_USUAL);
    shape->most = frame->panel->beside && !frame->panel->grows ? 0 : room;
    shape->step = 1;
}

static void paint_chart(Arena *arena, const Chart *chart, Rect area, double now)
{
    Pen title = canvas_frame(area, ROLE_BORDER);
    const double latest = chart_latest(chart, now);
    const bool over = latest > chart->limit;
    pen_put(&title, ROLE_PLAIN, arena_printf(arena, " %s ", chart->title));
    pen_put(&title, over ? ROLE_WARNING : ROLE_TITLE,
            arena_printf(arena, "%s ", chart_format(arena, chart->unit, latest)));
    if (chart->caption)
        pen_put(&title, ROLE_DIM, arena_printf(arena, "· %s ", chart->caption));
    // The frame's lower edge is the time axis.
    const Rect inside = frame_inside(area);
    Picture picture = picture_new(arena, inside.width, inside.height + 1);
    chart_draw(arena, chart, now, &picture);
    canvas_picture(inside.x, inside.y, &picture);
}

void paint_charts(const Painter *painter, const Frame *frame, double now)
{
    const Rect room = frame->area;
    const int count = (int)frame->charts->len, fitting = MAX(room.width / NARROWEST, 1);
    // Charts come in pairs, such as a depth and its wait, which a row should not part.
    const int most_across = count > fitting && fitting > 2 ? fitting / 2 * 2 : fitting;
    const int lowest = most_across == 1 ? LOWEST : COMFORTABLE;
    const int rows = CLAMP((count + most_across - 1) / most_across, 1, MAX(room.height / lowest, 1));
    for (int row = 0, index = 0; row < rows; row++) {
        const int top = room.height * row / rows, bottom = room.height * (row + 1) / rows;
        const int across = MIN(most_across, count - index);
        for (int column = 0; column < across; column++) {
            const int left = room.width * column / across, right = room.width * (column + 1) / across;
            paint_chart(
                painter->view.arena, frame->charts->pdata[index++],
                (Rect){.x = room.x + left, .y = room.y + top, .width = right - left, .height = bottom - top},
                now);
        }
    }
}
