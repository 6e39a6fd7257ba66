# Each folder's local.mk adds cmocka programs to unit_tests, or shell scripts to script_tests.
unit_tests =
script_tests =
fuzz_sources =

check_LTLIBRARIES += tests/libsupport.la
tests_libsupport_la_SOURCES = tests/support/support.c tests/support/support.h
tests_libsupport_la_LIBADD = libcommand.la libinternal.la $(CMOCKA_LIBS)
AM_CPPFLAGS += -I$(srcdir)/tests
LDADD = tests/libsupport.la
check_PROGRAMS += $(unit_tests)
EXTRA_DIST += tests/cpu-seconds tests/leaks.supp tests/run-tests $(script_tests)

include tests/api/local.mk
include tests/base/local.mk
include tests/bench/local.mk
include tests/cells/local.mk
include tests/cli/local.mk
include tests/config/local.mk
include tests/dataset/local.mk
include tests/dataset/layouts/local.mk
include tests/device/local.mk
include tests/edit/local.mk
include tests/eval/local.mk
include tests/film/local.mk
include tests/formats/local.mk
include tests/formats/splats/local.mk
include tests/fuzz/local.mk
include tests/geometry/local.mk
include tests/imaging/local.mk
include tests/inspect/local.mk
include tests/loss/local.mk
include tests/manual/local.mk
include tests/mesh/local.mk
include tests/methods/ngp/local.mk
include tests/methods/octree/local.mk
include tests/methods/splat/local.mk
include tests/methods/voxel/local.mk
include tests/ops/local.mk
include tests/portability/local.mk
include tests/prepare/local.mk
include tests/raster/local.mk
include tests/release/local.mk
include tests/run/local.mk
include tests/selftest/local.mk
include tests/sfm/local.mk
include tests/support/local.mk
include tests/train/local.mk
include tests/viewer/local.mk

# Keeping a program makes PoCL compile it twice, so only tests that start often turn that on.
# LeakSanitizer can crash on the thread-local storage of the kernels that PoCL loads.
test_environment = MOTE_SOURCE_DIR="$(abs_srcdir)" MOTE_BUILD_DIR="$(abs_builddir)" \
	MOTE_KERNEL_DIR="$(abs_srcdir)/cl" XDG_CACHE_HOME="$(abs_builddir)/tests/cache" \
	MOTE_KERNEL_CACHE=0 MOTE_SYSROOT=/nowhere \
	LSAN_OPTIONS="suppressions=$(abs_srcdir)/tests/leaks.supp:print_suppressions=0:intercept_tls_get_addr=0:$${LSAN_OPTIONS:-}"

# "make check ONLY=sort" runs the programs whose names hold that word.
check-local: $(check_PROGRAMS) $(check_LTLIBRARIES)
	@programs=; for test in $(unit_tests) $(script_tests); do \
	    case $$test in *"$(ONLY)"*) ;; *) continue ;; esac; \
	    if test -f ./$$test; then programs="$$programs ./$$test"; \
	    else programs="$$programs $(srcdir)/$$test"; fi; \
	done; $(test_environment) $(srcdir)/tests/run-tests $$programs

# Tests keep compiled kernels here, apart from the user's own cache.
clean-local:
	rm -rf tests/cache
