// Decodes escape sequences and UTF-8, whatever pieces they come in.
#include "tui/keyboard.h"

#include "util/text.h"

#include <curses.h>
#include <unistd.h>

enum { READ_SIZE = 4 * KIB, WHEEL_UP = 64, WHEEL_DOWN = 65 };

// What follows ESC [ or ESC O.
static const struct {
    const char *ending;
    int key;
} SEQUENCES[] = {
    {"A", KEY_UP},      {"B", KEY_DOWN},   {"C", KEY_RIGHT},  {"D", KEY_LEFT},    {"H", KEY_HOME},
    {"F", KEY_END},     {"Z", KEY_BTAB},   {"1~", KEY_HOME},  {"7~", KEY_HOME},   {"4~", KEY_END},
    {"8~", KEY_END},    {"3~", KEY_DC},    {"5~", KEY_PPAGE}, {"6~", KEY_NPAGE},  {"P", KEY_F(1)},
    {"Q", KEY_F(2)},    {"R", KEY_F(3)},   {"S", KEY_F(4)},   {"15~", KEY_F(5)},  {"17~", KEY_F(6)},
    {"18~", KEY_F(7)},  {"19~", KEY_F(8)}, {"20~", KEY_F(9)}, {"21~", KEY_F(10)}, {"23~", KEY_F(11)},
    {"24~", KEY_F(12)}, {"[A", KEY_F(1)},  {"[B", KEY_F(2)},  {"[C", KEY_F(3)},   {"[D", KEY_F(4)},
    {"[E", KEY_F(5)},   {"11~", KEY_F(1)}, {"12~", KEY_F(2)}, {"13~", KEY_F(3)},  {"14~", KEY_F(4)},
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
        keyboard->handle(keyboard->context,
                         &(Input){button ? INPUT_WHEEL : INPUT_CLICK, button == WHEEL_UP ? -1 : 1, x, y});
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
            keyboard->handle(keyboard->context, &(Input){INPUT_KEY, FUNCTION_KEY + SEQUENCES[i].key});
}

static void take_character(const Keyboard *keyboard, gunichar character, bool alone)
{
    enum { DELETE = 0x7F };
    const int key = character == '\n' ? '\r' : character == DELETE ? CONTROL('H') : (int)character;
    keyboard->handle(keyboard->context,
                     &(Input){keyboard->pasting ? INPUT_PASTE : INPUT_KEY, key, .alone = alone});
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
        keyboard->handle(keyboard->context, &(Input){INPUT_DRAINED});
    }
    return size > 0;
}
