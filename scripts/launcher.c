// The bundle's entry point. It is linked statically, so it needs no shell and no loader of the system's.
#include <err.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

constexpr int EXIT_TROUBLE = 2;

static char *join(const char *start, const char *end)
{
    char *joined;
    if (asprintf(&joined, "%s%s", start, end) < 0)
        err(EXIT_TROUBLE, NULL);
    return joined;
}

int main(int argc, char **argv)
{
    // An empty root has no /proc/self/exe.
    char *self = realpath((const char *)getauxval(AT_EXECFN), NULL);
    if (!self)
        err(EXIT_TROUBLE, "cannot find the bundle's folder");
    const char *folder = dirname(self);

    setenv("LOCPATH", join(folder, "/share/locale"), 1);
    setenv("TZDIR", join(folder, "/share/zoneinfo"), 0);
    // The empty entry stands for the system's descriptions, which come first.
    setenv("TERMINFO_DIRS", join(":", join(folder, "/share/terminfo")), 0);
    // Without it GLib looks in /etc/passwd, and complains of a user who is not there.
    setenv("HOME", "/nonexistent", 0);

    // As an option and not as LD_LIBRARY_PATH, so that credential plugins keep the system's libraries.
    char *const start[] = {join(folder, "/lib/ld.so"), "--library-path", join(folder, "/lib"),
                           join(folder, "/lib/argotop")};
    char **words = malloc(sizeof start + (size_t)argc * sizeof *argv);
    if (!words)
        err(EXIT_TROUBLE, NULL);
    memcpy(mempcpy(words, start, sizeof start), argv + 1, (size_t)argc * sizeof *argv);
    execv(words[0], words);
    err(EXIT_TROUBLE, "cannot run %s", words[0]);
}
