// Makes names and IDs from numbers, the same on every run.
#include "backend/demo/names.h"

#include "util/fnv.h"

#include "util/text.h"

const char *const TEAMS[TEAM_COUNT] = {"storefront", "discovery", "data",     "payments",
                                       "platform",   "logistics", "identity", "growth"};

static const struct {
    const char *name;
    int team;
} SERVICES[] = {
    {.name = "checkout", .team = 0},  {.name = "search", .team = 1},   {.name = "reports", .team = 2},
    {.name = "ledger", .team = 3},    {.name = "billing", .team = 3},  {.name = "catalog", .team = 0},
    {.name = "gateway", .team = 4},   {.name = "shipping", .team = 5}, {.name = "accounts", .team = 6},
    {.name = "pipeline", .team = 2},  {.name = "coupons", .team = 7},  {.name = "basket", .team = 0},
    {.name = "ranking", .team = 1},   {.name = "invoices", .team = 3}, {.name = "logging", .team = 4},
    {.name = "tracking", .team = 5},  {.name = "sessions", .team = 6}, {.name = "mailer", .team = 7},
    {.name = "reviews", .team = 0},   {.name = "suggest", .team = 1},  {.name = "metrics", .team = 4},
    {.name = "refunds", .team = 3},   {.name = "returns", .team = 5},  {.name = "profiles", .team = 6},
    {.name = "referrals", .team = 7}, {.name = "pricing", .team = 0},  {.name = "indexer", .team = 1},
    {.name = "forecast", .team = 2},  {.name = "fraud", .team = 3},    {.name = "ingress", .team = 4},
    {.name = "inventory", .team = 5}, {.name = "consent", .team = 6},  {.name = "loyalty", .team = 7},
    {.name = "wishlist", .team = 0},  {.name = "media", .team = 1},    {.name = "exports", .team = 2},
    {.name = "tax", .team = 3},       {.name = "certs", .team = 4},    {.name = "routing", .team = 5},
    {.name = "campaigns", .team = 7},
};

static const struct {
    const char *name;
    double size;
} REGIONS[] = {
    {.name = "prod-eu", .size = 10}, {.name = "prod-us", .size = 9},   {.name = "prod-ap", .size = 6},
    {.name = "stage-eu", .size = 5}, {.name = "stage-us", .size = 4},  {.name = "dev-eu", .size = 4},
    {.name = "dev-us", .size = 3},   {.name = "edge-eu", .size = 1.2}, {.name = "edge-ap", .size = 1},
};

constexpr int SERVICE_NAMES = G_N_ELEMENTS(SERVICES);
constexpr int REGION_COUNT = G_N_ELEMENTS(REGIONS);

const char *names_service(Arena *arena, int index)
{
    static const char *const RESOURCES[] = {"", "-api", "-jobs", "-ui"};
    const int round = index / SERVICE_NAMES;
    const char *name = SERVICES[index % SERVICE_NAMES].name;
    return round < (int)G_N_ELEMENTS(RESOURCES) ? arena_printf(arena, "%s%s", name, RESOURCES[round])
                                                : arena_printf(arena, "%s-t%d", name, round);
}

const char *names_team(int index)
{
    return TEAMS[SERVICES[index % SERVICE_NAMES].team];
}

const char *names_cluster(Arena *arena, int index)
{
    return index ? arena_printf(arena, "%s-%d", REGIONS[(index - 1) % REGION_COUNT].name,
                                (index - 1) / REGION_COUNT + 1)
                 : HOME_CLUSTER;
}

const char *names_server(Arena *arena, const char *name)
{
    return text_is(name, HOME_CLUSTER) ? "https://kubernetes.default.svc"
                                       : arena_printf(arena, "https://%s.k8s.example.com", name);
}

const char *const WAVES[LAST_WAVE + 1] = {"dev", "stage", "prod", "edge"};

int names_wave(const char *cluster)
{
    int wave = 0;
    while (wave < LAST_WAVE && !g_str_has_prefix(cluster, WAVES[wave]))
        wave++;
    return wave;
}

double names_cluster_size(int index)
{
    const int round = (index - 1) / REGION_COUNT;
    const double unevenness = 0.7 + index * 7 % 11 * 0.06;
    return unevenness * (index ? REGIONS[(index - 1) % REGION_COUNT].size / sqrt(round + 1) : 1);
}

const char *names_hex(Arena *arena, const char *name, uint64_t number, int digits)
{
    char *hex = arena_alloc(arena, (size_t)digits + 1);
    uint64_t state = fnv64(FNV64_START + number, name, strlen(name));
    for (int i = 0; i < digits; i++) {
        state = (state ^ state >> 31) * UINT64_C(0x9e3779b97f4a7c15) + 1;
        hex[i] = "0123456789abcdef"[state >> 60];
    }
    return hex;
}

const char *names_uuid(Arena *arena, const char *name, uint64_t number)
{
    char *uuid = (char *)names_hex(arena, name, number, 36);
    uuid[8] = uuid[13] = uuid[18] = uuid[23] = '-';
    uuid[14] = '4';
    uuid[19] = 'a';
    return uuid;
}
