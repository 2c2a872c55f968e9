// Kubernetes JSON to records. Each returns a new record, or NULL for an object that is of no interest.
#pragma once

#include "decode/splitter.h"
#include "model/kube.h"
#include "model/scalers.h"

// `previous` is the record that this one will replace, or NULL.
typedef struct {
    const cJSON *object;
    const void *previous;
    double now;
    bool first_list; // it was there before we came
} Decoding;

typedef void *Decoder(const Decoding *decoding);

Decoder decode_app, decode_cluster, decode_project, decode_appset, decode_stray_app;
Decoder decode_pod, decode_pending_pod, decode_statefulset, decode_deployment, decode_service;
Decoder decode_configmap, decode_pod_event, decode_past_event;
Decoder decode_hpa, decode_vpa, decode_node_scaler, decode_node_pool;

// Where a Table of Applications has each value; NONE if it has no such column.
typedef struct {
    int name, sync, health, revision, project;
} AppColumns;

App *decode_app_outline(const char *namespace, const cJSON *cells, AppColumns columns);

extern const Omission APP_OMISSIONS[], APPSET_OMISSIONS[], FIELD_OMISSIONS[];

// These fill a record from an answer, which may be NULL: a KeyValues from a Secret, a VpaPods from a PodList.
void decode_secret(KeyValues *values, const cJSON *object);
void decode_vpa_pods(void *record, const cJSON *list);
// The record's key for any object.
const char *decode_key(Arena *arena, const cJSON *object);
// A LabelSelector in the form that the API takes as a query.
const char *decode_selector(Arena *arena, const cJSON *selector);
// The revision, or the revisions joined by commas, of a sync status, an operation or a history entry.
const char *decode_revisions(Arena *arena, const cJSON *holder);
// The note that argotop left when it turned auto-sync off, as it was written, unless auto-sync has deployed
// something since; else NULL.
const char *decode_pause_note(const cJSON *app);
// The same, whatever has happened since.
const char *decode_any_pause_note(const cJSON *app);
// Why an Application's resources and its cached diff say nothing about Git; NULL if they do.
const char *decode_comparison_failure(Arena *arena, const cJSON *app);
// "Kind namespace/name" of a status entry, a tree node or a cached resource.
const char *decode_resource_title(Arena *arena, const cJSON *resource);
