// Compares the apps of two scrapes of one pod.
#include "model/claims.h"

#include <stdlib.h>
#include <string.h>

// By then every other pod has been scraped again, or counts as not observed.
constexpr int RELEASES_KEPT = 10 * MINUTE;

static void add_release(Arena *arena, GPtrArray *releases, const char *app, double since)
{
    Claim *release = ARENA_NEW(arena, Claim, 1);
    *release = (Claim){.app = arena_strdup(arena, app), .since = since};
    g_ptr_array_add(releases, release);
}

// Both lists are in the order of their apps.
static void compare_claims(const Scrape *scrape, const GPtrArray *before, GPtrArray *releases)
{
    const GPtrArray *claims = scrape->claims;
    const double now = fmax(scrape->asked_at, scrape->record.read_at);
    for (guint i = 0, j = 0; i < claims->len || j < before->len;) {
        Claim *claim = i < claims->len ? claims->pdata[i] : NULL;
        const Claim *old = j < before->len ? before->pdata[j] : NULL;
        const int order = claim && old ? strcmp(claim->app, old->app) : claim ? -1 : 1;
        if (claim && order <= 0)
            claim->since = old && order == 0 ? old->since : now;
        else if (old)
            add_release(scrape->record.arena, releases, old->app, now);
        i += order <= 0;
        j += order >= 0;
    }
}

void claims_inherit(Scrape *scrape, const Scrape *previous)
{
    GPtrArray *releases = arena_list(scrape->record.arena);
    scrape->releases = releases;
    scrape->first_asked_at = previous ? previous->first_asked_at : scrape->asked_at;
    if (!previous)
        return;
    compare_claims(scrape, previous->claims, releases);
    EACH (const Claim, release, previous->releases)
        if (scrape->asked_at - release->since < RELEASES_KEPT && !scrape_claims(scrape, release->app))
            add_release(scrape->record.arena, releases, release->app, release->since);
}

static int compare_app_to_claim(const void *app, const void *claim)
{
    return strcmp(app, (*(const Claim *const *)claim)->app);
}

bool scrape_claims(const Scrape *scrape, const char *app)
{
    const GPtrArray *claims = scrape->claims;
    return claims->len && bsearch(app, claims->pdata, claims->len, sizeof(void *), compare_app_to_claim);
}
