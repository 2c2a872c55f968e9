// Reads a theme's YAML, and turns it into colour pairs.
#include "tui/theme.h"

#include "util/embedded.h"
#include "util/text.h"
#include "util/yaml_read.h"

constexpr int BASIC_COLOURS = 8;
constexpr int CUBE_START = 16;
constexpr int GREY_START = 232;
constexpr int PALETTE_SIZE = 256;

// The roles in their order, and then the rest.
static const char *const KEYS[] = {"plain",    "dim",       "title",     "accent", "good",    "warning",
                                   "bad",      "predicted", "simulated", "added",  "removed", "border",
                                   "selected", "badge",     "version",   NULL};
static_assert(G_N_ELEMENTS(KEYS) == ROLE_COUNT + 2);

static int channel_of(int colour, int channel)
{
    static const int DIVISORS[] = {36, 6, 1};
    const int level = (colour - CUBE_START) / DIVISORS[channel] % 6;
    return colour >= GREY_START ? 8 + 10 * (colour - GREY_START) : level ? 55 + 40 * level : 0;
}

// The first 16 colours are the terminal's own, and so unknown.
static int nearest_colour(guint64 rgb)
{
    int nearest = CUBE_START, least = INT_MAX;
    for (int colour = CUBE_START; colour < PALETTE_SIZE; colour++) {
        int distance = 0;
        for (int channel = 0; channel < 3; channel++) {
            const int difference = channel_of(colour, channel) - (int)(rgb >> (16 - 8 * channel) & 0xFF);
            distance += difference * difference;
        }
        nearest = distance < least ? colour : nearest;
        least = MIN(least, distance);
    }
    return nearest;
}

static int parse_colour(const char *word)
{
    static const char *const NAMES[BASIC_COLOURS] = {"black", "red",     "green", "yellow",
                                                     "blue",  "magenta", "cyan",  "white"};
    guint64 number;
    if (*word == '#')
        return strlen(word) == 7 && g_ascii_string_to_unsigned(word + 1, 16, 0, 0xFFFFFF, &number, NULL)
                   ? nearest_colour(number)
                   : NONE;
    const bool bright = g_str_has_prefix(word, "bright-");
    for (int i = 0; i < BASIC_COLOURS; i++)
        if (text_is(NAMES[i], word + (bright ? strlen("bright-") : 0)))
            return i + (bright ? BASIC_COLOURS : 0);
    if (text_is(word, "default"))
        return COLOUR_DEFAULT;
    return g_ascii_string_to_unsigned(word, 10, 0, PALETTE_SIZE - 1, &number, NULL) ? (int)number : NONE;
}

// [colour] [on colour] [bold] [dim] [reverse] [underline]
static bool parse_style(Style *style, const cJSON *node, GError **error)
{
    const char *hint = "a colour that starts with # needs quotes round the whole value";
    if (text_is_empty(yaml_text(node)))
        return yaml_fail(error, node, "%s has no value; %s", node->string, hint);
    g_autofree char *lower = g_ascii_strdown(yaml_text(node), -1);
    g_auto(GStrv) words = g_strsplit_set(lower, " \t,", -1);
    *style = (Style){.foreground = COLOUR_DEFAULT, .background = COLOUR_DEFAULT};
    int *colour = &style->foreground;
    for (char **word = words; *word; word++) {
        bool *flag = text_is(*word, "bold")        ? &style->bold
                     : text_is(*word, "dim")       ? &style->dim
                     : text_is(*word, "reverse")   ? &style->reverse
                     : text_is(*word, "underline") ? &style->underline
                                                   : NULL;
        if (flag)
            *flag = true;
        else if (text_is(*word, "on"))
            *(colour = &style->background) = NONE;
        else if (**word && (*colour = parse_colour(*word)) == NONE)
            return yaml_fail(error, node,
                             "\"%s\" is no colour (red, bright-red, 0 to 255, #rrggbb, default) and none of "
                             "on, bold, dim, reverse, underline",
                             *word);
    }
    return style->background != NONE || yaml_fail(error, node, "no colour follows \"on\"; %s", hint);
}

static bool read_theme(Theme *theme, const cJSON *root, GError **error)
{
    if (!root || !yaml_check_keys(root, KEYS, error) || !yaml_check_version(root, error))
        return false;
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (json_member(root, KEYS[role]) &&
            !parse_style(&theme->styles[role], json_member(root, KEYS[role]), error))
            return false;
    return true;
}

static bool read_built_in(Theme *theme, Arena *arena, const char *text, GError **error)
{
    return read_theme(theme, yaml_parse(arena, text, strlen(text), error), error);
}

static char *user_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "argotop", "themes", NULL);
}

char *theme_names(void)
{
    g_autofree char *built_in = embedded_names("themes");
    g_autofree char *folder = user_folder();
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    GString *names = g_string_new(built_in);
    for (const char *file; files && (file = g_dir_read_name(files));)
        if (g_str_has_suffix(file, ".yaml"))
            g_string_append_len(g_string_append(names, ", "), file, (gssize)(strlen(file) - strlen(".yaml")));
    return g_string_free(names, FALSE);
}

bool theme_load(Theme *theme, const char *name, GError **error)
{
    g_autoptr(Arena) arena = arena_new(0);
    g_autofree char *folder = user_folder();
    const bool is_path = strpbrk(name, "/.");
    const char *path = is_path ? name : arena_printf(arena, "%s/%s.yaml", folder, name);
    if (!read_built_in(theme, arena, embedded_text("themes", "default"), error))
        return false;
    if (!is_path && !g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *names = theme_names();
        const char *built_in = embedded_text("themes", name);
        return built_in ? read_built_in(theme, arena, built_in, error)
                        : fail(error, "there is no theme \"%s\"; there are %s", name, names);
    }
    const cJSON *root = yaml_load(arena, path, error);
    const bool valid = read_theme(theme, root, error);
    if (root && !valid)
        g_prefix_error(error, "%s: ", path);
    return valid;
}
