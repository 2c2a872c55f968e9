// What a terminal sends.
#include "tui/keyboard.h"
#include "fuzz.h"

static void check_input(void *context, const Input *input)
{
    const Keyboard *keyboard = context;
    // Pasted text is never a command.
    g_assert(keyboard->pasting == (input->type == INPUT_PASTE));
    g_assert(input->x >= 0 && input->y >= 0);
}

static bool feed(void *keyboard, const char *bytes, size_t size)
{
    keyboard_feed(keyboard, bytes, size);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Keyboard at_once = {check_input, &at_once}, pieced = {check_input, &pieced};
    fuzz_in_pieces(data, size, size, feed, &at_once);
    fuzz_in_pieces(data, size, fuzz_piece_size(size), feed, &pieced);
    return 0;
}
