// A name is cut into words, at its punctuation and its capitals, and judged by those.
#include "util/credential_names.h"

#include <string.h>

constexpr int LONGEST_WORD = 40;

// Each list has a space before and after every word.
static const char CREDENTIALS[] = " pw pwd pass passwords passphrase passcode tokens secrets credential "
                                  "credentials creds authorization htpasswd jwt dockerconfigjson ";
static const char *const CREDENTIAL_ENDINGS[] = {"password", "passwd",     "token",     "secret",
                                                 "apikey",   "privatekey", "secretkey", "accesskey"};
static const char KINDS_OF_KEY[] = " private api access secret signing encryption license licence master ssh "
                                   "auth client account shared session tls app admin deploy ";
static const char REFERENCES[] =
    " name names ref refs namespace file files path dir directory url uri endpoint host port type kind id "
    "arn "
    "ttl lifetime expiry expiration seconds duration timeout interval length size count limit max min "
    "version "
    "enabled enable required optional provider store class mode policy method format selector header env "
    "annotations labels template audience issuer source engine backend from description prefix suffix ";
static const char REFERRING_STARTS[] =
    " existing pull use enable disable create generate automount mount max "
    "min num checksum proxy ";

typedef struct {
    char text[LONGEST_WORD + sizeof "  "]; // in lower case, between spaces
    size_t size;
} Word;

static bool is_among(const char *list, const Word *word)
{
    return word->size && strstr(list, word->text);
}

static bool starts_word(const char *name, size_t at, size_t size)
{
    return g_ascii_isupper(name[at]) &&
           (g_ascii_islower(name[at - 1]) || (at + 1 < size && g_ascii_islower(name[at + 1])));
}

// Digits count as punctuation. The word is empty at the end of the name.
static Word next_word(const char *name, size_t size, size_t *at)
{
    Word word = {.text = " "};
    while (*at < size && !g_ascii_isalpha(name[*at]))
        ++*at;
    for (; *at < size && g_ascii_isalpha(name[*at]) && !(word.size && starts_word(name, *at, size)); ++*at)
        if (word.size < LONGEST_WORD)
            word.text[++word.size] = g_ascii_tolower(name[*at]);
    word.text[word.size + 1] = ' ';
    return word;
}

static bool is_credential(const Word *word, const Word *before)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CREDENTIAL_ENDINGS); i++) {
        const size_t size = strlen(CREDENTIAL_ENDINGS[i]);
        if (word->size >= size &&
            memcmp(word->text + 1 + word->size - size, CREDENTIAL_ENDINGS[i], size) == 0)
            return true;
    }
    return is_among(CREDENTIALS, word) || (is_among(" key keys ", word) && is_among(KINDS_OF_KEY, before));
}

// "proxy_pass" is a directive, while "proxy_password" is what it seems.
static bool refers(const Word *before, const Word *credential)
{
    return is_among(REFERRING_STARTS, before) &&
           (!is_among(" proxy ", before) || is_among(" pass ", credential));
}

NameMeaning name_meaning(const char *name, size_t size)
{
    bool credential = false, reference = false;
    Word last = {}, word;
    for (size_t at = 0; (word = next_word(name, size, &at)).size; last = word) {
        if (!is_credential(&word, &last))
            continue;
        credential = true;
        reference |= refers(&last, &word);
    }
    // An ID is half of a login only beside "secret", as in Vault's secret_id.
    const bool secret_id = credential && is_among(" id ", &last) && g_strstr_len(name, (gssize)size, "ecret");
    if (reference || (is_among(REFERENCES, &last) && !secret_id))
        return NAME_REFERENCE;
    return credential ? NAME_CREDENTIAL : NAME_PLAIN;
}

static bool is_wrapped(const char *value, size_t size, const char *start, char end)
{
    return size > strlen(start) && memcmp(value, start, strlen(start)) == 0 &&
           memchr(value, end, size) >= (const void *)(value + size - strlen(start)) && value[size - 1] == end;
}

bool value_is_harmless(const char *value, size_t size)
{
    static const char *const SWITCHES[] = {"true", "false", "yes",      "no",      "on", "off", "null",
                                           "none", "nil",   "disabled", "enabled", "{}", "[]",  "<nil>"};
    for (size_t i = 0; i < G_N_ELEMENTS(SWITCHES); i++)
        if (size == strlen(SWITCHES[i]) && g_ascii_strncasecmp(value, SWITCHES[i], size) == 0)
            return true;
    size_t masked = 0;
    while (masked < size && (value[masked] == '*' || value[masked] == '+'))
        masked++;
    return masked == size || is_wrapped(value, size, "$(", ')') || is_wrapped(value, size, "${", '}') ||
           is_wrapped(value, size, "{{", '}');
}
