unit_tests += %D%/formats.test
script_tests += %D%/other-writers.sh
splat_samples = %D%/sample.c %D%/sample.h %D%/sample_ksplat.c
fuzz_sources += %D%/fuzz.c $(splat_samples)
noinst_PROGRAMS += %D%/tool
%C%_tool_SOURCES = %D%/tool.c $(splat_samples)
%C%_tool_LDADD = libinternal.la
%C%_formats_test_SOURCES = %D%/gltf.c %D%/harness.c %D%/harness.h %D%/reading.c \
	%D%/statements.c %D%/streaming.c %D%/writing.c $(splat_samples)
%C%_formats_test_LDFLAGS = -Wl,--wrap=system_processor_count
EXTRA_DIST += %D%/fixtures

# Exchanges every format with PlayCanvas's converter; see docs/formats.md.
EXTRA_DIST += %D%/splat-transform.sh bench/beside-splat-transform bench/streamed-sog
check-splat-transform: all
	$(test_environment) $(srcdir)/%D%/splat-transform.sh
.PHONY: check-splat-transform
