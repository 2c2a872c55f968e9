#include "backend/demo/parts.h"

#include "util/text.h"

const char *parts_image(Arena *arena, const SimService *service, int commit)
{
    return arena_printf(arena, "registry.example.com/%s/%s:%d.%d.%d", service->team, service->name,
                        1 + service->index % 4, commit / 10, commit % 10);
}

// Every commit has a new image, and every second one a new setting.
static int timeout_at(int commit)
{
    return 200 + commit / 2 % 8 * 50;
}

static void write_config(Page *page, const Rendition *rendition)
{
    emit(page, "'data':{'CLUSTER':'%s','LOG_LEVEL':'info','UPSTREAM_TIMEOUT':'%dms'}",
         rendition->app->cluster->name, timeout_at(rendition->commit));
}

static void write_old_flags(Page *page, const Rendition *rendition UNUSED)
{
    emit(page, "'data':{'ONE_CLICK_ORDER':'false'}");
}

static void write_secret(Page *page, const Rendition *rendition)
{
    emit(page, "'data':{'password':'%s'},'type':'Opaque'",
         rendition->masked ? "++++++++" : page_base64(page, "demo-secret-password"));
}

static void write_service(Page *page, const Rendition *rendition)
{
    emit(page, "'spec':{'ports':[{'name':'http','port':80,'targetPort':8080}],'selector':{'app':'%s'}}",
         rendition->app->service->name);
}

static void write_deployment(Page *page, const Rendition *rendition)
{
    const SimService *service = rendition->app->service;
    emit(page, "'spec':{%s",
         service->has_autoscaler ? ""
         : rendition->drifted    ? "\"replicas\":5,"
                                 : "\"replicas\":2,");
    emit(page,
         "'selector':{'matchLabels':{'app':'%s'}},'template':{'metadata':{'labels':{'app':'%s'}},"
         "'spec':{'containers':[{'envFrom':[{'configMapRef':{'name':'%s-config'}}],'image':'%s',"
         "'name':'app','ports':[{'containerPort':8080}],"
         "'resources':{'requests':{'cpu':'250m','memory':'256Mi'}}}]}}}",
         service->name, service->name, service->name, parts_image(page->arena, service, rendition->commit));
}

static void write_autoscaler(Page *page, const Rendition *rendition)
{
    emit(page,
         "'spec':{'maxReplicas':10,'minReplicas':2,'scaleTargetRef':{'apiVersion':'apps/v1',"
         "'kind':'Deployment','name':'%s'}}",
         rendition->app->service->name);
}

static void write_migration(Page *page, const Rendition *rendition)
{
    emit(page,
         "'spec':{'template':{'spec':{'containers':[{'args':['migrate'],'image':'%s','name':'migrate'}],"
         "'restartPolicy':'Never'}}}",
         parts_image(page->arena, rendition->app->service, rendition->commit));
}

static void write_policy(Page *page, const Rendition *rendition UNUSED)
{
    emit(page,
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
    return timeout_at(app->compared) != timeout_at(app->releases[0].commit);
}

static bool deployment_differs(const SimApp *app)
{
    return app->compared != app->releases[0].commit || app->seen_drift;
}

static const Part PARTS[] = {
    {"", "v1", "ConfigMap", "-config", write_config, NULL, config_differs},
    {"", "v1", "ConfigMap", "-old-flags", write_old_flags, has_leftover, has_leftover, PART_LEFTOVER},
    {"", "v1", "Secret", "-db", write_secret, has_secret},
    {"", "v1", "Service", "", write_service},
    {"apps", "v1", "Deployment", "", write_deployment, NULL, deployment_differs},
    {"autoscaling", "v2", "HorizontalPodAutoscaler", "", write_autoscaler, has_autoscaler},
    {"batch", "v1", "Job", "-migrate", write_migration, has_hook, NULL, PART_HOOK},
    {"networking.k8s.io", "v1", "NetworkPolicy", "", write_policy, has_two_sources, NULL, PART_SHARED},
};

const Part *parts_next(const SimApp *app, const Part *part)
{
    for (part = part ? part + 1 : PARTS; part < PARTS + G_N_ELEMENTS(PARTS); part++)
        if (!part->applies || part->applies(app))
            return part;
    return NULL;
}

void part_emit_reference(Page *page, const SimApp *app, const Part *part)
{
    emit_next(page, "{%s%s%s'version':'%s','kind':'%s','namespace':'%s','name':'%s%s'",
              *part->group ? "\"group\":\"" : "", part->group, *part->group ? "\"," : "", part->version,
              part->kind, app->service->name, app->service->name, part->suffix);
}

const char *part_manifest(Arena *arena, const Part *part, const Rendition *rendition)
{
    const Object *app = &rendition->app->object;
    const char *name = rendition->app->service->name;
    const bool guest = !text_is(app->namespace, HOME_NAMESPACE);
    Page manifest = page_new(arena), string = page_new(arena);
    emit(&manifest,
         "{'apiVersion':'%s%s%s','kind':'%s','metadata':{'annotations':{%s"
         "'argocd.argoproj.io/tracking-id':'%s%s:%s/%s:%s/%s%s'},'labels':{'app':'%s'},'name':'%s%s',"
         "'namespace':'%s'},",
         part->group, *part->group ? "/" : "", part->version, part->kind,
         part->role == PART_HOOK ? "\"argocd.argoproj.io/hook\":\"PreSync\"," : "",
         guest ? GUEST_NAMESPACE "_" : "", app->name, part->group, part->kind, name, name, part->suffix, name,
         name, part->suffix, name);
    part->write(&manifest, rendition);
    emit(&manifest, "}");
    emit_string(&string, manifest.text->str);
    return string.text->str;
}
