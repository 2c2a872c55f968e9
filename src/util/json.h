// Reading cJSON trees in which any field may be missing, null or of the wrong type.
#pragma once

#include "util/arena.h"

#include <cJSON.h>

// The tree lives in the arena: never pass it, or a part of it, to a cJSON function that frees.
// NULL if the text is not JSON.
cJSON *json_parse(Arena *arena, const char *text, size_t size);
// The same for a document that will be printed again: long numbers keep their digits.
cJSON *json_parse_exact(Arena *arena, const char *text, size_t size);
// Each value costs a node of 64 bytes, so a tiny one repeated would outgrow any limit on the text's size.
bool json_has_too_many_values(const char *text, size_t size);
// Compact text.
const char *json_print(Arena *arena, const cJSON *node);

// One member, whose name may hold dots. Every getter takes NULL for `node`.
cJSON *json_member(const cJSON *node, const char *name);
const char *json_member_text(const cJSON *node, const char *name);

// `path` is member names joined by dots; "" is the node itself.
cJSON *json_at(const cJSON *node, const char *path);
const char *json_text(const cJSON *node, const char *path); // else NULL
double json_number(const cJSON *node, const char *path);    // else NAN
int json_int(const cJSON *node, const char *path, int fallback);
bool json_is_true(const cJSON *node, const char *path);
bool json_has(const cJSON *node, const char *path); // there, and not null
double json_time(const cJSON *node, const char *path);
double json_quantity_milli(const cJSON *node, const char *path);
// json_text through text_keep.
const char *json_keep(Arena *arena, const cJSON *node, const char *path);
// How many elements or members it has.
int json_count(const cJSON *node, const char *path);
// The first element of the array at `path` whose `field` is the text `value`.
cJSON *json_find(const cJSON *node, const char *path, const char *field, const char *value);

cJSON *json_first(const cJSON *node, const char *path);
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `item`
#define JSON_EACH(item, node, path) for (const cJSON *item = json_first(node, path); item; item = item->next)

// The object at `path`, made where it is missing. For trees that cJSON itself allocated.
cJSON *json_ensure(cJSON *node, const char *path);
// RFC 7386, into a tree that cJSON itself allocated.
void json_merge_patch(cJSON *target, const cJSON *patch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)
