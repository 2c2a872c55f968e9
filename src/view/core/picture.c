// Puts characters and text into a picture, and clips them at its edges.
#include "view/core/picture.h"

#include "util/text.h"

Picture picture_new(Arena *arena, int width, int height)
{
    Picture picture = {.width = MAX(width, 0), .height = MAX(height, 0)};
    picture.spots = ARENA_NEW(arena, Spot, picture.width * picture.height);
    return picture;
}

void picture_put(Picture *picture, int x, int y, Brush brush, gunichar character)
{
    if (x >= 0 && x < picture->width && y >= 0 && y < picture->height)
        picture->spots[y * picture->width + x] = (Spot){.character = character, .brush = brush};
}

void picture_fill(Picture *picture, Rect area, Brush brush, gunichar character)
{
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            picture_put(picture, x, y, brush, character);
}

int picture_text(Picture *picture, int x, int y, int room, Brush brush, const char *text)
{
    const int end = MIN(x + room, picture->width);
    while (*text && x < end) {
        const gunichar character = text_next(&text);
        const int width = text_char_width(character);
        if (x + width + (*text != '\0') > end) {
            picture_put(picture, x, y, brush, U'…');
            return x + 1;
        }
        for (int column = 0; column < width; column++)
            picture_put(picture, x++, y, brush, column ? 0 : character);
    }
    return x;
}
