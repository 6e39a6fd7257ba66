libinternal_la_SOURCES += \
	%D%/adam.c %D%/adam.h \
	%D%/draw.c %D%/draw.h \
	%D%/encodings.c %D%/encodings.h \
	%D%/hash_grid.c %D%/hash_grid.h \
	%D%/mlp.c %D%/mlp.h \
	%D%/planes.c %D%/planes.h \
	%D%/rows.c %D%/rows.h \
	%D%/scan.c %D%/scan.h \
	%D%/sort.c %D%/sort.h
