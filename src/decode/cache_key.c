// Finds a key's family, and the fields between its bars.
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

const Family *cache_key_family(const char *key)
{
    const char *fields;
    return find_family(key, &fields);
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
    g_autoptr(Arena) scratch = arena_new(512);
    const char *name = text_keep(scratch, key);
    enum { KEY, NAME, APP, REVISION, TEXT_COUNT };
    const char *texts[TEXT_COUNT] = {[KEY] = key,
                                     [NAME] = text_is(name, key) ? NULL : name,
                                     [APP] = field(scratch, fields, family->app),
                                     [REVISION] = field(scratch, fields, family->revision)};
    CacheEntry *entry = record_new_packed(sizeof *entry, texts, TEXT_COUNT);
    entry->record.name = texts[NAME] ? texts[NAME] : texts[KEY];
    entry->family = family;
    entry->app = texts[APP];
    entry->revision = texts[REVISION];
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

uint32_t cache_entry_hash(const CacheEntry *entry)
{
    g_autoptr(Arena) scratch = arena_new(64);
    const char *fields;
    find_family(entry->record.key, &fields);
    return (uint32_t)g_ascii_strtoull(text_or(field(scratch, fields, FAMILY_MANIFESTS->revision + 2), ""),
                                      NULL, 10);
}

const char *cache_entry_server(Arena *arena, const CacheEntry *entry)
{
    const char *fields;
    return find_family(entry->record.key, &fields) == FAMILY_CLUSTER ? field(arena, fields, 1) : NULL;
}

bool cache_entries_are_rivals(const CacheEntry *a, const CacheEntry *b)
{
    return a->family == FAMILY_MANIFESTS && b->family == FAMILY_MANIFESTS && text_is(a->app, b->app) &&
           text_is(a->revision, b->revision) && entry_is_gzipped(a) == entry_is_gzipped(b);
}

const char *cache_key(Arena *arena, const char *prefix, const Family *family, const char *name, bool gzipped)
{
    return arena_printf(arena, "%s%s%s|" CACHE_VERSION "%s", text_or(prefix, ""), family->start, name,
                        gzipped ? ".gz" : "");
}
