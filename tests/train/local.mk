unit_tests += %D%/batch.test %D%/dealing.test
script_tests += \
	%D%/exact.sh \
	%D%/faults.sh \
	%D%/memory.sh \
	%D%/network.sh \
	%D%/ranks.sh \
	%D%/real-data.sh \
	%D%/restarts.sh \
	%D%/sizes.sh \
	%D%/soak.sh \
	%D%/stops.sh
%C%_dealing_test_SOURCES = %D%/dealing.c
%C%_batch_test_SOURCES = %D%/batch.c $(kernel_harness)

# With tensorboard on the PATH, this checks that it reads what mote writes.
EXTRA_DIST += %D%/tensorboard.sh
check-tensorboard: all
	$(test_environment) $(srcdir)/%D%/tensorboard.sh
.PHONY: check-tensorboard
