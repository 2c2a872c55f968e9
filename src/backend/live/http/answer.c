// Buffers a response's body, and inflates and delivers it from a timer.
#include "backend/live/http/answer.h"

#include "backend/live/rota.h"
#include "backend/outcome.h"
#include "util/text.h"

constexpr int PIECE = 64 * KIB;
constexpr int FULL_ABOVE = 128 * KIB;
constexpr int BACKLOG_LIMIT = 32 * MIB;
constexpr int GZIP_WINDOW = 16 + MAX_WBITS;
constexpr int STREAMED_PIECE = 4 * KIB;

static Rota pumps = {.seconds = 2 * NET_TIME_SLICE};

static size_t waiting(const Answer *answer)
{
    return answer->backlog->len - answer->delivered;
}

bool answer_is_full(const Answer *answer)
{
    return waiting(answer) > FULL_ABOVE;
}

static void close_answer(Call *call)
{
    Answer *answer = (Answer *)call;
    answer->closed = answer->ended = true;
    answer->hang_up(answer);
    ev_timer_stop(net_loop(answer->net), &answer->pump);
    ev_timer_stop(net_loop(answer->net), &answer->deadline);
    if (answer->inflating)
        inflateEnd(&answer->inflater);
    net_free_later(answer->net, answer->arena);
}

static const char *describe(const Answer *answer, const char *problem)
{
    return arena_printf(answer->arena, "%s: %s", answer->peer, problem);
}

static Outcome outcome_of(const Answer *answer, const char *failure)
{
    const HttpHead *head = &answer->head;
    const bool refused = head->status && !http_is_success(head->status);
    if (refused && (answer->refusal->len || !failure))
        return http_refusal(answer->arena, head->status, answer->refusal);
    if (!failure && head->gzip && !answer->inflated_whole)
        failure = describe(answer, "the answer was cut off");
    Outcome outcome = {.status = head->status, .error = failure};
    if (failure)
        outcome.kind = answer->failure_kind ? answer->failure_kind : outcome_kind_of_http(head->status);
    return outcome;
}

static void finish(Answer *answer, const char *failure)
{
    Outcome outcome = outcome_of(answer, failure);
    outcome.retry_after = answer->head.retry_after;
    close_answer(&answer->call);
    answer->sink.done(answer->sink.context, &outcome);
}

static void deliver(Answer *answer, const char *bytes, size_t size)
{
    if (!http_is_success(answer->head.status)) {
        g_string_append_len(answer->refusal, bytes, (gssize)size);
        if (answer->refusal->len >= HTTP_ERROR_BODY_LIMIT)
            finish(answer, NULL);
    } else if (size > 0) {
        answer->sink.data(answer->sink.context, bytes, size);
    }
}

// These two deliver one piece, and say whether there is more.
static bool deliver_plain(Answer *answer)
{
    const size_t size = MIN(waiting(answer), answer->streamed ? (size_t)STREAMED_PIECE : PIECE);
    answer->delivered += size;
    if (size > 0)
        deliver(answer, (const char *)answer->backlog->data + answer->delivered - size, size);
    return waiting(answer) > 0;
}

static bool deliver_inflated(Answer *answer)
{
    z_stream *inflater = &answer->inflater;
    if (!answer->inflating)
        answer->inflating = inflateInit2(inflater, GZIP_WINDOW) == Z_OK;
    if (answer->inflated_whole && waiting(answer) > 0)
        answer->inflated_whole = inflateReset(inflater) != Z_OK;
    char piece[PIECE];
    inflater->next_in = waiting(answer) ? answer->backlog->data + answer->delivered : NULL;
    inflater->avail_in = (uInt)waiting(answer);
    inflater->next_out = (Bytef *)piece;
    inflater->avail_out = sizeof piece;
    const int result = inflate(inflater, Z_SYNC_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
        finish(answer, describe(answer, "the answer is not valid gzip"));
        return false;
    }
    answer->inflated_whole = result == Z_STREAM_END;
    answer->delivered = answer->backlog->len - inflater->avail_in;
    deliver(answer, piece, sizeof piece - inflater->avail_out);
    return waiting(answer) > 0 || inflater->avail_out == 0;
}

static void note_progress(Answer *answer)
{
    if (!answer->ended)
        ev_timer_again(net_loop(answer->net), &answer->deadline);
}

static void on_pump(struct ev_loop *loop, ev_timer *timer, int)
{
    Answer *answer = timer->data;
    if (!rota_admits(&pumps, loop, &answer->round)) {
        net_soon(answer->net, &answer->pump);
        return;
    }
    const double until = ev_time() + NET_TIME_SLICE;
    bool more = false;
    do
        more = answer->head.gzip ? deliver_inflated(answer) : deliver_plain(answer);
    while (more && !answer->closed && ev_time() < until);
    if (answer->closed)
        return;
    if (answer->delivered > 0 && answer->delivered >= waiting(answer)) {
        g_byte_array_remove_range(answer->backlog, 0, (guint)answer->delivered);
        answer->delivered = 0;
    }
    note_progress(answer);
    if (answer->resume && !answer->ended && !answer_is_full(answer))
        answer->resume(answer);
    if (more)
        net_soon(answer->net, &answer->pump);
    else if (answer->ended)
        finish(answer, answer->failure);
}

static void on_deadline(struct ev_loop *, ev_timer *timer, int)
{
    Answer *answer = timer->data;
    const char *what = answer->head.status ? "the answer stalled for" : "no answer within";
    answer_end(answer, describe(answer, arena_printf(answer->arena, "%s %gs", what, answer->patience)));
}

void answer_begin(Answer *answer)
{
    answer->call.cancel = close_answer;
    answer->backlog = arena_own(answer->arena, g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);
    answer->refusal = arena_string(answer->arena);
    net_init_timer(&answer->pump, on_pump, answer);
    net_init_timer(&answer->deadline, on_deadline, answer);
    answer->deadline.repeat = answer->patience;
    note_progress(answer);
}

void answer_add(Answer *answer, ByteSpan body)
{
    if (answer->ended)
        return;
    // Only a carrier that cannot wait gets this far ahead.
    if (waiting(answer) > BACKLOG_LIMIT) {
        answer_end(answer, describe(answer, "the answer comes faster than it can be read"));
        return;
    }
    g_byte_array_append(answer->backlog, (const guint8 *)body.bytes, (guint)body.size);
    note_progress(answer);
    if (body.size > 0)
        net_soon(answer->net, &answer->pump);
}

void answer_end(Answer *answer, const char *failure)
{
    if (answer->ended)
        return;
    answer->ended = true;
    answer->failure = arena_strdup(answer->arena, failure);
    answer->hang_up(answer);
    ev_timer_stop(net_loop(answer->net), &answer->deadline);
    net_soon(answer->net, &answer->pump);
}
