// Sorts the refusals of the API server and of Redis into kinds.
#include "backend/outcome.h"

#include "util/text.h"

#include <hiredis.h>

Outcome outcome_of_failure(const char *error)
{
    return (Outcome){.error = error, .kind = ERROR_OTHER};
}

ErrorKind outcome_kind_of_http(int status)
{
    switch (status) {
    case HTTP_UNAUTHORIZED:
        return ERROR_LOGIN;
    case HTTP_FORBIDDEN:
        return ERROR_FORBIDDEN;
    case HTTP_CONFLICT:
        return ERROR_CONFLICT;
    case HTTP_GONE:
        return ERROR_EXPIRED;
    default:
        return ERROR_OTHER;
    }
}

Outcome outcome_of_status(int status, const char *message)
{
    Outcome outcome = {.status = status, .error = message, .kind = outcome_kind_of_http(status)};
    if (status == HTTP_NOT_FOUND)
        outcome.kind = ERROR_NOT_FOUND;
    // It comes as a 504, like any other timeout.
    else if (outcome.kind == ERROR_OTHER && text_has(message, "Too large resource version"))
        outcome.kind = ERROR_FUTURE_VERSION;
    return outcome;
}

static ErrorKind kind_of_redis_error(const char *error)
{
    if (g_str_has_prefix(error, "NOPERM"))
        return ERROR_FORBIDDEN;
    if (text_has(error, "unknown command"))
        return ERROR_UNSUPPORTED;
    // Before Redis 6, and in protected mode, there is no code for it.
    if (text_has(error, "NOAUTH") || text_has(error, "WRONGPASS") || text_has(error, "password"))
        return ERROR_LOGIN;
    return ERROR_OTHER;
}

Outcome outcome_of_redis_reply(const redisReply *reply)
{
    if (reply->type != REDIS_REPLY_ERROR)
        return (Outcome){};
    return (Outcome){.error = reply->str, .kind = kind_of_redis_error(reply->str)};
}
