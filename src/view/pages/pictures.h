// The maps, charts and bars that pages put among their tables.
#pragma once

#include "analysis/simulation/simulation.h"
#include "view/core/chart.h"
#include "view/core/map.h"
#include "view/core/view.h"

// The Shards pane's, as its Place's `choices`.
typedef struct {
    Load load;
} MapChoices;

// Their rows are Tiles.
extern const Table SHARD_MAP, SIMULATED_MAP;

// How the tables of shards name their rows and what they note, which the maps' lanes do too.
CellGetter shard_note;
const char *shard_load_id(const View *view, const void *row);

// What the two maps have in common.
extern const Column TILE_COLUMNS[];
const char *tile_id(const View *view, const void *row);
RowKind tile_kind(const void *row);
Place tile_open(const View *view, const void *row);
#define TILE_ROWS .columns = TILE_COLUMNS, .id = tile_id, .kind_of = tile_kind, .open = tile_open

// Collects a lane's blocks in any order.
typedef struct {
    Tile *head;
    GPtrArray *blocks;
} Lane;

Lane *lane_new(Arena *arena, GPtrArray *lanes, Tile head);
// A cluster's second block needs an `echo`, which tells it from the first; otherwise that is NULL.
void lane_add(Arena *arena, Lane *lane, TileType type, const Cluster *cluster, double load, const char *echo);
// Lists each lane and then its blocks, and gives all their figures.
void lanes_list(const View *view, const GPtrArray *lanes, Load load, GPtrArray *rows);
// "by apps", and so on.
const char *load_caption(Load load);

// Does it work by another count or algorithm than the newest pod?
bool has_old_settings(const Fleet *fleet, const Controller *controller);
// Is it without its one right owner only because the pods are being replaced?
bool cluster_is_moving(const Fleet *fleet, const Cluster *cluster);

// Each adds Charts, the most telling first. The figures are those of all controllers, or of the page's pod.
ChartLister list_depth_chart, list_controller_charts, list_queue_charts, list_pod_charts;
ChartLister list_one_queue_charts, list_hpa_charts, list_busiest_hpa_charts;

void write_app_bar(const View *view, Doc *doc);
