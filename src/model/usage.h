// What the cache's bytes are spent on, summed up while Redis is scanned.
#pragma once

#include "model/cache.h"

typedef struct {
    const char *name;
    const Family *family; // NULL for an app
    int keys;
    bool has_tree;
    double bytes, largest;
} Usage;

typedef struct {
    Record record;
    GPtrArray *families, *apps; // largest first, once finished
    GHashTable *by_app;
    bool plain_keys, gzipped_keys; // among those of apps
} CacheUsage;

CacheUsage *cache_usage_new(void);
void cache_usage_add(CacheUsage *usage, const CacheEntry *entry);
void cache_usage_finish(CacheUsage *usage);
