// Writes the children of the app of apps, for its status and for Redis.
#include "backend/demo/parent.h"

#include "backend/demo/app_json.h"

void parent_emit_tracking(Emitter *out, const SimApp *child)
{
    emit_next(out, "'" TRACKING_KEY "':'" PARENT_APP ":argoproj.io/Application:%s/%s'",
              child->object.namespace, child->object.name);
}

static const char *manifest_of(Arena *arena, const SimApp *child)
{
    Emitter manifest = emitter_new(arena), string = emitter_new(arena);
    emit(&manifest, "{'apiVersion':'argoproj.io/v1alpha1','kind':'Application','metadata':{'annotations':{");
    parent_emit_tracking(&manifest, child);
    emit(&manifest, "},'labels':");
    emit_pairs(&manifest, child->object.labels);
    emit(&manifest, ",'name':'%s','namespace':'%s'},", child->object.name, child->object.namespace);
    app_json_emit_declared_spec(&manifest, child);
    emit(&manifest, "}");
    emit_string(&string, manifest.text->str);
    return string.text->str;
}

static void emit_child(Emitter *out, const SimApp *child, ChildForm form)
{
    const Object *object = &child->object;
    const char *manifest =
        form == CHILD_MANIFEST || form == CHILD_STATES ? manifest_of(out->arena, child) : NULL;
    if (form == CHILD_MANIFEST) {
        emit_next(out, "%s", manifest);
        return;
    }
    emit_next(
        out, "{'group':'argoproj.io','version':'v1alpha1','kind':'Application','namespace':'%s','name':'%s',",
        object->namespace, object->name);
    if (form == CHILD_STATUS)
        emit(out, "'status':'Synced'}");
    else if (form == CHILD_NODE)
        emit(out, "'uid':'%s','createdAt':'%s'}", world_uid(out->arena, object),
             emitter_time(out, object->created_at));
    else
        emit(out, "'targetState':%s,'liveState':%s,'normalizedLiveState':%s,'predictedLiveState':%s}",
             manifest, manifest, manifest, manifest);
}

void parent_emit_children(Emitter *out, const SimApp *app, ChildForm form)
{
    if (app->service->is_parent)
        EACH (const SimApp, child, app->cluster->apps)
            if (child->is_child)
                emit_child(out, child, form);
}
