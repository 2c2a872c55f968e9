AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src --embed-dir=$(srcdir) $(DEPS_CFLAGS:-I%=-isystem %)
# The HPA arithmetic must round as the controller's does, so no fused multiply-add.
AM_CFLAGS = -std=c23 -ffp-contract=off
AUTOMAKE_OPTIONS = -Wno-portability
ARFLAGS = cr

STRICT = -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wvla -Wundef -Wwrite-strings -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers
if WERROR
STRICT += -Werror
endif

bin_PROGRAMS = argotop
argotop_SOURCES = src/main.c
argotop_CFLAGS = $(AM_CFLAGS) $(STRICT)
LDADD = libargotop.a $(DEPS_LIBS)

noinst_LIBRARIES = libargotop.a
libargotop_a_CFLAGS = $(AM_CFLAGS) $(STRICT)
libargotop_a_SHORTNAME = lib
include src/sources.am
nodist_libargotop_a_SOURCES = embedded_files.c

# Themes and scenarios are compiled in, so that the binary needs no installed files.
embedded_files.c: $(srcdir)/scripts/embed $(EMBEDDED)
	$(AM_V_GEN)$(srcdir)/scripts/embed $(EMBEDDED) >$@.tmp && mv $@.tmp $@

CLEANFILES = embedded_files.c
EXTRA_DIST = $(EMBEDDED) CHANGELOG.md Dockerfile LICENSE pytest.ini \
	.clang-format .clang-tidy .dockerignore .flake8 .gitignore

include tests/unit/tests.am
TESTS = $(check_PROGRAMS)
AM_DEFAULT_SOURCE_EXT = .c
AM_TESTS_ENVIRONMENT = export SAMPLES=$(abs_srcdir)/tests/samples;
$(check_PROGRAMS): LIBS += $(CMOCKA_LIBS)

include data/install.am
include tests/bench/bench.am
