// Myers' algorithm, on what is left between the common start and the common end.
#include "analysis/manifests/diff.h"

#include <string.h>

constexpr int MOST_EDITS = 1000;

typedef struct {
    char **lines;
    int count;
} Lines;

static Lines split(Arena *arena, const char *text)
{
    GPtrArray *lines = arena_list(arena);
    for (char *rest = arena_strdup(arena, text); rest && *rest;)
        g_ptr_array_add(lines, strsep(&rest, "\n"));
    return (Lines){.lines = (char **)lines->pdata, .count = (int)lines->len};
}

static void add(GArray *out, DiffSign sign, const char *text)
{
    const DiffLine line = {.sign = sign, .text = text};
    g_array_append_val(out, line);
}

static bool comes_by_adding(const int *reach, int edits, int diagonal)
{
    return diagonal == -edits || (diagonal != edits && reach[diagonal - 1] < reach[diagonal + 1]);
}

// reaches[e][k] is how far into `a` a path with e edits gets on diagonal k. Returns the edits, or NONE.
static int explore(Arena *arena, Lines a, Lines b, int **reaches)
{
    for (int edits = 0; edits <= MOST_EDITS; edits++) {
        int *reach = reaches[edits] = ARENA_NEW(arena, int, 2 * edits + 1) + edits;
        for (int k = -edits; k <= edits; k += 2) {
            const int *last = reaches[MAX(edits - 1, 0)];
            int x = !edits ? 0 : comes_by_adding(last, edits, k) ? last[k + 1] : last[k - 1] + 1;
            while (x < a.count && x - k < b.count && strcmp(a.lines[x], b.lines[x - k]) == 0)
                x++;
            reach[k] = x;
            if (x >= a.count && x - k >= b.count)
                return edits;
        }
    }
    return NONE;
}

// Appends the lines last first. False if it gave up on finding those that both have.
static bool trace_back(GArray *out, Lines a, Lines b)
{
    g_autoptr(Arena) scratch = arena_new(0);
    int *reaches[MOST_EDITS + 1];
    int x = a.count, y = b.count, edits = x && y ? explore(scratch, a, b, reaches) : NONE;
    const bool explored = edits != NONE;
    for (; edits > 0; edits--) {
        const int k = x - y;
        const bool added = comes_by_adding(reaches[edits - 1], edits, k);
        const int start = added ? reaches[edits - 1][k + 1] : reaches[edits - 1][k - 1] + 1;
        for (; x > start; y--)
            add(out, DIFF_SAME, a.lines[--x]);
        add(out, added ? DIFF_ADDED : DIFF_REMOVED, added ? b.lines[--y] : a.lines[--x]);
    }
    while (!explored && y)
        add(out, DIFF_ADDED, b.lines[--y]);
    while (x)
        add(out, explored ? DIFF_SAME : DIFF_REMOVED, a.lines[--x]);
    return explored || !a.count || !b.count;
}

Diff diff_lines(Arena *arena, const char *before, const char *after)
{
    GArray *out = arena_array(arena, sizeof(DiffLine));
    Lines a = split(arena, before), b = split(arena, after);
    for (; a.count && b.count && strcmp(a.lines[a.count - 1], b.lines[b.count - 1]) == 0; b.count--)
        add(out, DIFF_SAME, a.lines[--a.count]);
    const bool shortest = trace_back(out, a, b);
    for (guint i = 0; i < out->len / 2; i++) {
        const DiffLine first = g_array_index(out, DiffLine, i);
        g_array_index(out, DiffLine, i) = g_array_index(out, DiffLine, out->len - 1 - i);
        g_array_index(out, DiffLine, out->len - 1 - i) = first;
    }
    return (Diff){.lines = out, .coarse = !shortest};
}
