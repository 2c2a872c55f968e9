// Writes simulated pods and their workloads as JSON.
#include "backend/demo/pod_json.h"

#include "util/text.h"

static const struct {
    const char *image; // NULL for Argo CD's
    int port;
} CONTAINERS[] = {
    [ROLE_CONTROLLER] = {.port = 8082},
    [ROLE_REPO_SERVER] = {.port = 8081},
    [ROLE_REDIS] = {.image = "redis:8.2.3-alpine", .port = 6379},
    [ROLE_SERVER] = {.port = 8080},
    [ROLE_SHOP] = {.image = "registry.example.com/shop:4.2.0", .port = 8080},
};

const char *pod_json_container(const SimWorkload *workload)
{
    return workload->role == ROLE_REDIS ? "redis" : workload->object.name;
}

const char *pod_json_phase(const SimPod *pod)
{
    return pod->started_at ? "Running" : "Pending";
}

static void write_parameter(Emitter *out, const char *variable, const char *key)
{
    emit_next(out,
              "{'name':'%s','valueFrom':{'configMapKeyRef':{'name':'argocd-cmd-params-cm','key':'%s',"
              "'optional':true}}}",
              variable, key);
}

static void write_environment(Emitter *out, const SimWorkload *workload, const PodTemplate *template)
{
    emit(out, ",'env':[{'name':'REDIS_PASSWORD','valueFrom':{'secretKeyRef':{'name':'argocd-redis',"
              "'key':'auth'}}}");
    if (workload->role != ROLE_REDIS) {
        write_parameter(out, "REDIS_SERVER", "redis.server");
        write_parameter(out, "REDIS_COMPRESSION", "redis.compression");
    }
    if (workload->role == ROLE_CONTROLLER) {
        if (workload->object.world->dynamic)
            emit(out, ",{'name':'ARGOCD_ENABLE_DYNAMIC_CLUSTER_DISTRIBUTION','value':'true'}");
        else
            emit(out, ",{'name':'ARGOCD_CONTROLLER_REPLICAS','value':'%d'}", template->shard_count);
        write_parameter(out, "ARGOCD_CONTROLLER_SHARDING_ALGORITHM", "controller.sharding.algorithm");
        write_parameter(out, "ARGOCD_APPLICATION_CONTROLLER_STATUS_PROCESSORS",
                        "controller.status.processors");
        write_parameter(out, "ARGOCD_APPLICATION_CONTROLLER_OPERATION_PROCESSORS",
                        "controller.operation.processors");
        write_parameter(out, "ARGOCD_APPLICATION_NAMESPACES", "application.namespaces");
    }
    emit(out, "]");
}

static void write_spec(Emitter *out, const SimWorkload *workload, const PodTemplate *template)
{
    const SimRole role = workload->role;
    emit(out,
         "'spec':{'containers':[{'name':'%s','image':'%s','ports':[{'containerPort':%d}],"
         "'resources':{'requests':{'cpu':'%dm','memory':'%dMi'},'limits':{'cpu':'%dm','memory':'%dMi'}}",
         pod_json_container(workload), text_or(CONTAINERS[role].image, workload->object.world->argocd_image),
         CONTAINERS[role].port, template->cpu, template->memory, 2 * template->cpu, template->memory);
    if (role != ROLE_SHOP && role != ROLE_REDIS)
        emit(out, ",'args':['/usr/local/bin/%s']", workload->object.name);
    if (role != ROLE_SHOP)
        write_environment(out, workload, template);
    emit(out, "}]}");
}

static void write_container_status(Emitter *out, const SimPod *pod)
{
    emit(out, ",'containerStatuses':[{'name':'%s','ready':%s,'restartCount':%d,",
         pod_json_container(pod->owner), pod->state == POD_READY ? "true" : "false", pod->restarts);
    if (pod->state == POD_CRASHED)
        emit(out,
             "'state':{'waiting':{'reason':'CrashLoopBackOff'}},'lastState':{'terminated':{'exitCode':1,"
             "'reason':'Error','startedAt':'%s','finishedAt':'%s'}}}]",
             emitter_time(out, pod->started_at), emitter_time(out, pod->changed_at));
    else if (pod->started_at)
        emit(out, "'state':{'running':{'startedAt':'%s'}}}]", emitter_time(out, pod->started_at));
    else
        emit(out, "'state':{'waiting':{'reason':'ContainerCreating'}}}]");
}

void pod_json_write(Emitter *out, const Object *object)
{
    const SimPod *pod = (const SimPod *)object;
    const char *changed_at = emitter_time(out, pod->changed_at);
    if (pod->state == POD_TERMINATING)
        emit(out, ",'deletionTimestamp':'%s'", changed_at);
    emit(out, "},");
    write_spec(out, pod->owner, &pod->template);
    emit(out, ",'status':{'phase':'%s',", pod_json_phase(pod));
    if (pod->state == POD_UNSCHEDULABLE) {
        emit(out,
             "'conditions':[{'type':'PodScheduled','status':'False','reason':'Unschedulable',"
             "'message':'no nodes are available: Insufficient cpu.','lastTransitionTime':'%s'}]}",
             changed_at);
        return;
    }
    emit(out,
         "'startTime':'%s','conditions':[{'type':'PodScheduled','status':'True'},"
         "{'type':'Ready','status':'%s','lastTransitionTime':'%s'}]",
         emitter_time(out, object->created_at), pod->state == POD_READY ? "True" : "False", changed_at);
    if (pod->started_at)
        emit(out, ",'podIP':'10.244.%u.%u'", object->first_version / 250 % 250,
             object->first_version % 250 + 2);
    write_container_status(out, pod);
    emit(out, "}");
}

void pod_json_write_owner(Emitter *out, const Object *object)
{
    const SimWorkload *workload = (const SimWorkload *)object;
    int pods = 0, updated = 0;
    EACH (const SimPod, pod, workload->pods) {
        pods += pod != NULL;
        updated += pod && pod->template.revision == workload->template.revision;
    }
    const int generation = workload->template.revision + 1;
    emit(out, ",'generation':%d},'spec':{'replicas':%d,'selector':{'matchLabels':", generation,
         workload->replicas);
    emit_pairs(out, object->labels);
    emit(out, "},'template':{'metadata':{'labels':");
    emit_pairs(out, object->labels);
    emit(out, "},");
    write_spec(out, workload, &workload->template);
    emit(out, "}},'status':{'observedGeneration':%d,'replicas':%d,'updatedReplicas':%d,'readyReplicas':%d}",
         generation, pods, updated, rollout_ready(workload));
}
