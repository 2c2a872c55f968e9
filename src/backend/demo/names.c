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
    {"checkout", 0},  {"search", 1},   {"reports", 2},  {"ledger", 3},    {"billing", 3},  {"catalog", 0},
    {"gateway", 4},   {"shipping", 5}, {"accounts", 6}, {"pipeline", 2},  {"coupons", 7},  {"basket", 0},
    {"ranking", 1},   {"invoices", 3}, {"logging", 4},  {"tracking", 5},  {"sessions", 6}, {"mailer", 7},
    {"reviews", 0},   {"suggest", 1},  {"metrics", 4},  {"refunds", 3},   {"returns", 5},  {"profiles", 6},
    {"referrals", 7}, {"pricing", 0},  {"indexer", 1},  {"forecast", 2},  {"fraud", 3},    {"ingress", 4},
    {"inventory", 5}, {"consent", 6},  {"loyalty", 7},  {"wishlist", 0},  {"media", 1},    {"exports", 2},
    {"tax", 3},       {"certs", 4},    {"routing", 5},  {"campaigns", 7},
};

static const struct {
    const char *name;
    double size;
} REGIONS[] = {
    {"prod-eu", 10}, {"prod-us", 9}, {"prod-ap", 6},   {"stage-eu", 5}, {"stage-us", 4},
    {"dev-eu", 4},   {"dev-us", 3},  {"edge-eu", 1.2}, {"edge-ap", 1},
};

enum { SERVICE_NAMES = G_N_ELEMENTS(SERVICES), REGION_COUNT = G_N_ELEMENTS(REGIONS) };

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
