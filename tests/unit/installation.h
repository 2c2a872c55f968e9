// A sound installation for the doctor to examine, which each test then harms.
//
// Two controllers share the clusters a, b, c and d by round-robin: pod 0 has a and c, pod 1 has b and d.
// Each cluster has two apps, a1 and a2 and so on. The resync period is the default, 3 minutes.
#pragma once

#include "analysis/doctor/doctor.h"
#include "modelling.h"

#define CONTROLLER "argocd-application-controller"
#define POD(number) CONTROLLER "-" #number
#define REPO_SERVER "argocd-repo-server"
#define REDIS "argocd-redis"
#define REVISION "1111111111111111111111111111111111111111"

// What a controller's metrics say. Rates are per second; the queue is the refresh queue.
typedef struct {
    const char *clusters; // the letters of those whose apps it works on; NULL fails its scrapes
    const char *ignores;  // an app that it leaves out
    const char *more;     // further lines
    double depth, longest_running, adds, done, wait, work;
    double reconciles, connected, cache_age; // of each cluster
    double redis_requests, redis_failures, memory;
} Exporter;

extern Exporter pods[3];
extern const char *repo_server_metrics;

int installation_setup(void **state);
#define DOCTOR_TEST(test) cmocka_unit_test_setup_teardown(test, installation_setup, model_teardown)

// Starts a ready pod, or replaces it, with these entries for its `env`.
void start_pod(const char *name, const char *component, double age, const char *env);
void start_controller(int number, double age, int replicas);
// Gives the StatefulSet that many pods, all up to date, and ARGOCD_CONTROLLER_REPLICAS.
void set_replicas(int pods, int variable);
// Replaces the StatefulSet by a Deployment of two pods, under dynamic distribution.
void go_dynamic(void);
void start_dynamic_controller(int number, double age);
void set_heartbeats(int shards, double age);
void set_cluster(const char *name, const char *key, const char *value);
void set_redis_info(const char *lines);
void put_cache_key(const char *key);
// What is read from Redis for one object: `decode` fills a record of `size` from the value.
void put_follow_up(Kind kind, const char *key, size_t size, void (*decode)(void *, const cJSON *),
                   const cJSON *value);
void set_oom_killed(const char *pod, const char *container, double age, int restarts);

// Moves the clock, scraping and examining every 10 seconds.
void pass(int seconds);
// Examines now. A change to `pods` shows only once the clock has moved since the last look.
const Diagnosis *look(void);
// The rule's first finding at a new look, or NULL.
const Finding *finding(const char *rule);
// "critical", "warning" or "info", with "?" while suspected; else "unchecked" or "passed".
const char *verdict(const char *rule);
// The rules of the findings that have no cause, gravest first, joined by spaces.
const char *stories(void);

#define assert_verdict(rule, expected) assert_string_equal(verdict(rule), expected)
#define assert_evidence(rule, part) assert_has(finding(rule)->evidence, part)
#define assert_stories(expected) assert_string_equal(stories(), expected)
