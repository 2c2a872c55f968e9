// The splitter, on a list and on a watch, with every decoder behind it.
#include "decode/objects.h"
#include "fuzz.h"

static Decoder *const DECODERS[] = {
    decode_app,         decode_cluster,    decode_project,   decode_pod,       decode_pending_pod,
    decode_statefulset, decode_deployment, decode_service,   decode_configmap, decode_pod_event,
    decode_hpa,         decode_vpa,        decode_node_pool,
};

static void decode_as_everything(const cJSON *object)
{
    for (size_t i = 0; i < G_N_ELEMENTS(DECODERS); i++) {
        Record *first = DECODERS[i](&(Decoding){object, NULL, 1e9, true});
        assert_harmless(first ? first->key : NULL);
        record_free(DECODERS[i](&(Decoding){object, first, 1e9 + 1, false}));
        record_free(first);
    }
    KeyValues *secret = RECORD_NEW(KeyValues, 0, NULL, "secret");
    decode_secret(secret, object);
    decode_selector(secret->record.arena, json_at(object, "spec.selector"));
    record_free(secret);
    VpaPods *pods = RECORD_NEW(VpaPods, 0, NULL, "pods");
    decode_vpa_pods(pods, object);
    record_free(pods);
}

static bool take_item(void *transcript, const cJSON *item)
{
    g_autoptr(Arena) scratch = arena_new(0);
    g_string_append(transcript, json_print(scratch, item));
    decode_as_everything(item);
    return true;
}

static bool feed(void *splitter, const char *bytes, size_t size)
{
    return splitter_feed(splitter, bytes, size);
}

static const char *split(Arena *arena, SplitMode mode, const uint8_t *data, size_t size, size_t piece_size)
{
    GString *transcript = arena_string(arena);
    Splitter *splitter = splitter_new(mode, APP_OMISSIONS, take_item, transcript);
    fuzz_in_pieces(data, size, piece_size, feed, splitter);
    g_string_append(transcript, json_print(arena, splitter_envelope(splitter, arena)));
    splitter_free(splitter);
    return transcript->str;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Arena) arena = arena_new(0);
    for (SplitMode mode = SPLIT_LIST; mode <= SPLIT_WATCH; mode++) {
        const char *at_once = split(arena, mode, data, size, size);
        g_assert_cmpstr(at_once, ==, split(arena, mode, data, size, fuzz_piece_size(size)));
    }
    return 0;
}
