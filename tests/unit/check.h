// cmocka, and an arena for each test.
#pragma once

#include "util/json.h"
#include "util/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static Arena *arena;

static inline int open_arena(void **)
{
    arena = arena_new(0);
    return 0;
}

static inline int close_arena(void **)
{
    arena_free(arena);
    return 0;
}

#define TEST(name) static void name(void **)
#define CASE(name) cmocka_unit_test_setup_teardown(name, open_arena, close_arena)

static inline char *read_sample(const char *name)
{
    char *text = NULL;
    assert_true(
        g_file_get_contents(arena_printf(arena, "%s/%s", g_getenv("SAMPLES"), name), &text, NULL, NULL));
    return arena_own(arena, text, g_free);
}

// Single quotes stand for double ones.
static inline cJSON *parse(const char *text)
{
    char *json = g_strdelimit(arena_strdup(arena, text), "'", '"');
    cJSON *tree = json_parse_exact(arena, json, strlen(json));
    assert_non_null(tree);
    return tree;
}
