// Eases each block from where it was drawn last to where the layout has it now.
#include "view/core/motion.h"

#include "util/text.h"

constexpr double TRAVEL_SECONDS = 0.55;
// What happened while nobody looked is no news.
constexpr double ABSENCE_SECONDS = 5;

typedef struct {
    Rect from, drawn;
    char *lane;               // its number
    bool observed, simulated; // its being in that lane
    double sets_out_at, arrived_at;
    guint round; // in which it was last on the map
} Trail;

struct Motion {
    GHashTable *trails; // by the tile's id
    guint round;
    double followed_at, ends_at;
};

static void free_trail(void *data)
{
    Trail *trail = data;
    g_free(trail->lane);
    g_free(trail);
}

Motion *motion_new(void)
{
    Motion *motion = g_new0(Motion, 1);
    motion->trails = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_trail);
    return motion;
}

void motion_free(Motion *motion)
{
    g_hash_table_unref(motion->trails);
    g_free(motion);
}

void motion_forget(Motion *motion)
{
    g_hash_table_remove_all(motion->trails);
    motion->ends_at = 0;
}

bool motion_is_under_way(const Motion *motion, double now)
{
    // Once the map is off the screen, nobody follows it to its end.
    return motion->followed_at < motion->ends_at && now - motion->followed_at < MOTION_SECONDS;
}

static bool is_observed(TileType type)
{
    return type >= BLOCK_OWNED && type <= BLOCK_ARRIVED;
}

static bool is_simulated(TileType type)
{
    return type == BLOCK_WOULD_ARRIVE || type == BLOCK_WOULD_STRAND;
}

static Trail *trail_of(Motion *motion, const Tile *tile, Rect place)
{
    Trail *trail = g_hash_table_lookup(motion->trails, tile->id);
    if (!trail) {
        trail = g_new(Trail, 1);
        *trail = (Trail){.from = place, .drawn = place, .lane = g_strdup(tile->number), .arrived_at = NAN};
        g_hash_table_insert(motion->trails, g_strdup(tile->id), trail);
    }
    trail->round = motion->round;
    return trail;
}

static gboolean has_left_the_map(void *, void *trail, void *motion)
{
    return ((const Trail *)trail)->round != ((const Motion *)motion)->round;
}

static int between(int from, int to, double share)
{
    return from + (int)round((to - from) * share);
}

static Rect ease(Rect from, Rect to, double progress)
{
    const double time = CLAMP(progress, 0, 1), share = time * time * (3 - 2 * time);
    return (Rect){.x = between(from.x, to.x, share),
                  .y = between(from.y, to.y, share),
                  .width = between(from.width, to.width, share),
                  .height = between(from.height, to.height, share)};
}

// The others make room at once, while the travellers set out in their order.
static void set_out(Motion *motion, const GPtrArray *trails, const GPtrArray *travellers, double now)
{
    EACH (Trail, trail, trails) {
        trail->from = trail->drawn;
        trail->sets_out_at = now;
    }
    for (guint i = 0; i < travellers->len; i++)
        ((Trail *)travellers->pdata[i])->sets_out_at +=
            (MOTION_SECONDS - TRAVEL_SECONDS) * i / travellers->len;
    motion->ends_at = now + MOTION_SECONDS;
}

void motion_follow(Motion *motion, Arena *arena, const GPtrArray *tiles, const MapLayout *layout, double now,
                   MapScene *scene)
{
    if (now - motion->followed_at > ABSENCE_SECONDS)
        motion_forget(motion);
    motion->followed_at = now;
    motion->round++;
    GPtrArray *trails = arena_list(arena), *travellers = arena_list(arena);
    for (guint i = 0; i < tiles->len; i++) {
        const Tile *tile = tiles->pdata[i];
        Trail *trail = trail_of(motion, tile, layout->places[i]);
        g_ptr_array_add(trails, trail);
        if (!text_is(trail->lane, tile->number)) {
            g_free(trail->lane);
            trail->lane = g_strdup(tile->number);
            trail->arrived_at = trail->observed ? now : NAN;
            // A prediction that turns out otherwise has not moved.
            if (trail->observed || trail->simulated || is_simulated(tile->type))
                g_ptr_array_add(travellers, trail);
        }
        trail->observed = is_observed(tile->type);
        trail->simulated = is_simulated(tile->type);
    }
    g_hash_table_foreach_remove(motion->trails, has_left_the_map, motion);
    if (travellers->len)
        set_out(motion, trails, travellers, now);

    Rect *places = ARENA_NEW(arena, Rect, tiles->len);
    bool *arrived = ARENA_NEW(arena, bool, tiles->len);
    for (guint i = 0; i < tiles->len; i++) {
        Trail *trail = trails->pdata[i];
        places[i] = trail->drawn =
            ease(trail->from, layout->places[i], (now - trail->sets_out_at) / TRAVEL_SECONDS);
        arrived[i] = now - trail->arrived_at < ARRIVAL_SECONDS;
    }
    scene->places = places;
    scene->arrived = arrived;
}
