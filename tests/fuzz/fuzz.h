// What every fuzz target shares. scripts/fuzz builds and runs them.
#pragma once

#include "util/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline char *fuzz_text(Arena *arena, const uint8_t *data, size_t size)
{
    return arena_own(arena, g_strndup((const char *)data, size), g_free);
}

// Small and varied, so that any token comes to be split between two reads.
static inline size_t fuzz_piece_size(size_t size)
{
    return 1 + size % 13;
}

// Each piece is an allocation of its own, so that a read past its end is seen.
static inline void fuzz_in_pieces(const uint8_t *data, size_t size, size_t piece_size,
                                  bool (*feed)(void *context, const char *bytes, size_t size), void *context)
{
    for (size_t done = 0; done < size; done += piece_size) {
        const size_t count = MIN(piece_size, size - done);
        g_autofree char *piece = g_memdup2(data + done, count);
        if (!feed(context, piece, count))
            return;
    }
}

// A text that was kept for showing can do nothing to a terminal.
static inline void assert_harmless(const char *text)
{
    g_assert(!text || g_utf8_validate(text, -1, NULL));
    for (; text && *text; text = g_utf8_next_char(text))
        g_assert(!g_unichar_iscntrl(g_utf8_get_char(text)));
}
