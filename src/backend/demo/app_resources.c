// The table of an app's resources, and the manifest of each.
#include "backend/demo/app_resources.h"

#include "util/text.h"

const char *app_resources_image(Arena *arena, const SimService *service, int commit)
{
    return arena_printf(arena, "registry.example.com/%s/%s:%d.%d.%d", service->team, service->name,
                        1 + service->index % 4, commit / 10, commit % 10);
}

void app_resources_emit_images(Emitter *out, const SimService *service, int commit)
{
    emit_next(out, "'%s'", app_resources_image(out->arena, service, commit));
    if (service->has_sidecar)
        emit(out, ",'" SIDECAR_IMAGE "'");
}

void app_resources_emit_pod_spec(Emitter *out, const SimService *service, int commit)
{
    emit(out,
         "'spec':{'containers':[{'envFrom':[{'configMapRef':{'name':'%s-config'}}],'image':'%s',"
         "'name':'" MAIN_CONTAINER "','ports':[{'containerPort':8080}],"
         "'resources':{'requests':{'cpu':'250m','memory':'256Mi'}}}",
         service->name, app_resources_image(out->arena, service, commit));
    if (service->has_sidecar)
        emit(out, ",{'image':'" SIDECAR_IMAGE "','name':'" SIDECAR "',"
                  "'resources':{'requests':{'cpu':'50m','memory':'64Mi'}}}");
    emit(out, "]}");
}

// Every commit has a new image, and every second one a new setting.
static int timeout_at(int commit)
{
    return 200 + commit / 2 % 8 * 50;
}

static void write_config(Emitter *out, const ManifestInputs *inputs)
{
    emit(out, "'data':{'CLUSTER':'%s','LOG_LEVEL':'info','UPSTREAM_TIMEOUT':'%dms'}",
         inputs->app->cluster->name, timeout_at(inputs->commit));
}

static void write_old_flags(Emitter *out, const ManifestInputs *)
{
    emit(out, "'data':{'ONE_CLICK_ORDER':'false'}");
}

static void write_secret(Emitter *out, const ManifestInputs *inputs)
{
    emit(out, "'data':{'password':'%s'},'type':'Opaque'",
         inputs->masked ? "++++++++" : emitter_base64(out, "demo-secret-password"));
}

static void write_service(Emitter *out, const ManifestInputs *inputs)
{
    emit(out, "'spec':{'ports':[{'name':'http','port':80,'targetPort':8080}],'selector':{'app':'%s'}}",
         inputs->app->service->name);
}

static void write_deployment(Emitter *out, const ManifestInputs *inputs)
{
    const SimService *service = inputs->app->service;
    emit(out, "'spec':{");
    if (inputs->scaled_to)
        emit(out, "'replicas':%d,", inputs->scaled_to);
    else if (!service->has_autoscaler)
        emit(out, "'replicas':%d,", inputs->drifted ? DRIFTED_PODS : FEWEST_PODS);
    emit(out, "'selector':{'matchLabels':{'app':'%s'}},'template':{'metadata':{'labels':{'app':'%s'}},",
         service->name, service->name);
    app_resources_emit_pod_spec(out, service, inputs->commit);
    emit(out, "}}");
}

static void write_autoscaler(Emitter *out, const ManifestInputs *inputs)
{
    emit(out,
         "'spec':{'maxReplicas':%d,'metrics':[{'resource':{'name':'cpu','target':{'averageUtilization':%d,"
         "'type':'Utilization'}},'type':'Resource'}],'minReplicas':%d,"
         "'scaleTargetRef':{'apiVersion':'apps/v1','kind':'Deployment','name':'%s'}}",
         MOST_APP_PODS, CPU_TARGET, FEWEST_PODS, inputs->app->service->name);
}

static void write_recommender(Emitter *out, const ManifestInputs *inputs)
{
    emit(out,
         "'spec':{'targetRef':{'apiVersion':'apps/v1','kind':'Deployment','name':'%s'},"
         "'updatePolicy':{'updateMode':'Off'}}",
         inputs->app->service->name);
}

static void write_migration(Emitter *out, const ManifestInputs *inputs)
{
    emit(out,
         "'spec':{'template':{'spec':{'containers':[{'args':['migrate'],'image':'%s','name':'migrate'}],"
         "'restartPolicy':'Never'}}}",
         app_resources_image(out->arena, inputs->app->service, inputs->commit));
}

static void write_policy(Emitter *out, const ManifestInputs *)
{
    emit(out,
         "'spec':{'ingress':[{'from':[{'podSelector':{}}]}],'podSelector':{},'policyTypes':['Ingress']}");
}

static bool has_leftover(const SimApp *app)
{
    return app->has_leftover;
}

static bool has_secret(const SimApp *app)
{
    return app->service->has_secret;
}

static bool has_autoscaler(const SimApp *app)
{
    return app->service->has_autoscaler;
}

static bool has_recommender(const SimApp *app)
{
    return app->service->has_recommender;
}

static bool has_hook(const SimApp *app)
{
    return app->service->has_hook;
}

static bool has_two_sources(const SimApp *app)
{
    return app->service->has_two_sources;
}

static bool config_differs(const SimApp *app)
{
    return timeout_at(app->compared) != timeout_at(app->live_config);
}

static bool deployment_differs(const SimApp *app)
{
    return app->compared != app->live || app->seen_drift;
}

static const SimResource RESOURCES[] = {
    {.group = "",
     .version = "v1",
     .kind = "ConfigMap",
     .suffix = "-config",
     .write = write_config,
     .differs = config_differs},
    {.group = "",
     .version = "v1",
     .kind = "ConfigMap",
     .suffix = "-old-flags",
     .write = write_old_flags,
     .applies = has_leftover,
     .differs = has_leftover,
     .role = RESOURCE_LEFTOVER},
    {.group = "",
     .version = "v1",
     .kind = "Secret",
     .suffix = "-db",
     .write = write_secret,
     .applies = has_secret},
    {.group = "", .version = "v1", .kind = "Service", .suffix = "", .write = write_service},
    {.group = "apps",
     .version = "v1",
     .kind = "Deployment",
     .suffix = "",
     .write = write_deployment,
     .differs = deployment_differs},
    {.group = "autoscaling",
     .version = "v2",
     .kind = "HorizontalPodAutoscaler",
     .suffix = "",
     .write = write_autoscaler,
     .applies = has_autoscaler},
    {.group = "autoscaling.k8s.io",
     .version = "v1",
     .kind = "VerticalPodAutoscaler",
     .suffix = "",
     .write = write_recommender,
     .applies = has_recommender},
    {.group = "batch",
     .version = "v1",
     .kind = "Job",
     .suffix = "-migrate",
     .write = write_migration,
     .applies = has_hook,
     .role = RESOURCE_HOOK},
    {.group = "networking.k8s.io",
     .version = "v1",
     .kind = "NetworkPolicy",
     .suffix = "",
     .write = write_policy,
     .applies = has_two_sources,
     .role = RESOURCE_SHARED},
};

const SimResource *app_resources_next(const SimApp *app, const SimResource *resource)
{
    if (app->service->is_parent)
        return NULL;
    for (resource = resource ? resource + 1 : RESOURCES; resource < RESOURCES + G_N_ELEMENTS(RESOURCES);
         resource++)
        if (!resource->applies || resource->applies(app))
            return resource;
    return NULL;
}

bool app_resources_are_behind(const SimApp *app)
{
    return !app->service->is_parent && (app->compared != app->live || config_differs(app));
}

uint16_t app_resources_bit(const SimResource *resource)
{
    return (uint16_t)(1U << (resource - RESOURCES));
}

void app_resources_apply(SimApp *app, const SimResource *resource, int commit)
{
    if (resource->write == write_config)
        app->live_config = commit;
    if (resource->write != write_deployment)
        return;
    app->drifted = app->seen_drift = false;
    if (app->live == commit)
        return;
    app->previous = app->live;
    app->live = commit;
    app->live_since = app->object.world->now;
}

ManifestInputs app_resources_live(const SimApp *app, const SimResource *resource)
{
    return (ManifestInputs){.app = app,
                            .commit = resource->write == write_config ? app->live_config : app->live,
                            .drifted = app->seen_drift};
}

void app_resources_emit_reference(Emitter *out, const SimApp *app, const SimResource *resource)
{
    emit_next(out, "{%s%s%s'version':'%s','kind':'%s','namespace':'%s','name':'%s%s'",
              *resource->group ? "\"group\":\"" : "", resource->group, *resource->group ? "\"," : "",
              resource->version, resource->kind, app->service->name, app->service->name, resource->suffix);
}

void app_resources_open_manifest(Emitter *out, const SimApp *app, const SimResource *resource)
{
    const char *name = app->service->name;
    const bool guest = !text_is(app->object.namespace, HOME_NAMESPACE);
    emit(out, "{'apiVersion':'%s%s%s','kind':'%s','metadata':{'annotations':{", resource->group,
         *resource->group ? "/" : "", resource->version, resource->kind);
    if (resource->role == RESOURCE_HOOK)
        emit(out, "'argocd.argoproj.io/hook':'PreSync',");
    if (resource->role == RESOURCE_LEFTOVER && inventory_guards_leftover(app))
        emit(out, "'argocd.argoproj.io/sync-options':'Prune=confirm',");
    emit(out, "'" TRACKING_KEY "':'%s%s:%s/%s:%s/%s%s'},'labels':{'app':'%s'},'name':'%s%s','namespace':'%s'",
         guest ? GUEST_NAMESPACE "_" : "", app->object.name, resource->group, resource->kind, name, name,
         resource->suffix, name, name, resource->suffix, name);
}

const char *app_resources_manifest(Arena *arena, const SimResource *resource, const ManifestInputs *inputs)
{
    Emitter manifest = emitter_new(arena), string = emitter_new(arena);
    app_resources_open_manifest(&manifest, inputs->app, resource);
    emit(&manifest, "},");
    resource->write(&manifest, inputs);
    emit(&manifest, "}");
    emit_string(&string, manifest.text->str);
    return string.text->str;
}
