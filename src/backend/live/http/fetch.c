// Feeds an Answer from libcurl's callbacks, and reads the server's clock from its Date header.
#include "backend/live/http/fetch.h"

#include "backend/live/http/answer.h"

// Seconds. A Date header has whole ones, and takes some time to arrive.
constexpr int CLOCK_TOLERANCE = 3;

typedef struct {
    Answer answer;
    Transfer transfer;
    bool paused;
    double started;
    double *clock_offset;
} Fetch;

static void compare_clocks(const Fetch *fetch, double date)
{
    const double now = ev_time();
    const double offset = date + 0.5 - now;
    // The server read its clock at some time between our request and now.
    const double doubt = CLOCK_TOLERANCE + fabs(now - fetch->started);
    if (fabs(offset - *fetch->clock_offset) > doubt)
        *fetch->clock_offset = fabs(offset) > CLOCK_TOLERANCE ? offset : 0;
}

static size_t on_header(char *line, size_t, size_t size, void *context)
{
    Fetch *fetch = context;
    HttpHead *head = &fetch->answer.head;
    const bool had_date = head->date > 0;
    http_head_add(head, (ByteSpan){.bytes = line, .size = size});
    if (fetch->clock_offset && !had_date && head->date > 0)
        compare_clocks(fetch, head->date);
    return size;
}

static size_t on_body(char *bytes, size_t, size_t size, void *context)
{
    Fetch *fetch = context;
    fetch->paused = answer_is_full(&fetch->answer);
    if (fetch->paused)
        return CURL_WRITEFUNC_PAUSE;
    answer_add(&fetch->answer, (ByteSpan){.bytes = bytes, .size = size});
    return size;
}

static void resume(Answer *answer)
{
    Fetch *fetch = (Fetch *)answer;
    if (!fetch->paused)
        return;
    fetch->paused = false;
    curl_easy_pause(fetch->transfer.easy, CURLPAUSE_CONT);
}

static void on_done(void *context, CURLcode result)
{
    Fetch *fetch = context;
    Answer *answer = &fetch->answer;
    answer_end(answer,
               result ? net_describe_failure(answer->arena, &fetch->transfer, result, answer->peer) : NULL);
}

static void hang_up(Answer *answer)
{
    net_stop(answer->net, &((Fetch *)answer)->transfer);
}

Call *fetch_start(Net *net, const FetchOptions *options, Sink sink)
{
    Arena *arena = arena_new(2 * sizeof(Fetch));
    Fetch *fetch = ARENA_NEW(arena, Fetch, 1);
    CURL *easy = options->easy;
    *fetch = (Fetch){
        .answer = {.net = net,
                   .arena = arena,
                   .sink = sink,
                   .peer = arena_strdup(arena, options->peer),
                   .patience = options->patience,
                   .streamed = options->streamed,
                   .hang_up = hang_up,
                   .resume = resume},
        .transfer = {.easy = easy, .done = on_done, .context = fetch},
        .started = ev_time(),
        .clock_offset = options->clock_offset,
    };
    struct curl_slist *headers = curl_slist_append(options->headers, USER_AGENT_HEADER);
    arena_own(arena, headers, (GDestroyNotify)curl_slist_free_all);
    curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, fetch);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, fetch);
    answer_begin(&fetch->answer);
    net_start(net, &fetch->transfer);
    return &fetch->answer.call;
}
