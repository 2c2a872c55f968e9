// What the decoders share.
#pragma once

#include "decode/objects.h"
#include "util/text.h"

// A record named after the object; NULL if that has no name.
void *decode_record(size_t size, size_t extra, const cJSON *object);
#define DECODE_RECORD(Type, extra, object) ((Type *)decode_record(sizeof(Type), extra, object))

const char *decode_label(const cJSON *object, const char *name);
const char *decode_annotation(const cJSON *object, const char *name);
// When anyone last changed the object.
double decode_edited_at(const cJSON *object);
// A map of texts as "key=value,key=value". It is for matching, so it is not redacted.
const char *decode_pairs(Arena *arena, const cJSON *map);
const GPtrArray *decode_texts(Arena *arena, const cJSON *node, const char *path);
// NULL stays NULL.
char *decode_base64(Arena *arena, const char *text);
// An object's kind, name and the group of its apiVersion, as in scaleTargetRef.
ResourceRef decode_target(Arena *arena, const cJSON *reference, const char *namespace);
// Puts a copy of `resource` in front of the list.
void decode_prepend(Arena *arena, const ResourceRef **list, ResourceRef resource);
// "Kind namespace/name: message", of a status entry or a tree node.
const char *decode_blame(Arena *arena, const cJSON *resource, const char *message);
// From members named group, kind, namespace and name.
ResourceRef decode_resource(Arena *arena, const cJSON *resource);
