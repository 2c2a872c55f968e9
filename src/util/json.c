// Parses JSON into an arena, and finds values by dotted paths.
#include "util/json.h"

#include "util/text.h"
#include "util/units.h"

#include <float.h>

// cJSON's hooks take no context.
static Arena *parsing_arena;

static void *allocate(size_t size)
{
    return arena_alloc(parsing_arena, size);
}

static void leave_to_arena(void *)
{
}

cJSON *json_parse(Arena *arena, const char *text, size_t size)
{
    parsing_arena = arena;
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = allocate, .free_fn = leave_to_arena});
    cJSON *tree = cJSON_ParseWithLength(text, size);
    cJSON_InitHooks(NULL);
    return tree;
}

bool json_has_too_many_values(const char *text, size_t size)
{
    constexpr int MOST_VALUES = 1'000'000;
    size_t count = 1;
    bool quoted = false;
    for (size_t i = 0; size >= MOST_VALUES && i < size; i++) {
        if (text[i] == '"')
            quoted = !quoted;
        else if (text[i] == '\\')
            i++;
        else if (!quoted)
            count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    }
    return count > MOST_VALUES;
}

static const char *next_number(const char *text, const char *end)
{
    for (bool quoted = false; text < end; text++) {
        if (*text == '"')
            quoted = !quoted;
        else if (*text == '\\')
            text++;
        else if (!quoted && (*text == '-' || g_ascii_isdigit(*text)))
            return text;
    }
    return end;
}

// Walks the tree and the text together: the n-th number of one is the n-th of the other.
static void restore_digits(Arena *arena, cJSON *node, const char **text, const char *end)
{
    for (; node; node = node->next) {
        restore_digits(arena, node->child, text, end);
        if (!cJSON_IsNumber(node))
            continue;
        const char *start = next_number(*text, end);
        for (*text = start; *text < end && **text && strchr("+-.eE0123456789", **text);)
            ++*text;
        // cJSON prints 15 digits, also where the number has more.
        if (fabs(node->valuedouble) >= 1e15 || *text - start > DBL_DIG + 1) {
            node->type = cJSON_Raw;
            node->valuestring = arena_strndup(arena, start, (size_t)(*text - start));
        }
    }
}

cJSON *json_parse_exact(Arena *arena, const char *text, size_t size)
{
    cJSON *tree = json_parse(arena, text, size);
    const char *end = text + size;
    restore_digits(arena, tree, &text, end);
    return tree;
}

const char *json_print(Arena *arena, const cJSON *node)
{
    return node ? arena_own(arena, cJSON_PrintUnformatted(node), cJSON_free) : "null";
}

static cJSON *member_sized(const cJSON *node, const char *name, size_t size)
{
    if (!node || !cJSON_IsObject(node))
        return NULL;
    for (cJSON *member = node->child; member; member = member->next)
        if (*member->string == *name && strncmp(member->string, name, size) == 0 && !member->string[size])
            return member;
    return NULL;
}

cJSON *json_member(const cJSON *node, const char *name)
{
    return name ? member_sized(node, name, strlen(name)) : NULL;
}

const char *json_member_text(const cJSON *node, const char *name)
{
    return cJSON_GetStringValue(json_member(node, name));
}

cJSON *json_at(const cJSON *node, const char *path)
{
    while (node && *path) {
        const size_t size = strcspn(path, ".");
        node = member_sized(node, path, size);
        path += size;
        if (*path == '.')
            path++;
    }
    return (cJSON *)node;
}

const char *json_text(const cJSON *node, const char *path)
{
    return cJSON_GetStringValue(json_at(node, path));
}

double json_number(const cJSON *node, const char *path)
{
    const cJSON *found = json_at(node, path);
    return found && cJSON_IsNumber(found) ? found->valuedouble : NAN;
}

int json_int(const cJSON *node, const char *path, int fallback)
{
    const double number = json_number(node, path);
    return isnan(number) ? fallback : whole(number);
}

bool json_is_true(const cJSON *node, const char *path)
{
    return cJSON_IsTrue(json_at(node, path));
}

bool json_has(const cJSON *node, const char *path)
{
    const cJSON *found = json_at(node, path);
    return found && !cJSON_IsNull(found);
}

double json_time(const cJSON *node, const char *path)
{
    return parse_time(json_text(node, path));
}

double json_quantity_milli(const cJSON *node, const char *path)
{
    const char *text = json_text(node, path);
    return text ? parse_quantity_milli(text) : json_number(node, path) * 1000;
}

const char *json_keep(Arena *arena, const cJSON *node, const char *path)
{
    return text_keep(arena, json_text(node, path));
}

int json_count(const cJSON *node, const char *path)
{
    return cJSON_GetArraySize(json_at(node, path));
}

cJSON *json_first(const cJSON *node, const char *path)
{
    const cJSON *found = json_at(node, path);
    return found ? found->child : NULL;
}

cJSON *json_find(const cJSON *node, const char *path, const char *field, const char *value)
{
    cJSON *element = json_first(node, path);
    while (element && !text_is(json_text(element, field), value))
        element = element->next;
    return element;
}

static cJSON *ensure_member(cJSON *node, const char *name)
{
    cJSON *member = json_member(node, name);
    if (cJSON_IsObject(member))
        return member;
    cJSON_DeleteItemFromObjectCaseSensitive(node, name);
    return cJSON_AddObjectToObject(node, name);
}

cJSON *json_ensure(cJSON *node, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    for (char **name = names; *name; name++)
        node = ensure_member(node, *name);
    return node;
}

void json_merge_patch(cJSON *target, const cJSON *patch)
{
    JSON_EACH (change, cJSON_IsObject(patch) ? patch : NULL, "") {
        if (cJSON_IsObject(change)) {
            json_merge_patch(ensure_member(target, change->string), change);
            continue;
        }
        cJSON_DeleteItemFromObjectCaseSensitive(target, change->string);
        if (!cJSON_IsNull(change))
            cJSON_AddItemToObject(target, change->string, cJSON_Duplicate(change, true));
    }
}
