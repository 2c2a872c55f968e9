AC_INIT([argotop], [0.1.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#if __GNUC__ < 16 && __clang_major__ < 22
                                    #error too old
                                    #endif]])], [],
                  [AC_MSG_ERROR([argotop is written in C23, and needs GCC 16 or Clang 22; name one with CC=])])
AM_PROG_AR
AC_PROG_RANLIB

PKG_CHECK_MODULES([DEPS], [glib-2.0 >= 2.74 libcurl >= 7.88 libcjson hiredis ncursesw yaml-0.1 zlib libb2
                           openssl >= 3.0 sqlite3])
AC_SEARCH_LIBS([ev_run], [ev], [], [AC_MSG_ERROR([libev is missing; scripts/install-deps installs it])])
AC_SEARCH_LIBS([wslay_event_recv], [wslay], [],
               [AC_MSG_ERROR([libwslay is missing; scripts/install-deps installs it])])
AC_SEARCH_LIBS([ceil], [m])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_NOTICE([cmocka is missing; only make check needs it])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
