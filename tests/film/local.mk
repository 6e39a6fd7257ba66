unit_tests += %D%/cameras.test %D%/encodings.test
script_tests += %D%/films.sh %D%/maps.sh
%C%_cameras_test_SOURCES = %D%/cameras.c
%C%_encodings_test_SOURCES = %D%/encodings.c
fuzz_sources += %D%/fuzz_paths.c
EXTRA_DIST += %D%/ffmpeg.sh bench/films

# With ffmpeg on the PATH, this checks that it reads what mote writes.
check-ffmpeg: all
	$(test_environment) $(srcdir)/%D%/ffmpeg.sh
.PHONY: check-ffmpeg
