#include "backend/demo/pod_json.h"

#define ARGOCD_IMAGE "quay.io/argoproj/argocd:v3.4.3"

static const struct {
    const char *image;
    int port;
} CONTAINERS[] = {
    [ROLE_CONTROLLER] = {ARGOCD_IMAGE, 8082},
    [ROLE_REPO_SERVER] = {ARGOCD_IMAGE, 8081},
    [ROLE_REDIS] = {"redis:8.2.3-alpine", 6379},
    [ROLE_SERVER] = {ARGOCD_IMAGE, 8080},
    [ROLE_SHOP] = {"registry.example.com/shop:4.2.0", 8080},
};

const char *pod_json_container(const Deployable *deployable)
{
    return deployable->role == ROLE_REDIS ? "redis" : deployable->object.name;
}

const char *pod_json_phase(const SimPod *pod)
{
    return pod->started_at ? "Running" : "Pending";
}

static void write_parameter(Page *page, const char *variable, const char *key)
{
    emit_next(page,
              "{'name':'%s','valueFrom':{'configMapKeyRef':{'name':'argocd-cmd-params-cm','key':'%s',"
              "'optional':true}}}",
              variable, key);
}

static void write_environment(Page *page, const Deployable *deployable, const PodTemplate *template)
{
    emit(page, ",'env':[{'name':'REDIS_PASSWORD','valueFrom':{'secretKeyRef':{'name':'argocd-redis',"
               "'key':'auth'}}}");
    if (deployable->role != ROLE_REDIS) {
        write_parameter(page, "REDIS_SERVER", "redis.server");
        write_parameter(page, "REDIS_COMPRESSION", "redis.compression");
    }
    if (deployable->role == ROLE_CONTROLLER) {
        if (deployable->object.world->dynamic)
            emit(page, ",{'name':'ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION','value':'true'}");
        else
            emit(page, ",{'name':'ARGOCD_CONTROLLER_REPLICAS','value':'%d'}", template->shard_count);
        write_parameter(page, "ARGOCD_CONTROLLER_SHARDING_ALGORITHM", "controller.sharding.algorithm");
        write_parameter(page, "ARGOCD_APPLICATION_CONTROLLER_STATUS_PROCESSORS",
                        "controller.status.processors");
        write_parameter(page, "ARGOCD_APPLICATION_CONTROLLER_OPERATION_PROCESSORS",
                        "controller.operation.processors");
        write_parameter(page, "ARGOCD_APPLICATION_NAMESPACES", "application.namespaces");
    }
    emit(page, "]");
}

static void write_spec(Page *page, const Deployable *deployable, const PodTemplate *template)
{
    const Role role = deployable->role;
    emit(page,
         "'spec':{'containers':[{'name':'%s','image':'%s','ports':[{'containerPort':%d}],"
         "'resources':{'requests':{'cpu':'%dm','memory':'%dMi'},'limits':{'memory':'%dMi'}}",
         pod_json_container(deployable), CONTAINERS[role].image, CONTAINERS[role].port, template->cpu,
         template->memory, template->memory);
    if (role != ROLE_SHOP && role != ROLE_REDIS)
        emit(page, ",'args':['/usr/local/bin/%s']", deployable->object.name);
    if (role != ROLE_SHOP)
        write_environment(page, deployable, template);
    emit(page, "}]}");
}

static void write_container_status(Page *page, const SimPod *pod)
{
    emit(page, ",'containerStatuses':[{'name':'%s','ready':%s,'restartCount':%d,",
         pod_json_container(pod->owner), pod->state == POD_READY ? "true" : "false", pod->restarts);
    if (pod->state == POD_CRASHED)
        emit(page,
             "'state':{'waiting':{'reason':'CrashLoopBackOff'}},'lastState':{'terminated':{'exitCode':1,"
             "'reason':'Error','startedAt':'%s','finishedAt':'%s'}}}]",
             page_time(page, pod->started_at), page_time(page, pod->changed_at));
    else if (pod->started_at)
        emit(page, "'state':{'running':{'startedAt':'%s'}}}]", page_time(page, pod->started_at));
    else
        emit(page, "'state':{'waiting':{'reason':'ContainerCreating'}}}]");
}

void pod_json_write(Page *page, const Object *object)
{
    const SimPod *pod = (const SimPod *)object;
    const char *changed_at = page_time(page, pod->changed_at);
    if (pod->state == POD_TERMINATING)
        emit(page, ",'deletionTimestamp':'%s'", changed_at);
    emit(page, "},");
    write_spec(page, pod->owner, &pod->template);
    emit(page, ",'status':{'phase':'%s',", pod_json_phase(pod));
    if (pod->state == POD_UNSCHEDULABLE) {
        emit(page,
             "'conditions':[{'type':'PodScheduled','status':'False','reason':'Unschedulable',"
             "'message':'no nodes are available: Insufficient cpu.','lastTransitionTime':'%s'}]}",
             changed_at);
        return;
    }
    emit(page,
         "'startTime':'%s','conditions':[{'type':'PodScheduled','status':'True'},"
         "{'type':'Ready','status':'%s','lastTransitionTime':'%s'}]",
         page_time(page, object->created_at), pod->state == POD_READY ? "True" : "False", changed_at);
    if (pod->started_at)
        emit(page, ",'podIP':'10.244.%u.%u'", object->first_version / 250 % 250,
             object->first_version % 250 + 2);
    write_container_status(page, pod);
    emit(page, "}");
}

void pod_json_write_owner(Page *page, const Object *object)
{
    const Deployable *deployable = (const Deployable *)object;
    int pods = 0, updated = 0;
    EACH (const SimPod, pod, deployable->pods) {
        pods += pod != NULL;
        updated += pod && pod->template.revision == deployable->template.revision;
    }
    const int generation = deployable->template.revision + 1;
    emit(page, ",'generation':%d},'spec':{'replicas':%d,'selector':{'matchLabels':", generation,
         deployable->replicas);
    emit_pairs(page, object->labels);
    emit(page, "},'template':{'metadata':{'labels':");
    emit_pairs(page, object->labels);
    emit(page, "},");
    write_spec(page, deployable, &deployable->template);
    emit(page, "}},'status':{'observedGeneration':%d,'replicas':%d,'updatedReplicas':%d,'readyReplicas':%d}",
         generation, pods, updated, rollout_ready(deployable));
}
