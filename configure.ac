AC_PREREQ([2.69])
AC_INIT([mote], [0.1.0])
AC_CONFIG_SRCDIR([include/mote.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([disable-static])
AS_IF([test "$enable_shared" = no], [AC_MSG_ERROR([only a shared library can hide libmote's inner names.
Leave out --disable-shared. The command does not depend on that library in any case.])])
PKG_PROG_PKG_CONFIG

AC_SEARCH_LIBS([exp], [m])
AC_SEARCH_LIBS([pthread_create], [pthread])
AC_SEARCH_LIBS([dlopen], [dl])

PKG_CHECK_MODULES([DEPS],
    [OpenCL libpng libjpeg lcms2 inih jansson >= 2.11 expat libxxhash >= 0.8 zlib libzip >= 1.0 dnl
libutf8proc], [],
    [AC_MSG_ERROR([$DEPS_PKG_ERRORS
Run ./bootstrap, which installs or lists the packages that mote needs.])])

# Only its header is needed here: the library is loaded when a network first calls for it.
PKG_CHECK_MODULES([CLBLAST], [clblast >= 1.4], [DEPS_CFLAGS="$DEPS_CFLAGS $CLBLAST_CFLAGS"],
    [AC_MSG_ERROR([$CLBLAST_PKG_ERRORS
Run ./bootstrap, which installs or lists the packages that mote needs.])])

# MOTE_OPTIONAL(NAME, PACKAGE, PURPOSE) adds --with-NAME, and defines HAVE_NAME if it is used.
# Its linker flags go to DEPS_LIBS, or to the variable that a fourth argument names.
AC_DEFUN([MOTE_OPTIONAL], [
    AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $3])])
    AS_IF([test "$with_$1" != no], [PKG_CHECK_EXISTS([$2], [
        AC_DEFINE(m4_toupper([HAVE_$1]))
        DEPS_CFLAGS="$DEPS_CFLAGS $($PKG_CONFIG --cflags "$2")"
        m4_default([$4], [DEPS_LIBS])="$m4_default([$4], [DEPS_LIBS]) $($PKG_CONFIG --libs "$2")"
    ], [AS_IF([test "$with_$1" = yes], [AC_MSG_ERROR([$2 is missing])],
        [AC_MSG_WARN([$2 is missing: mote will lack $3])])])])])

MOTE_OPTIONAL([zstd], [libzstd], [version 4 of SPZ])
MOTE_OPTIONAL([webp], [libwebp], [the SOG format])
MOTE_OPTIONAL([microhttpd], [libmicrohttpd], [the viewer])
# mote loads these on first use. Only tests link them, to write their samples.
MOTE_OPTIONAL([tiff], [libtiff-4 >= 4.5], [TIFF photos], [PHOTO_LIBS])
MOTE_OPTIONAL([heif], [libheif >= 1.15], [HEIC photos], [PHOTO_LIBS])
AC_SUBST([PHOTO_LIBS])

# This is loaded on first use too. Debian's package tells pkg-config nothing.
AC_ARG_WITH([geotiff], [AS_HELP_STRING([--without-geotiff], [leave out maps])])
AS_IF([test "$with_geotiff" != no], [
    geotiff_flags=$($PKG_CONFIG --cflags libgeotiff 2>/dev/null || echo -isystem/usr/include/geotiff)
    user_flags=$CPPFLAGS
    CPPFLAGS="$CPPFLAGS $DEPS_CFLAGS $geotiff_flags"
    AC_CHECK_DECL([TIFFClientOpenExt], [
        AC_DEFINE([HAVE_GEOTIFF])
        DEPS_CFLAGS="$DEPS_CFLAGS $geotiff_flags"
    ], [AS_IF([test "$with_geotiff" = yes], [AC_MSG_ERROR([libgeotiff or libtiff 4.5 is missing])],
        [AC_MSG_WARN([libgeotiff or libtiff 4.5 is missing: mote will lack maps])])],
        [[#include <xtiffio.h>]])
    CPPFLAGS=$user_flags])

# It has no file for pkg-config.
AC_CHECK_LIB([meshoptimizer], [meshopt_simplify], [DEPS_LIBS="$DEPS_LIBS -lmeshoptimizer"],
    [AC_MSG_ERROR([meshoptimizer is missing.
Run ./bootstrap, which installs or lists the packages that mote needs.])])

# Only a module links MPI. For one that pkg-config does not know, set MPI_CFLAGS and MPI_LIBS.
AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out training on several devices])])
AS_IF([test "$with_mpi" != no], [
    for mpi_package in mpi-c ompi-c mpich impi; do
        PKG_CHECK_EXISTS([$mpi_package], [break])
    done
    PKG_CHECK_MODULES([MPI], [$mpi_package], [with_mpi=yes], [AS_IF([test "$with_mpi" = yes],
        [AC_MSG_ERROR([MPI is missing])],
        [AC_MSG_NOTICE([MPI is missing: mote will train on one device at a time])])])])
AM_CONDITIONAL([HAVE_MPI], [test "$with_mpi" = yes])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [],
    [AC_MSG_WARN([cmocka is missing: mote will build, but "make check" will not run])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AC_SUBST([WERROR])

# Names what the objects depend on, apart from their sources; see Makefile.am.
CHOICES=$(echo "$CC $CPPFLAGS $CFLAGS $WERROR $prefix $libdir $datarootdir $datadir" |
    cat - confdefs.h | cksum | cut -d ' ' -f 1)
AC_SUBST([CHOICES])

AC_CONFIG_FILES([Makefile mote.pc])
AC_OUTPUT
