#include "decode/cache.h"
#include "util/text.h"

#define CACHE_VERSION "1.8.3"

// A configured prefix stands before the first field, and may hold anything.
static const Family *find_family(const char *key, const char **fields)
{
    const Family *best = FAMILY_OTHER;
    const char *earliest = NULL;
    for (const Family *family = FAMILIES; family < FAMILY_OTHER && earliest != key; family++) {
        const char *found = strstr(key, family->start);
        if (found && (!earliest || found < earliest)) {
            earliest = found;
            best = family;
        }
    }
    *fields = earliest ? earliest + strlen(best->start) : key;
    return best;
}

// The last field is the cache's version, and never what is asked for.
static const char *field(Arena *arena, const char *fields, int number)
{
    for (int i = 1; fields && i < number; i++)
        fields = strchr(fields, '|') ? strchr(fields, '|') + 1 : NULL;
    const char *end = number && fields ? strchr(fields, '|') : NULL;
    return end && end > fields ? text_keep_sized(arena, fields, (size_t)(end - fields)) : NULL;
}

CacheEntry *decode_cache_key(const char *key)
{
    const char *fields;
    const Family *family = find_family(key, &fields);
    CacheEntry *entry = RECORD_NEW(CacheEntry, strlen(key) + (family->revision ? 80 : 32), NULL, key);
    Arena *arena = entry->record.arena;
    g_autoptr(Arena) scratch = arena_new(256);
    const char *title = text_keep(scratch, key);
    entry->title = text_is(title, key) ? entry->record.key : arena_strdup(arena, title);
    entry->family = family;
    entry->app = field(arena, fields, family->app);
    entry->revision = field(arena, fields, family->revision);
    entry->gzipped = g_str_has_suffix(key, ".gz");
    entry->bytes = entry->expires_at = NAN;
    return entry;
}

const char *cache_entry_namespace(Arena *arena, const CacheEntry *entry)
{
    const char *fields;
    return find_family(entry->record.key, &fields) == FAMILY_MANIFESTS
               ? field(arena, fields, FAMILY_MANIFESTS->revision + 1)
               : NULL;
}

const char *cache_key(Arena *arena, const char *prefix, const Family *family, const char *name, bool gzipped)
{

    return arena_printf(arena, "%s%s%s|" CACHE_VERSION "%s", text_or(prefix, ""), family->start, name,
                        gzipped ? ".gz" : "");
}
