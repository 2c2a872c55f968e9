// Reads a long Redis value as several short ones, so that neither a key nor memory waits on its size.
//
// It is cut between the elements of its outermost arrays, and each piece is JSON of the same shape:
// {"a":[1,2],"b":3} may come as {"a":[1]} and {"a":[2],"b":3}.
#pragma once

#include "decode/cache.h"

typedef struct Pieces Pieces;

// Copies the bytes. A piece has `piece_size` bytes at least, but for the last. `spare` is how much memory
// there is.
Pieces *pieces_new(Arena *arena, const char *bytes, size_t size, size_t piece_size, double spare);
// Takes one short step, which may give a piece in `scratch`, an error, or neither.
RedisValue pieces_next(Pieces *pieces, Arena *scratch);
// After the last piece, or an error.
bool pieces_are_over(const Pieces *pieces);
