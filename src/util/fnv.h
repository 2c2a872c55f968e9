// FNV-1a, which Argo CD uses for legacy sharding (32 bits) and for cache entries (64 bits).
#pragma once

#include <stddef.h>
#include <stdint.h>

#define FNV64_START UINT64_C(14695981039346656037)

static inline uint32_t fnv32(const char *text)
{
    uint32_t hash = 2166136261U;
    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * 16777619U;
    return hash;
}

// Continues `hash`, which starts as FNV64_START.
static inline uint64_t fnv64(uint64_t hash, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (uint8_t)bytes[i]) * UINT64_C(1099511628211);
    return hash;
}
