// Simulates the HPAs and the VPA, and writes them as JSON.
#include "backend/demo/shop.h"

#include "backend/demo/pod_json.h"

constexpr int SYNC_SECONDS = 5;
constexpr int DOWN_WINDOW = 30;
constexpr int PROPOSALS_KEPT = DOWN_WINDOW / SYNC_SECONDS;
constexpr int EVICTION_DELAY = 80;

constexpr double TOLERANCE = 0.1;
constexpr double LOWER_BOUND = 0.7;
constexpr double UPPER_BOUND = 1.6;

typedef struct {
    const char *name; // of a workload in the shop, or NULL for the repo-server
    int min, max, cpu;
    int target;        // per pod: percent of its cpu request, or messages
    double usual_pods; // what the usual traffic needs
    const char *queue; // KEDA's metric, instead of cpu
} HpaPlan;

static const HpaPlan HPAS[] = {
    {.min = 3, .max = 8, .cpu = 0, .target = 70, .usual_pods = 2.3},
    {.name = "web", .min = 3, .max = 24, .cpu = 1000, .target = 60, .usual_pods = 4.6},
    {.name = "cart", .min = 2, .max = 7, .cpu = 500, .target = 70, .usual_pods = 2.6},
    {.name = "order-worker",
     .min = 1,
     .max = 12,
     .cpu = 250,
     .target = 30,
     .usual_pods = 1.8,
     .queue = "s0-rabbitmq-orders"},
};

typedef struct {
    Object object;
    const HpaPlan *plan;
    SimWorkload *target;
    int current, value;
    int proposals[PROPOSALS_KEPT]; // the newest first
    double scaled_at, limit_changed_at;
    const char *limit;
} SimHpa;

typedef struct {
    Object object;
    SimWorkload *target;
    double usual_cpu, cpu, memory; // it recommends the last two
    double fitted_at;
} SimVpa;

static void write_target(Emitter *out, const char *field, const SimWorkload *target)
{
    emit(out, "},'spec':{'%s':{'apiVersion':'apps/v1','kind':'%s','name':'%s'}", field,
         TYPE_NAMES[target->object.type].kind, target->object.name);
}

static void write_metric(Emitter *out, const HpaPlan *plan, bool is_target, int value)
{
    if (plan->queue)
        emit(out, "{'type':'External','external':{'metric':{'name':'%s'},'%s':{%s'averageValue':'%d'}}}",
             plan->queue, is_target ? "target" : "current", is_target ? "\"type\":\"AverageValue\"," : "",
             value);
    else
        emit(out, "{'type':'Resource','resource':{'name':'cpu','%s':{%s'averageUtilization':%d}}}",
             is_target ? "target" : "current", is_target ? "\"type\":\"Utilization\"," : "", value);
}

static void write_condition(Emitter *out, const char *type, bool holds, const char *reason, double since)
{
    emit_next(out, "{'type':'%s','status':'%s','reason':'%s','lastTransitionTime':'%s'}", type,
              holds ? "True" : "False", reason, emitter_time(out, since));
}

static void write_hpa(Emitter *out, const Object *object)
{
    const SimHpa *hpa = (const SimHpa *)object;
    const int desired = hpa->target->replicas;
    write_target(out, "scaleTargetRef", hpa->target);
    emit(out,
         ",'minReplicas':%d,'maxReplicas':%d,'behavior':{'scaleUp':{'stabilizationWindowSeconds':0,"
         "'selectPolicy':'Max','policies':[{'type':'Percent','value':50,'periodSeconds':%d}]},"
         "'scaleDown':{'stabilizationWindowSeconds':%d,'selectPolicy':'Max','policies':[{'type':'Percent',"
         "'value':100,'periodSeconds':%d}]}},'metrics':[",
         hpa->plan->min, hpa->plan->max, SYNC_SECONDS, DOWN_WINDOW, SYNC_SECONDS);
    write_metric(out, hpa->plan, true, hpa->plan->target);
    emit(out,
         "]},'status':{'currentReplicas':%d,'desiredReplicas':%d,'lastScaleTime':'%s','currentMetrics':[",
         hpa->current, desired, emitter_time(out, hpa->scaled_at));
    write_metric(out, hpa->plan, false, hpa->value);
    emit(out, "],'conditions':[");
    write_condition(out, "AbleToScale", true,
                    desired != hpa->current                                 ? "SucceededRescale"
                    : MAX(hpa->proposals[0], hpa->plan->min) < hpa->current ? "ScaleDownStabilized"
                                                                            : "ReadyForNewScale",
                    object->created_at);
    write_condition(out, "ScalingActive", true, "ValidMetricFound", object->created_at);
    write_condition(out, "ScalingLimited", hpa->limit, hpa->limit ? hpa->limit : "DesiredWithinRange",
                    hpa->limit_changed_at);
    emit(out, "]}");
}

// Traffic rises and falls a little by itself.
static double traffic(const World *world, SimRole role)
{
    const double wave = 0.22 * sin((world->now - world->born_at) * 2 * G_PI / (4 * MINUTE));
    return wave + (role == ROLE_SHOP ? world->load : 1);
}

// Pods that are not ready take no load, so the others carry all of it.
static int propose(SimHpa *hpa)
{
    const HpaPlan *plan = hpa->plan;
    const double needed = plan->usual_pods * fmax(0, traffic(hpa->object.world, hpa->target->role));
    const int sharing = plan->queue ? hpa->current : MAX(1, rollout_ready(hpa->target));
    hpa->value = (int)(needed * plan->target / sharing);
    const double pods = (double)hpa->value * sharing / plan->target;
    // Only on the way up does the controller count those as idle, so as not to ask for them twice.
    const bool up = hpa->value > plan->target;
    const double ratio = pods / (up ? hpa->current : sharing);
    return (up && ratio < 1) || fabs(ratio - 1) <= TOLERANCE ? hpa->current : (int)ceil(pods);
}

static void sync_hpa(SimHpa *hpa)
{
    const HpaPlan *plan = hpa->plan;
    hpa->current = hpa->target->replicas;
    const int current = hpa->current;
    const int proposal = propose(hpa);
    int wanted = proposal;
    for (int i = PROPOSALS_KEPT - 1; i > 0; i--) {
        hpa->proposals[i] = hpa->proposals[i - 1];
        wanted = MAX(wanted, MIN(current, hpa->proposals[i]));
    }
    hpa->proposals[0] = proposal;

    const int most = MIN(plan->max, (current * 3 + 1) / 2);
    const int desired = CLAMP(wanted, plan->min, most);
    const char *limit = wanted < desired    ? "TooFewReplicas"
                        : wanted == desired ? NULL
                        : most == plan->max ? "TooManyReplicas"
                                            : "ScaleUpLimit";
    if (!limit != !hpa->limit)
        hpa->limit_changed_at = hpa->object.world->now;
    hpa->limit = limit;
    if (desired != current) {
        hpa->scaled_at = hpa->object.world->now;
        rollout_scale(hpa->target, desired);
    }
    world_touch(&hpa->object);
}

static void write_amounts(Emitter *out, const SimVpa *vpa, const char *field, double factor)
{
    emit(out, ",'%s':{'cpu':'%.0fm','memory':'%.0fMi'}", field, vpa->cpu * factor, vpa->memory * factor);
}

static void write_vpa(Emitter *out, const Object *object)
{
    const SimVpa *vpa = (const SimVpa *)object;
    write_target(out, "targetRef", vpa->target);
    emit(out,
         ",'updatePolicy':{'updateMode':'%s'}},'status':{'conditions':[{'type':'RecommendationProvided',"
         "'status':'True'}],'recommendation':{'containerRecommendations':[{'containerName':'%s'",
         vpa->target->role == ROLE_SHOP ? "Recreate" : "Off", pod_json_container(vpa->target));
    write_amounts(out, vpa, "lowerBound", LOWER_BOUND);
    write_amounts(out, vpa, "target", 1);
    write_amounts(out, vpa, "upperBound", UPPER_BOUND);
    emit(out, "}]}}");
}

static void sync_vpa(SimVpa *vpa)
{
    const World *world = vpa->object.world;
    PodTemplate *requests = &vpa->target->template;
    if (vpa->target->role != ROLE_SHOP)
        return;
    vpa->cpu += (vpa->usual_cpu * world->load - vpa->cpu) / 5;
    if (requests->cpu >= vpa->cpu * LOWER_BOUND && requests->cpu <= vpa->cpu * UPPER_BOUND) {
        vpa->fitted_at = world->now;
    } else if (world->now - vpa->fitted_at > EVICTION_DELAY) {
        requests->cpu = (int)lround(vpa->cpu);
        requests->memory = (int)lround(vpa->memory);
        rollout_restart(vpa->target);
    }
    world_touch(&vpa->object);
}

static SimWorkload *add_to_shop(World *world, const char *name, int replicas, int cpu)
{
    const Object object = {.type = TYPE_DEPLOYMENT,
                           .namespace = "shop",
                           .name = name,
                           .labels = arena_printf(world->arena, "app=%s", name)};
    return rollout_create(world, object, ROLE_SHOP, replicas, (PodTemplate){.cpu = cpu, .memory = 512});
}

static void add_hpa(World *world, const HpaPlan *plan)
{
    SimWorkload *target = plan->name ? add_to_shop(world, plan->name, (int)ceil(plan->usual_pods), plan->cpu)
                                     : rollout_of(world, ROLE_REPO_SERVER);
    Object object = {.type = TYPE_HPA,
                     .namespace = target->object.namespace,
                     .name = target->object.name,
                     .write = write_hpa};
    if (plan->queue) {
        object.name = arena_printf(world->arena, "keda-hpa-%s", plan->name);
        object.labels = arena_printf(world->arena, "scaledobject.keda.sh/name=%s", plan->name);
    }
    SimHpa *hpa = world_create(world, sizeof(SimHpa), object);
    hpa->plan = plan;
    hpa->target = target;
    hpa->scaled_at = hpa->limit_changed_at = world->now - 3 * HOUR;
    sync_hpa(hpa);
}

static void add_vpa(World *world, SimWorkload *target)
{
    SimVpa *vpa = world_create(world, sizeof(SimVpa),
                               (Object){.type = TYPE_VPA,
                                        .namespace = target->object.namespace,
                                        .name = target->object.name,
                                        .write = write_vpa});
    vpa->target = target;
    vpa->cpu = vpa->usual_cpu = target->template.cpu * 0.92;
    vpa->memory = target->template.memory * 0.75;
}

void shop_create(World *world)
{
    for (size_t i = 0; i < G_N_ELEMENTS(HPAS); i++)
        add_hpa(world, &HPAS[i]);
    add_vpa(world, rollout_of(world, ROLE_CONTROLLER));
    add_vpa(world, add_to_shop(world, "recommender", 3, 400));
}

void shop_tick(World *world)
{
    if (!world_every(world, SYNC_SECONDS))
        return;
    EACH (SimHpa, hpa, world->stores[TYPE_HPA].all)
        sync_hpa(hpa);
    EACH (SimVpa, vpa, world->stores[TYPE_VPA].all)
        sync_vpa(vpa);
}
