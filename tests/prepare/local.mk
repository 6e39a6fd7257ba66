script_tests += %D%/changes.sh %D%/photos.sh %D%/stages.sh %D%/video.sh
EXTRA_DIST += %D%/cases %D%/lib.sh %D%/mocks %D%/real-programs.sh
fuzz_sources += %D%/fuzz_records.c %D%/fuzz_stages.c %D%/fuzz_video_report.c

# With the real COLMAP and ffmpeg: MOTE_TEST_DATA=... make check-prepare [COLMAP=PROGRAM]
check-prepare: all
	@$(test_environment) COLMAP="$(COLMAP)" $(srcdir)/tests/run-tests $(srcdir)/%D%/real-programs.sh
.PHONY: check-prepare
