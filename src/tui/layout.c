// Shares the room among panels, and a panel's width among its columns.
#include "tui/layout.h"

constexpr int NARROWEST_FOR_TWO = 76;
constexpr int ROOMY_WIDTH = 100;
constexpr int WIDEST_NAME = 36;
constexpr int READABLE_TEXT = 26;
constexpr int READABLE_GRAPHIC = 12;
// Columns up to this much to spare stay even when that squeezes the others.
constexpr int KEPT_SPARE = 2;

// The lines that a panel should have before an extra gets any.
constexpr int COMFORTABLE_HEIGHT = 7;

static bool shares_row(const PanelShape *shapes, int index, int count, Rect room)
{
    return index > 0 && index < count && shapes[index].beside && room.width >= NARROWEST_FOR_TWO;
}

// An extra takes a third of a row that it shares, and others half.
void layout_across(PanelShape *shapes, int count, Rect room)
{
    for (int i = 0; i < count; i++)
        shapes[i].area = (Rect){.x = room.x, .y = 0, .width = room.width, .height = 0};
    for (int i = 0; i < count; i++) {
        if (!shares_row(shapes, i, count, room))
            continue;
        const int left =
            shapes[i].extra ? MIN(room.width * 2 / 3, room.width - NARROWEST_FOR_TWO / 2) : room.width / 2;
        shapes[i - 1].area.width = left;
        shapes[i].area.x += left;
        shapes[i].area.width -= left;
    }
}

static int comfortable_height(const PanelShape *row)
{
    return row->whole ? row->height : MIN(row->height, COMFORTABLE_HEIGHT);
}

// This and the next return the lines that are left. The focused row comes first. An extra does not come at
// the cost of another row's comfort.
static int deal_least(PanelShape *rows, int count, int left)
{
    for (int focused = 1; focused >= 0; focused--) {
        for (PanelShape *row = rows; row < rows + count; row++) {
            const int least = MIN(row->least, row->height);
            if (row->focused == focused && (focused || (least <= left && !row->extra)))
                left -= row->area.height = MIN(least, left);
        }
    }
    int owed = 0;
    for (const PanelShape *row = rows; row < rows + count; row++)
        owed += row->extra ? 0 : MAX(comfortable_height(row) - row->area.height, 0);
    for (PanelShape *row = rows; row < rows + count; row++)
        if (row->extra && !row->area.height && row->height && row->least <= left - owed)
            left -= row->area.height = row->least;
    return left;
}

// A line at a time, until each shows all that it has. A short panel that lacks a line or two has them first.
static int deal_wanted(PanelShape *rows, int count, int left)
{
    for (PanelShape *row = rows; row < rows + count; row++) {
        const int lacking = row->height - row->area.height;
        if (row->area.height && lacking <= MIN(2, left - 1)) {
            row->area.height += lacking;
            left -= lacking;
        }
    }
    for (int before = -1; before != left;) {
        before = left;
        for (PanelShape *row = rows; row < rows + count; row++) {
            const int more = MIN(MIN(row->grows || row->focused ? 2 : 1, left),
                                 row->area.height ? row->height - row->area.height : 0);
            row->area.height += more;
            left -= more;
        }
    }
    return left;
}

// Pictures are the better for more lines, where a table would only have blank ones.
static void deal_spare(PanelShape *rows, int count, int left)
{
    for (PanelShape *lowest = rows; lowest;) {
        lowest = NULL;
        for (PanelShape *row = rows; row < rows + count; row++)
            if (row->area.height && row->step && row->step <= MIN(left, row->most - row->area.height) &&
                (!lowest || row->area.height < lowest->area.height))
                lowest = row;
        if (lowest) {
            lowest->area.height += lowest->step;
            left -= lowest->step;
        }
    }
    for (PanelShape *row = rows; row < rows + count && left; row++) {
        if (row->grows && row->area.height) {
            row->area.height += left;
            left = 0;
        }
    }
}

static void join_row(PanelShape *row, const PanelShape *shape)
{
    // Beside a panel that is short, one that is long should not claim the whole screen.
    const bool follows = row->height && !shape->grows && !shape->focused;
    row->extra = shape->extra && (row->extra || !row->height);
    row->height = MAX(row->height, follows ? MIN(shape->height, row->height + 2) : shape->height);
    row->least = MAX(row->least, shape->least);
    row->grows |= shape->grows;
    row->whole |= shape->whole;
    row->focused |= shape->focused;
    if (shape->most > row->most) {
        row->most = shape->most;
        row->step = shape->step;
    }
}

void layout_down(PanelShape *shapes, int count, Rect room)
{
    PanelShape rows[MOST_PANELS] = {};
    int row_of[MOST_PANELS], row_count = 0;
    for (int i = 0; i < count; i++) {
        row_count += !shares_row(shapes, i, count, room);
        join_row(&rows[row_of[i] = MAX(row_count - 1, 0)], &shapes[i]);
    }
    deal_spare(rows, row_count,
               deal_wanted(rows, row_count, deal_least(rows, row_count, MAX(room.height, 0))));
    for (int row = 0, y = room.y; row < row_count; y += rows[row++].area.height)
        rows[row].area.y = y;
    for (int i = 0; i < count; i++) {
        shapes[i].area.y = rows[row_of[i]].area.y;
        shapes[i].area.height = shapes[i].height ? rows[row_of[i]].area.height : 0;
    }
}

// The room that the columns need at their narrowest; those more important than `spare` at a width that reads
// well.
static int least_total(const Column *columns, const int *widths, int gap, int spare)
{
    int total = -gap;
    for (int i = 0; columns[i].get; i++) {
        const int readable = columns[i].spare >= spare        ? 0
                             : columns[i].wordy               ? READABLE_TEXT * (spare - KEPT_SPARE)
                             : column_is_graphic(&columns[i]) ? READABLE_GRAPHIC
                                                              : READABLE_TEXT;
        if (widths[i])
            total += gap + (columns[i].least ? MIN(MAX(columns[i].least, readable), widths[i]) : widths[i]);
    }
    return total;
}

// From the most important on, each column that still fits.
static void choose_columns(const Column *columns, int *widths, int gap, int room)
{
    int wanted[MOST_COLUMNS] = {}, most_spare = 0;
    for (int i = 0; columns[i].get; i++) {
        wanted[i] = widths[i];
        widths[i] = columns[i].spare ? 0 : widths[i];
        most_spare = MAX(most_spare, columns[i].spare);
    }
    for (int spare = 1; spare <= most_spare; spare++) {
        for (int i = 0; columns[i].get; i++) {
            if (columns[i].spare != spare)
                continue;
            widths[i] = wanted[i];
            if (least_total(columns, widths, gap, spare > KEPT_SPARE ? spare : 0) > room)
                widths[i] = 0;
        }
    }
}

int layout_columns(const Column *columns, int *widths, int room)
{
    int gap = room >= ROOMY_WIDTH ? 2 : 1, count = 0, wanted[MOST_COLUMNS];
    choose_columns(columns, widths, gap, room);
    int left = room - least_total(columns, widths, gap, 0);
    for (; columns[count].get; count++) {
        wanted[count] = widths[count];
        widths[count] = columns[count].least ? MIN(columns[count].least, widths[count]) : widths[count];
    }
    // Names stand first, and are worth more than the end of a message.
    for (int i = 0; i < count && left > 0; i++) {
        const int more =
            column_is_graphic(&columns[i]) ? 0 : CLAMP(MIN(wanted[i], WIDEST_NAME) - widths[i], 0, left);
        widths[i] += more;
        left -= more;
    }
    for (int before = -1; left > 0 && before != left;) {
        before = left;
        for (int i = 0; i < count && left > 0; i++) {
            left -= widths[i] < wanted[i];
            widths[i] += widths[i] < wanted[i];
        }
    }
    int shown = 0;
    for (int i = 0; i < count; i++)
        shown += widths[i] > 0;
    return gap == 1 && left >= shown - 1 ? 2 : gap;
}
