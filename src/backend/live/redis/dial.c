// On each route in turn: connect, log in, select the database and ask for the role.
#include "backend/live/redis/dial.h"

#include "backend/live/address.h"
#include "backend/outcome.h"
#include "util/text.h"

constexpr int FAILURES_NAMED = 3;
constexpr int MOST_QUESTIONS = 3;

typedef enum { ASK_AUTH, ASK_SELECT, ASK_ROLE, ASK_MASTER } Question;

typedef struct {
    Call call;
    Api *api;
    Arena *arena;
    const RedisTarget *target;
    size_t *favourite;
    RedisDialled *done;
    void *context;
    ev_timer timer;

    size_t tried; // routes so far
    RedisLink *link;
    bool at_sentinel;
    Question questions[MOST_QUESTIONS];
    size_t asked, answered;

    const RedisRoute *route;
    const RedisRoute *replica; // the first that answered
    bool settling;             // for that replica, as no master answered
    GPtrArray *failures;
    bool login_failed, forbidden; // on any route
} Dial;

static void hang_up(Dial *dial)
{
    g_clear_pointer(&dial->link, redis_link_close);
}

static void close_dial(Call *call)
{
    Dial *dial = (Dial *)call;
    hang_up(dial);
    ev_timer_stop(net_loop(dial->api->net), &dial->timer);
    net_free_later(dial->api->net, dial->arena);
}

static void finish(Dial *dial, const Outcome *failure)
{
    RedisLink *link = g_steal_pointer(&dial->link);
    close_dial(&dial->call);
    dial->done(dial->context, link, failure);
}

static void move_on(Dial *dial)
{
    hang_up(dial);
    net_soon(dial->api->net, &dial->timer);
}

// What Redis itself has said goes first: it tells more than a route that is closed.
static void note_failure(Dial *dial, const char *error, bool from_redis)
{
    const char *kept = text_keep(dial->arena, error);
    if (!g_ptr_array_find_with_equal_func(dial->failures, kept, g_str_equal, NULL))
        g_ptr_array_insert(dial->failures, from_redis ? 0 : -1, (char *)kept);
    move_on(dial);
}

static void note_kind(Dial *dial, ErrorKind kind)
{
    dial->login_failed |= kind == ERROR_LOGIN;
    dial->forbidden |= kind == ERROR_FORBIDDEN;
}

static void refuse(Dial *dial, const char *cause)
{
    note_failure(dial, arena_printf(dial->arena, "%s: %s", redis_link_name(dial->link), cause), true);
}

static void ask(Dial *dial, Question question, const char *const *words)
{
    GString *bytes = arena_string(dial->arena);
    redis_link_encode(bytes, &(RedisCommand){.words = words, .count = (int)g_strv_length((char **)words)});
    dial->questions[dial->asked++] = question;
    redis_link_send(dial->link, bytes->str, bytes->len, 1);
}

static void log_in(Dial *dial, const char *username, const char *password)
{
    if (text_is_empty(password))
        return;
    if (text_is_empty(username))
        ask(dial, ASK_AUTH, (const char *[]){"AUTH", password, NULL});
    else
        ask(dial, ASK_AUTH, (const char *[]){"AUTH", username, password, NULL});
}

static void greet(Dial *dial)
{
    const RedisTarget *target = dial->target;
    dial->asked = dial->answered = 0;
    if (dial->at_sentinel) {
        log_in(dial, target->sentinel_username, target->sentinel_password);
        const char *group = text_or(target->sentinel_master, "master");
        ask(dial, ASK_MASTER, (const char *[]){"SENTINEL", "get-master-addr-by-name", group, NULL});
        return;
    }
    log_in(dial, target->username, target->password);
    if (target->database != 0)
        ask(dial, ASK_SELECT,
            (const char *[]){"SELECT", arena_printf(dial->arena, "%d", target->database), NULL});
    ask(dial, ASK_ROLE, (const char *[]){"ROLE", NULL});
}

static void on_reply(void *context, const redisReply *reply);

static void on_broken(void *context, const Outcome *failure, bool)
{
    Dial *dial = context;
    dial->link = NULL;
    note_kind(dial, failure->kind);
    note_failure(dial, failure->error, false);
}

static void connect_to(Dial *dial, const RedisRoute *route)
{
    if (!route->pod.name && !address_is_host(route->host)) {
        note_failure(dial, arena_printf(dial->arena, "\"%s\" is not a host name", text_or(route->host, "")),
                     false);
        return;
    }
    const bool last = dial->tried >= dial->target->route_count;
    const double patience = last ? dial->api->timeout : NET_DIRECT_PATIENCE;
    dial->link = redis_link_open(dial->api, dial->target, route, patience,
                                 (RedisListener){.reply = on_reply, .broke = on_broken, .context = dial});
    dial->at_sentinel = route->sentinel;
    greet(dial);
}

static const char *element(const redisReply *reply, size_t index)
{
    const bool there = reply->type == REDIS_REPLY_ARRAY && index < reply->elements;
    return there && reply->element[index]->type == REDIS_REPLY_STRING ? reply->element[index]->str : NULL;
}

static void follow_sentinel(Dial *dial, const redisReply *reply)
{
    RedisRoute master = {.pod = dial->route->pod,
                         .host = element(reply, 0),
                         .port = text_to_int(text_or(element(reply, 1), ""))};
    // Through a port-forward, the Sentinel's own pod is tried under the master's name and port.
    master.pod.port = master.port;
    if (!master.host || master.port <= 0) {
        refuse(dial, arena_printf(dial->arena, "the Sentinel knows no master named \"%s\"",
                                  text_or(dial->target->sentinel_master, "master")));
        return;
    }
    hang_up(dial);
    connect_to(dial, &master);
}

static void judge_role(Dial *dial, const char *role)
{
    if (text_is(role, "sentinel")) {
        refuse(dial, "this is a Sentinel, not a Redis server");
    } else if (text_is(role, "slave") && !dial->settling) {
        dial->replica = dial->replica ? dial->replica : dial->route;
        move_on(dial);
    } else {
        if (!dial->settling)
            *dial->favourite = (size_t)(dial->route - dial->target->routes);
        finish(dial, NULL);
    }
}

// NULL for an error that does not stand in the way.
static const char *describe_error(const Dial *dial, Question question, const Outcome *outcome)
{
    const char *error = outcome->error;
    const char *who = dial->at_sentinel ? "the Sentinel" : "Redis";
    if (g_str_has_prefix(error, "NOAUTH"))
        return arena_printf(dial->arena, "%s wants a password, and none was found (NOAUTH)", who);
    if (g_str_has_prefix(error, "WRONGPASS") || g_str_has_prefix(error, "ERR invalid password"))
        return arena_printf(dial->arena, "wrong password or user name for %s (WRONGPASS)", who);
    const bool unknown = outcome->kind == ERROR_UNSUPPORTED;
    // A password that is not needed does no harm. The error for an unknown AUTH would quote it.
    if (question == ASK_AUTH &&
        (unknown || text_has(error, "without any password") || text_has(error, "no password is set")))
        return NULL;
    // ACL users and hosted services often may not ask for the role.
    if (question == ASK_ROLE && (unknown || outcome->kind == ERROR_FORBIDDEN))
        return NULL;
    if (question == ASK_SELECT)
        return arena_printf(dial->arena, "cannot select database %d: %s", dial->target->database, error);
    return error;
}

static void on_reply(void *context, const redisReply *reply)
{
    Dial *dial = context;
    const Question question = dial->questions[dial->answered++];
    const Outcome outcome = outcome_of_redis_reply(reply);
    const char *error = outcome.error ? describe_error(dial, question, &outcome) : NULL;
    if (error) {
        note_kind(dial, outcome.kind);
        refuse(dial, error);
    } else if (question == ASK_MASTER) {
        follow_sentinel(dial, reply);
    } else if (question == ASK_ROLE) {
        judge_role(dial, element(reply, 0));
    }
}

static Outcome sum_up_failures(const Dial *dial)
{
    GString *text = arena_string(dial->arena);
    for (guint i = 0; i < MIN(dial->failures->len, FAILURES_NAMED); i++)
        g_string_append_printf(text, "%s%s", i ? "; " : "", (const char *)dial->failures->pdata[i]);
    Outcome failure = outcome_of_failure(text_or(text->str, "no route to Redis is known"));
    if (dial->login_failed)
        failure.kind = ERROR_LOGIN;
    else if (dial->forbidden)
        failure.kind = ERROR_FORBIDDEN;
    return failure;
}

// The favourite, then the others in their order.
static const RedisRoute *next_route(const Dial *dial)
{
    const RedisRoute *routes = dial->target->routes;
    if (dial->tried == 0)
        return &routes[*dial->favourite];
    return dial->tried <= *dial->favourite ? &routes[dial->tried - 1] : &routes[dial->tried];
}

static void on_timer(struct ev_loop *, ev_timer *timer, int)
{
    Dial *dial = timer->data;
    if (dial->tried < dial->target->route_count) {
        dial->route = next_route(dial);
        dial->tried++;
        connect_to(dial, dial->route);
    } else if (dial->replica && !dial->settling) {
        dial->settling = true;
        connect_to(dial, dial->replica);
    } else {
        const Outcome failure = sum_up_failures(dial);
        finish(dial, &failure);
    }
}

Call *redis_dial(Api *api, const RedisTarget *target, size_t *favourite, RedisDialled *done, void *context)
{
    Arena *arena = arena_new(2 * sizeof(Dial));
    Dial *dial = ARENA_NEW(arena, Dial, 1);
    *dial = (Dial){.call = {.cancel = close_dial},
                   .api = api,
                   .arena = arena,
                   .target = target,
                   .favourite = favourite,
                   .done = done,
                   .context = context,
                   .failures = arena_list(arena)};
    net_init_timer(&dial->timer, on_timer, dial);
    move_on(dial);
    return &dial->call;
}
