// What a cluster offers, real or simulated. Everything above this header is shared by both.
//
// No callback runs inside the call that starts it, and none runs after its cancel or after close.
// A callback may start and cancel anything, its own call included, but must not close the backend.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct redisReply;
typedef struct Backend Backend;

// Names a call or a timer. Never reused and never 0, so cancelling an old or empty one is harmless.
typedef uint64_t Handle;

constexpr int HTTP_SWITCHING_PROTOCOLS = 101;
constexpr int HTTP_OK = 200;
constexpr int HTTP_BAD_REQUEST = 400;
constexpr int HTTP_UNAUTHORIZED = 401;
constexpr int HTTP_FORBIDDEN = 403;
constexpr int HTTP_NOT_FOUND = 404;
constexpr int HTTP_CONFLICT = 409;
constexpr int HTTP_GONE = 410;

// What a caller may decide by. The text of an error is only for showing.
typedef enum {
    ERROR_NONE,
    ERROR_OTHER,
    ERROR_LOGIN,          // the server finds the credentials missing or wrong, or only a person can get them
    ERROR_FORBIDDEN,      // by RBAC, a port-forward's included, or by a Redis ACL
    ERROR_NOT_FOUND,      // the API server says so, not a gateway before it
    ERROR_CONFLICT,       // the object has changed since it was read
    ERROR_EXPIRED,        // the resource version is too old
    ERROR_FUTURE_VERSION, // the resource version is newer than any that the server has
    ERROR_UNSUPPORTED,    // Redis does not know the command
} ErrorKind;

// How a call ended. It and its text last for the callback only.
typedef struct {
    int status;         // HTTP status; 0 when no answer came, and for Redis
    const char *error;  // one line for the user; NULL after a success
    double retry_after; // seconds that the server asked us to wait, else 0
    ErrorKind kind;     // ERROR_NONE exactly when `error` is NULL
} Outcome;

// Where an answer goes: a 2xx body in pieces as it arrives, then `done`, exactly once. A piece lasts for the
// call only. `context` stays the caller's, and must live until `done`, the cancel or the close.
typedef struct {
    void (*data)(void *context, const char *bytes, size_t size);
    void (*done)(void *context, const Outcome *outcome);
    void *context;
} Sink;

typedef enum { HTTP_GET, HTTP_POST, HTTP_PATCH } HttpMethod;
typedef enum { PATCH_MERGE, PATCH_JSON } PatchType; // RFC 7386 and RFC 6902

typedef struct {
    HttpMethod method; // a PATCH is never sent twice
    const char *path;  // with its query, already escaped
    const char *body;  // JSON, or NULL
    bool watch;        // stays open and may be silent: the caller keeps the deadline
    bool as_table;     // asks for the columns that kubectl prints
    PatchType patch_type;
} ApiRequest;

typedef struct {
    const char *namespace;
    const char *name;
    const char *ip; // NULL until the pod has one
    int port;
} PodPort;

// One way to Redis: through a port-forward to `pod` if that has a name, else directly to `host`.
typedef struct {
    PodPort pod;
    const char *host;
    int port;
    bool sentinel;        // it leads to a Sentinel, which names the master
    const char *tls_name; // what the certificate must hold; NULL for `host`
} RedisRoute;

typedef struct {
    const RedisRoute *routes; // tried in order; a replica serves only when no master answers
    size_t route_count;
    int database;
    const char *username, *password;
    const char *sentinel_master, *sentinel_username, *sentinel_password;
    bool tls, tls_insecure;
    const char *ca_pem, *client_cert_pem, *client_key_pem;
} RedisTarget;

// `reply` is NULL if none came. An error reply is also the outcome's error. Both last for the call only.
typedef void RedisDone(void *context, const struct redisReply *reply, const Outcome *outcome);

typedef struct {
    const char *const *words;
    const size_t *sizes;
    int count;
} RedisCommand;

typedef struct {
    const char *server;
    int shard; // NONE removes the pin
} StagePin;

// A simulated change, for the demo to carry out.
typedef struct {
    int replicas;
    const char *algorithm;
    bool scale_only; // a bare kubectl scale: nothing but the pod count changes
    const StagePin *pins;
    size_t pin_count;
    bool add_cluster;
    int added_apps;
    const char *remove_server; // or NULL
    const char *fail_pod;      // or NULL
} StageChange;

typedef struct {
    const char *title;
    const char *caption; // NULL before the first step
    const char *pane;    // on which the step is best seen; NULL for any
    const char *group;   // by which the apps are best grouped for it; NULL for no groups
    int step, step_count;
    bool paused;
} StageState;

// The presenter's controls, which only the demo has.
typedef struct {
    StageState (*state)(const Backend *backend);
    void (*toggle_pause)(Backend *backend);
    void (*step)(Backend *backend);
    void (*apply)(Backend *backend, const StageChange *change);
} StageOps;

// Arguments are copied where needed: none has to outlive the call that it is passed to.
typedef struct {
    Handle (*request)(Backend *backend, const ApiRequest *request, Sink sink);
    // GET /metrics of one pod, by whichever route works.
    Handle (*scrape)(Backend *backend, const PodPort *pod, Sink sink);
    // Says where later commands go. The connection is made, and made again, when a command needs it.
    void (*redis_aim)(Backend *backend, const RedisTarget *target);
    // Commands given in one turn of the loop travel together, and are answered in order.
    Handle (*redis)(Backend *backend, const RedisCommand *command, RedisDone *done, void *context);
    Handle (*after)(Backend *backend, double seconds, void (*fire)(void *context), void *context);
    void (*cancel)(Backend *backend, Handle handle);
    // Unix time by the cluster's clock.
    double (*now)(const Backend *backend);
    // Cancels everything and frees the backend.
    void (*close)(Backend *backend);
    const StageOps *stage; // NULL for a real cluster
} BackendOps;

// Whoever opened it frees it, with `ops->close`. Its texts last until then.
struct Backend {
    const BackendOps *ops;
    const char *context;         // the kubeconfig context, "in-cluster" or "demo"
    const char *server;          // for messages; holds no credentials
    const char *namespace;       // the context's, or the pod's own
    const char *service_account; // its name when we run on a pod's own token, else NULL
    const char *const *contexts; // every context that could be opened; ends with NULL
};
