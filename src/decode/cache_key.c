#include "decode/cache.h"
#include "util/text.h"

#define CACHE_VERSION "1.8.3"

// `app` and `revision` say which field after the start holds them, counting from 1.
typedef struct {
    Family family;
    int app, revision;
} KeyForm;

static const KeyForm FORMS[] = {
    {{FAMILY_MANIFESTS, "mfst|", "rendered manifests"}, .app = 2, .revision = 3},
    {{FAMILY_RESOURCES, "app|managed-resources|", "live and desired state"}, .app = 1},
    {{FAMILY_TREE, "app|resources-tree|", "resource trees"}, .app = 1},
    {{FAMILY_CLUSTER, "cluster|info|", "cluster status"}},
    {{"appdetails", "appdetails|", "source parameters"}, .revision = 1},
    {{"git-refs", "git-refs|", "branches and tags"}},
    {{"revisionmetadata", "revisionmetadata|", "commit details"}, .revision = 2},
    {{"gitdirs", "gitdirs|", "folders for ApplicationSets"}, .revision = 2},
    {{"gitfiles", "gitfiles|", "files for ApplicationSets", .is_private = true}, .revision = 2},
    {{"gitfileschanges", "gitFilesChanges|", "files changed between commits"}, .revision = 2},
    {{"ldir", "ldir|", "apps found in a repository"}, .revision = 2},
    {{"helm-index", "helm-index|", "Helm repository indexes"}},
    {{"oci-tags", "oci-tags|", "OCI tags"}},
    {{"chartdetails", "chartdetails|", "chart details"}, .revision = 3},
    {{"repo", "repo|", "repository status"}},
    {{"oidc", "oidc|", "login state", .is_private = true}},
    {{"revoked-token", "revoked-token|", "ended logins", .is_private = true}},
};
static const KeyForm OTHER = {{"other", "", "not known to argotop", .is_private = true}};

// A configured prefix stands before the first field, and may hold anything.
static const KeyForm *find_form(const char *key, const char **fields)
{
    const KeyForm *best = &OTHER;
    const char *earliest = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(FORMS) && earliest != key; i++) {
        const char *found = strstr(key, FORMS[i].family.start);
        if (found && (!earliest || found < earliest)) {
            earliest = found;
            best = &FORMS[i];
        }
    }
    *fields = earliest ? earliest + strlen(best->family.start) : key;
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
    const KeyForm *form = find_form(key, &fields);
    CacheEntry *entry = RECORD_NEW(CacheEntry, strlen(key) + (form->revision ? 80 : 32), NULL, key);
    Arena *arena = entry->record.arena;
    g_autoptr(Arena) scratch = arena_new(256);
    const char *title = text_keep(scratch, key);
    entry->title = text_is(title, key) ? entry->record.key : arena_strdup(arena, title);
    entry->family = &form->family;
    entry->app = field(arena, fields, form->app);
    entry->revision = field(arena, fields, form->revision);
    entry->gzipped = g_str_has_suffix(key, ".gz");
    entry->bytes = entry->expires_at = NAN;
    return entry;
}

const char *cache_key(Arena *arena, const char *prefix, const char *family, const char *name, bool gzipped)
{
    const KeyForm *form = FORMS;
    while (!text_is(form->family.name, family))
        form++;
    return arena_printf(arena, "%s%s%s|" CACHE_VERSION "%s", text_or(prefix, ""), form->family.start, name,
                        gzipped ? ".gz" : "");
}
