// A queue of values that are partly decoded, oldest first.
#include "collect/redis/digests.h"

#include "decode/pieces.h"
#include "util/headroom.h"

// Parsing this much takes less than a millisecond.
constexpr int PIECE_SIZE = 64 * KIB;

typedef struct {
    Digest digest;
    Arena *arena;
    Pieces *pieces;
} Digesting;

// True when it is over, and freed.
static bool step(Digesting *digesting)
{
    const Digest *digest = &digesting->digest;
    g_autoptr(Arena) scratch = arena_new(0);
    const RedisValue piece = pieces_next(digesting->pieces, scratch);
    if (piece.json)
        digest->decode(digest->record, piece.json);
    if (!pieces_are_over(digesting->pieces))
        return false;
    digest->done(digest->context, digest->record, piece.error);
    arena_free(digesting->arena);
    return true;
}

void digests_add(GQueue *waiting, Digest digest, const char *bytes, size_t size)
{
    Arena *arena = arena_new(KIB);
    Digesting *digesting = ARENA_NEW(arena, Digesting, 1);
    const size_t piece_size = digest.needs_whole ? CACHE_VALUE_LIMIT : PIECE_SIZE;
    *digesting = (Digesting){.digest = digest,
                             .arena = arena,
                             .pieces = pieces_new(arena, bytes, size, piece_size, headroom_now().spare)};
    // Answers come many at once, so behind a long value they do not even start.
    if (waiting->length || !step(digesting))
        g_queue_push_tail(waiting, digesting);
}

void digests_work(GQueue *waiting, Deadline deadline)
{
    while (waiting->length && !deadline_passed(deadline))
        if (step(g_queue_peek_head(waiting)))
            g_queue_pop_head(waiting);
}

void digests_drop(GQueue *waiting)
{
    while (waiting->length) {
        const Digesting *digesting = g_queue_pop_head(waiting);
        record_free(digesting->digest.record);
        arena_free(digesting->arena);
    }
}
