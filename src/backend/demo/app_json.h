// An Application as the API server shows it.
#pragma once

#include "backend/demo/inventory.h"

// Why the cluster does not take a rejected commit's Deployment.
#define REJECTION                                                                                            \
    "admission webhook \"images.policy.example.com\" denied the request: the image is not signed"

void app_json_write(Emitter *out, const Object *object);
// Members of an object: `source` or `sources`; `revision` or `revisions`; and `spec` as its author wrote it.
void app_json_emit_source(Emitter *out, const SimService *service, const char *cluster);
void app_json_emit_revision(Emitter *out, const SimService *service, int commit);
void app_json_emit_declared_spec(Emitter *out, const SimApp *app);
// The member `syncPolicy`. `automation` is the value of its `automated`, or NULL.
void app_json_emit_policy(Emitter *out, const char *automation);
const char *app_json_automation(bool self_heal);
const char *app_json_operation_message(Arena *arena, const SimApp *app);
// Why the repo-server cannot render a broken commit.
const char *app_json_render_error(Arena *arena, const SimApp *app);
