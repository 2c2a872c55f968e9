#include "check.h"
#include "decode/clues.h"
#include "decode/pieces.h"
#include "util/pool.h"

// Each piece on a line, and then the error.
static const char *cut_up(Arena *arena, const char *text, size_t piece_size, double spare)
{
    GString *out = arena_string(arena);
    Pieces *pieces = pieces_new(arena, text, strlen(text), piece_size, spare);
    while (!pieces_are_over(pieces)) {
        const RedisValue piece = pieces_next(pieces, arena);
        if (piece.json || piece.error)
            g_string_append_printf(out, "%s\n", piece.json ? json_print(arena, piece.json) : piece.error);
    }
    return g_strdelimit(out->str, "\"", '\'');
}

static const char *cut_small(Arena *arena, const char *text)
{
    return cut_up(arena, g_strdelimit(arena_strdup(arena, text), "'", '"'), 1, INFINITY);
}

static void only_the_outermost_arrays_are_cut(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    assert_string_equal(cut_small(arena, "[[1,2],{'a':[3,4]},',]\\'[']"),
                        "[[1,2]]\n[{'a':[3,4]}]\n[',]\\'[']\n");
    assert_string_equal(cut_small(arena, "{'a':1,'b':{'c':{},'d':[2,3],'e':[4,5]},'f':[6,7],'g':8}"),
                        "{'a':1,'b':{'c':{},'d':[2]}}\n{'b':{'d':[3],'e':[4]}}\n{'b':{'e':[5]},'f':[6]}\n"
                        "{'f':[7],'g':8}\n");
    assert_string_equal(cut_small(arena, "{'a':{'b':{'c':{'d':{'e':[1,2]}}}},'f':[3,4]}"),
                        "{'a':{'b':{'c':{'d':{'e':[1,2]}}}},'f':[3]}\n{'f':[4]}\n");
}

static void damage_is_found_in_any_piece(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    assert_string_equal(cut_small(arena, "[1,2"), "[1]\nthe value is damaged: it is not JSON\n");
    assert_string_equal(cut_small(arena, "]]}[,"), "the value is damaged: it is not JSON\n");
    assert_string_equal(cut_small(arena, ""), "the value is damaged: it is not JSON\n");
    assert_string_equal(cut_small(arena, "\x1f\x8bxx"), "the value is damaged: it is not whole gzip data\n");
}

static void only_a_piece_has_to_fit_into_memory(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    GString *text = g_string_append_c(arena_string(arena), '[');
    while (text->len < MIB)
        g_string_append(text, "\"\\\\\\\",[\",");
    g_string_append(text, "0]");
    assert_null(strstr(cut_up(arena, text->str, 1000, MIB), "the value"));
    assert_non_null(strstr(cut_up(arena, text->str, CACHE_VALUE_LIMIT, MIB), "too large"));
}

static void feed(Arena *arena, void (*decode)(void *, const cJSON *), void *record, const char *text)
{
    const char *json = g_strdelimit(arena_strdup(arena, text), "'", '"');
    for (Pieces *pieces = pieces_new(arena, json, strlen(json), 1, INFINITY); !pieces_are_over(pieces);)
        decode(record, pieces_next(pieces, arena).json);
}

static void decoders_add_the_pieces_up(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    Culprit culprit = {.follow_up.record.arena = arena};
    feed(arena, decode_culprit, &culprit,
         "{'nodes':[{'kind':'Job','name':'a','health':{'status':'Progressing'}},"
         "{'kind':'Pod','name':'b','health':{'status':'Degraded'}},"
         "{'kind':'Job','name':'c','health':{'status':'Degraded'}}]}");
    assert_string_equal(culprit.text, "Pod b");
    GitRefs refs = {.follow_up.record.arena = arena};
    feed(arena, decode_git_refs, &refs,
         "[['HEAD','ref: refs/heads/b'],['refs/heads/b','1'],['refs/heads/c','2']]");
    assert_string_equal(g_hash_table_lookup(refs.commits, "HEAD"), "1");
    CachedError error = {.follow_up.record.arena = arena};
    feed(arena, decode_cached_error, &error, "{'mostRecentError':'no','firstFailureTimestamp':5,'a':[1,2]}");
    assert_true(error.first_failure_at == 5);
}

static void a_full_pool_leaves_new_texts_to_the_arena(void **)
{
    g_autoptr(Arena) arena = arena_new(0);
    const char *shared = pool_share(arena_strdup(arena, "early"));
    for (int i = 0; i < 100000; i++)
        pool_share(arena_printf(arena, "text %d", i));
    assert_ptr_equal(pool_keep(arena, pool_share("early")), shared);
    assert_int_equal(pool_room_for(shared), 0);
    const char *late = pool_share("a late one");
    assert_true(pool_room_for(late) > 0 && pool_keep(arena, late) != late);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(only_the_outermost_arrays_are_cut), CASE(damage_is_found_in_any_piece),
        CASE(only_a_piece_has_to_fit_into_memory), CASE(decoders_add_the_pieces_up),
        CASE(a_full_pool_leaves_new_texts_to_the_arena)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
