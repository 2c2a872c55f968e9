// Looks files up in the table that the build generates.
#include "util/embedded.h"

#include "util/text.h"

const char *embedded_text(const char *folder, const char *name)
{
    for (const EmbeddedFile *file = EMBEDDED_FILES; file->folder; file++)
        if (text_is(file->folder, folder) && text_is(file->name, name))
            return file->text;
    return NULL;
}

char *embedded_names(const char *folder)
{
    GString *names = g_string_new(NULL);
    for (const EmbeddedFile *file = EMBEDDED_FILES; file->folder; file++)
        if (text_is(file->folder, folder))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", file->name);
    return g_string_free(names, FALSE);
}
