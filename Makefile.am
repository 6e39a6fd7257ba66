ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -I$(srcdir)/include -I$(srcdir)/src -I$(srcdir) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DCL_TARGET_OPENCL_VERSION=120 -DKERNEL_INSTALL_DIR='"$(pkgdatadir)/cl"' \
	$(DEPS_CFLAGS) $(CMOCKA_CFLAGS)
# Without contraction, host arithmetic gives the same bits whatever the target's instruction set.
AM_CFLAGS = -std=c11 -ffp-contract=off -ffunction-sections -Wall -Wextra -Wshadow \
	-Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)

include_HEADERS = include/mote.h
pkginclude_HEADERS = include/mote/host.h include/mote/network.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = mote.pc

# libinternal is the inside of libmote, and libcommand what only the command and the tests add to it.
noinst_LTLIBRARIES = libinternal.la libcommand.la
libcommand_la_SOURCES =
libinternal_la_LIBADD = $(DEPS_LIBS)
libinternal_la_SOURCES =
# A source may move from one to the other.
EXTRA_libinternal_la_DEPENDENCIES = Makefile
EXTRA_libcommand_la_DEPENDENCIES = Makefile

lib_LTLIBRARIES = libmote.la
libmote_la_SOURCES =
libmote_la_LIBADD = libinternal.la
# A release that adds to mote.h raises the first and the last number, which keeps libmote.so.0.
libmote_la_LDFLAGS = -version-info 2:0:2 -no-undefined -export-symbols-regex '^mote_'
# This leaves out the functions that only the command calls.
libmote_la_LDFLAGS += -Wl,--gc-sections

bin_PROGRAMS = mote
mote_SOURCES =
noinst_PROGRAMS =
check_PROGRAMS =
check_LTLIBRARIES =
# As they lie here, so that their links hold.
nobase_dist_doc_DATA = \
	LICENSE \
	NEWS \
	README.md \
	docs/architecture.md \
	docs/benchmarks.md \
	docs/cells.md \
	docs/checks.md \
	docs/corrections.md \
	docs/datasets.md \
	docs/demo.png \
	docs/devices.md \
	docs/equivalents.md \
	docs/formats.md \
	docs/meshes.md \
	docs/ngp.md \
	docs/octree.md \
	docs/passers-by.md \
	docs/photos.md \
	docs/portability.md \
	docs/ranks.md \
	docs/sky.md \
	docs/solver.md \
	docs/splats.md \
	docs/viewer.md \
	docs/voxel.md \
	docs/web-page.md
EXTRA_DIST = bootstrap
CLEANFILES =

# Configuring with another compiler, prefix or set of libraries leaves no stale object.
choices = .choices-$(CHOICES)
$(libinternal_la_OBJECTS) $(libcommand_la_OBJECTS) $(mote_OBJECTS): $(choices)
$(choices):
	@rm -f .choices-* && touch $@
DISTCLEANFILES = .choices-* .libraries

include src/base/local.mk
include src/geometry/local.mk
include src/config/local.mk
include src/formats/local.mk
include src/formats/meshes/local.mk
include src/formats/splats/local.mk
include src/dataset/local.mk
include src/dataset/checks/local.mk
include src/dataset/layouts/local.mk
include src/dataset/photos/local.mk
include src/edit/local.mk
include src/inspect/local.mk
include src/prepare/local.mk
include src/device/local.mk
include src/ops/local.mk
include src/state/local.mk
include src/loss/local.mk
include src/imaging/local.mk
include src/raster/local.mk
include src/rays/local.mk
include src/mesh/local.mk
include src/sfm/local.mk
include src/methods/local.mk
include src/methods/splat/local.mk
include src/methods/octree/local.mk
include src/methods/ngp/local.mk
include src/methods/voxel/local.mk
include src/networks/local.mk
include src/selftest/local.mk
include src/run/local.mk
include src/eval/local.mk
include src/train/local.mk
include src/model/local.mk
include src/film/local.mk
include src/export/local.mk
include src/api/local.mk
include src/bench/local.mk
include src/cells/local.mk
include src/viewer/local.mk
include src/cli/local.mk
include cl/local.mk
include examples/local.mk
include man/local.mk
include completion/local.mk
include bench/local.mk
include tools/local.mk
include tests/local.mk

# The prefix may have been given to make, and not to configure.
install-data-hook:
	sed 's|^prefix=.*|prefix=$(prefix)|' mote.pc >"$(DESTDIR)$(pkgconfigdir)/mote.pc"

uninstall-hook: uninstall-folders
uninstall-folders:
	for folder in "$(pkgdatadir)" "$(pkgincludedir)" "$(pkglibdir)" "$(helperexecdir)" "$(docdir)"; do \
	    test ! -d "$(DESTDIR)$$folder" || find "$(DESTDIR)$$folder" -type d -empty -delete; \
	done
.PHONY: uninstall-folders
