// Decodes escape sequences and UTF-8, whatever pieces they come in.
#include "tui/keyboard.h"

#include "util/text.h"

#include <curses.h>
#include <unistd.h>

constexpr int READ_SIZE = 4 * KIB;
constexpr int WHEEL_UP = 64;
constexpr int WHEEL_DOWN = 65;

// What follows ESC [ or ESC O.
static const struct {
    const char *ending;
    int key;
} SEQUENCES[] = {
    {.ending = "A", .key = KEY_UP},      {.ending = "B", .key = KEY_DOWN},
    {.ending = "C", .key = KEY_RIGHT},   {.ending = "D", .key = KEY_LEFT},
    {.ending = "H", .key = KEY_HOME},    {.ending = "F", .key = KEY_END},
    {.ending = "Z", .key = KEY_BTAB},    {.ending = "1~", .key = KEY_HOME},
    {.ending = "7~", .key = KEY_HOME},   {.ending = "4~", .key = KEY_END},
    {.ending = "8~", .key = KEY_END},    {.ending = "3~", .key = KEY_DC},
    {.ending = "5~", .key = KEY_PPAGE},  {.ending = "6~", .key = KEY_NPAGE},
    {.ending = "P", .key = KEY_F(1)},    {.ending = "Q", .key = KEY_F(2)},
    {.ending = "R", .key = KEY_F(3)},    {.ending = "S", .key = KEY_F(4)},
    {.ending = "15~", .key = KEY_F(5)},  {.ending = "17~", .key = KEY_F(6)},
    {.ending = "18~", .key = KEY_F(7)},  {.ending = "19~", .key = KEY_F(8)},
    {.ending = "20~", .key = KEY_F(9)},  {.ending = "21~", .key = KEY_F(10)},
    {.ending = "23~", .key = KEY_F(11)}, {.ending = "24~", .key = KEY_F(12)},
    {.ending = "[A", .key = KEY_F(1)},   {.ending = "[B", .key = KEY_F(2)},
    {.ending = "[C", .key = KEY_F(3)},   {.ending = "[D", .key = KEY_F(4)},
    {.ending = "[E", .key = KEY_F(5)},   {.ending = "11~", .key = KEY_F(1)},
    {.ending = "12~", .key = KEY_F(2)},  {.ending = "13~", .key = KEY_F(3)},
    {.ending = "14~", .key = KEY_F(4)},
};

// "<button;column;row", then M for a press.
static void take_mouse(const Keyboard *keyboard, const char *report)
{
    g_auto(GStrv) fields = g_strsplit_set(report + 1, ";M", 4);
    if (g_strv_length(fields) != 4)
        return;
    const int button = text_to_int(fields[0]), x = MAX(text_to_int(fields[1]), 1) - 1,
              y = MAX(text_to_int(fields[2]), 1) - 1;
    if (button == 0 || button == WHEEL_UP || button == WHEEL_DOWN)
        keyboard->handle(keyboard->context, &(Input){.type = button ? INPUT_WHEEL : INPUT_CLICK,
                                                     .key = button == WHEEL_UP ? -1 : 1,
                                                     .x = x,
                                                     .y = y});
}

static void take_sequence(Keyboard *keyboard, const char *ending)
{
    if (text_is(ending, "200~") || text_is(ending, "201~"))
        keyboard->pasting = text_is(ending, "200~");
    if (keyboard->pasting)
        return;
    if (*ending == '<')
        take_mouse(keyboard, ending);
    for (size_t i = 0; i < G_N_ELEMENTS(SEQUENCES); i++)
        if (text_is(SEQUENCES[i].ending, ending))
            keyboard->handle(keyboard->context,
                             &(Input){.type = INPUT_KEY, .key = FUNCTION_KEY + SEQUENCES[i].key});
}

static void take_character(const Keyboard *keyboard, gunichar character, bool alone)
{
    constexpr int DELETE = 0x7F;
    const int key = character == '\n' ? '\r' : character == DELETE ? CONTROL('H') : (int)character;
    keyboard->handle(
        keyboard->context,
        &(Input){.type = keyboard->pasting ? INPUT_PASTE : INPUT_KEY, .key = key, .alone = alone});
}

// How many of the bytes it has used; 0 when they are the start of something that is not whole yet.
static size_t take(Keyboard *keyboard, const char *bytes, size_t size, bool first)
{
    if (*bytes == KEY_ESCAPE && size > 1 && (bytes[1] == '[' || bytes[1] == 'O')) {
        // The Linux console's first function keys have a second bracket.
        size_t end = size > 2 && bytes[2] == '[' ? 3 : 2;
        while (end < size && bytes[end] >= ' ' && bytes[end] < '@')
            end++;
        if (end == size)
            return size < sizeof keyboard->pending ? 0 : size;
        // A terminal without the newer mouse reports sends three raw bytes after ESC [ M.
        const size_t used = end == 2 && bytes[end] == 'M' ? 6 : end + 1;
        g_autofree char *ending = g_strndup(bytes + 2, end - 1);
        take_sequence(keyboard, ending);
        return MIN(used, size);
    }
    const gunichar character = g_utf8_get_char_validated(bytes, (gssize)size);
    if ((character == (gunichar)-2 && *bytes && size < 4) ||
        (*bytes == KEY_ESCAPE && size == 1 && keyboard->pasting))
        return 0;
    if (character > 0x10FFFF)
        return 1;
    const size_t used = (size_t)(g_utf8_next_char(bytes) - bytes);
    take_character(keyboard, character, first && used == size);
    return used;
}

void keyboard_feed(Keyboard *keyboard, const char *bytes, size_t size)
{
    g_autoptr(GString) all = g_string_append_len(
        g_string_new_len(keyboard->pending, (gssize)keyboard->pending_size), bytes, (gssize)size);
    size_t done = 0;
    for (size_t used = 1; used && done < all->len; done += used)
        used = take(keyboard, all->str + done, all->len - done, done == 0);
    keyboard->pending_size = all->len - done;
    memcpy(keyboard->pending, all->str + done, keyboard->pending_size);
}

bool keyboard_read(Keyboard *keyboard)
{
    char bytes[READ_SIZE];
    const ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (size > 0) {
        keyboard_feed(keyboard, bytes, (size_t)size);
        keyboard->handle(keyboard->context, &(Input){.type = INPUT_DRAINED});
    }
    return size > 0;
}
