#include "analysis/manifests/diff.h"
#include "check.h"
#include "decode/cache.h"
#include "decode/source_hash.h"
#include "util/yaml_write.h"

static const CacheEntry *split(const char *key)
{
    return arena_own(arena, decode_cache_key(key), record_free);
}

TEST(every_key_of_real_installations_is_understood)
{
    static const char *const SAMPLES[] = {"redis-keys-2.12.3.txt", "redis-keys-3.4.3.txt"};
    for (size_t i = 0; i < G_N_ELEMENTS(SAMPLES); i++) {
        for (char *rest = g_strchomp(read_sample(SAMPLES[i])); rest;) {
            const CacheEntry *entry = split(strsep(&rest, "\n"));
            assert_ptr_not_equal(entry->family, FAMILY_OTHER);
            assert_int_equal(entry_is_gzipped(entry), i == 1);
            assert_true(!entry->family->app || g_str_has_prefix(entry->app, "app-00"));
            assert_true(entry->family != FAMILY_MANIFESTS || strlen(entry->revision) == 40);
        }
    }
}

TEST(keys_are_split_into_their_fields)
{
    static const char *const CASES[][4] = {
        {"mfst||web|abc|shop|17|1.8.3", "mfst", "web", "abc"},
        {"team:mfst|annotation:app|a_web|1.2.3|shop|17||id|1.8.3.gz", "mfst", "a_web", "1.2.3"},
        {"app|resources-tree|web|2|1.8.3.gz", "resources-tree", "web", NULL},
        {"mfst|label|repo|abc|shop|17|1.8.3", "mfst", "repo", "abc"},
        {"revisionmetadata|https://git.example.com/a.git|abc|1.8.3", "revisionmetadata", NULL, "abc"},
        {"mfst|cut", "mfst", NULL, NULL},
        {"session:42", "other", NULL, NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        const CacheEntry *entry = split(CASES[i][0]);
        assert_string_equal(entry->family->name, CASES[i][1]);
        assert_true(text_is(entry->app, CASES[i][2]) && text_is(entry->revision, CASES[i][3]));
    }
}

// The keys are those that Argo CD 3.4.3 wrote for one app, before and after it was given a parameter.
TEST(a_source_hashes_as_in_the_keys_of_the_repo_server)
{
    const uint32_t before = source_hash(parse("{'helm': {'valuesObject': {'settings': {'limit': null}}}, "
                                              "'path': 'nulled', 'repoURL': 'a', 'targetRevision': 'main'}"));
    const uint32_t after = source_hash(
        parse("{'helm': {'parameters': [{'name': 'settings.keep', 'value': 'a<b'}], 'valuesObject': "
              "{'settings': {'limit': null}}}, 'path': 'nulled', 'repoURL': 'a', 'targetRevision': 'main'}"));
    assert_int_equal(
        (uint32_t)(cache_entry_hash(split("mfst|a|nulled|c|default|606214703|1.8.3.gz")) - before),
        (uint32_t)(cache_entry_hash(split("mfst|a|nulled|c|default|482875877|1.8.3.gz")) - after));
}

TEST(yaml_keeps_types_and_digits)
{
    assert_string_equal(
        yaml_of(
            arena,
            parse("{'a': 9007199254740993, 'b': [1.5, true, null, 'on', '10', {}], 'c': 1000000000000000}")),
        "a: 9007199254740993\nb:\n- 1.5\n- true\n- null\n- \"on\"\n- \"10\"\n- {}\nc: 1000000000000000\n");
}

static int common_length(const char *a, const char *b)
{
    if (!*a || !*b)
        return 0;
    if (*a == *b)
        return 1 + common_length(a + 2, b + 2);
    const int without_a = common_length(a + 2, b), without_b = common_length(a, b + 2);
    return MAX(without_a, without_b);
}

TEST(a_diff_holds_both_texts_and_is_the_shortest)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 2000; round++) {
        GString *texts[2], *rebuilt[2];
        for (int side = 0; side < 2; side++) {
            texts[side] = arena_string(arena);
            rebuilt[side] = arena_string(arena);
            for (int line = g_rand_int_range(random, 0, 9); line > 0; line--)
                g_string_append_printf(texts[side], "%d\n", g_rand_int_range(random, 0, 3));
        }
        const GArray *lines = diff_lines(arena, texts[0]->str, texts[1]->str).lines;
        int same = 0;
        for (guint i = 0; i < lines->len; i++) {
            const DiffLine *line = &g_array_index(lines, DiffLine, i);
            same += line->sign == DIFF_SAME;
            for (int side = 0; side < 2; side++)
                if (line->sign != (side ? DIFF_REMOVED : DIFF_ADDED))
                    g_string_append_printf(rebuilt[side], "%s\n", line->text);
        }
        assert_true(g_string_equal(rebuilt[0], texts[0]) && g_string_equal(rebuilt[1], texts[1]));
        assert_int_equal(same, common_length(texts[0]->str, texts[1]->str));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(every_key_of_real_installations_is_understood),     CASE(keys_are_split_into_their_fields),
        CASE(a_source_hashes_as_in_the_keys_of_the_repo_server), CASE(yaml_keeps_types_and_digits),
        CASE(a_diff_holds_both_texts_and_is_the_shortest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
