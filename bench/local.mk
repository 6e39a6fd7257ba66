EXTRA_DIST += bench/beside-opensplat

noinst_PROGRAMS += bench/spoil-dataset
bench_spoil_dataset_SOURCES = bench/spoil-dataset.c
bench_spoil_dataset_LDADD = libinternal.la
EXTRA_DIST += bench/corrections bench/levels bench/passers-by bench/ranks bench/scaling

noinst_PROGRAMS += bench/far-views
bench_far_views_SOURCES = bench/far-views.c
bench_far_views_LDADD = libinternal.la
EXTRA_DIST += bench/suite

noinst_PROGRAMS += bench/seam-masks
bench_seam_masks_SOURCES = bench/seam-masks.c
bench_seam_masks_LDADD = libcommand.la libinternal.la
EXTRA_DIST += bench/cells

noinst_PROGRAMS += bench/photo-supply
bench_photo_supply_SOURCES = bench/photo-supply.c
bench_photo_supply_LDADD = libinternal.la

noinst_PROGRAMS += bench/splat-statistics
bench_splat_statistics_SOURCES = bench/splat-statistics.c
bench_splat_statistics_LDADD = libcommand.la libinternal.la

noinst_PROGRAMS += bench/mlp
bench_mlp_SOURCES = bench/mlp.c
bench_mlp_LDADD = libinternal.la

noinst_PROGRAMS += bench/peaks
bench_peaks_SOURCES = bench/peaks.c
bench_peaks_CFLAGS = $(AM_CFLAGS) -ffp-contract=fast
bench_peaks_LDADD = libinternal.la

# make bench [DATA=DATASET|RUN] [SETTINGS="data.downscale=2 device.kernels=gpu"]
bench: all
	@set --; for setting in $(SETTINGS); do set -- "$$@" -s "$$setting"; done; \
	./mote bench $(DATA) "$$@"
.PHONY: bench
