libcommand_la_SOURCES += \
	%D%/backdrop.c %D%/backdrop.h %D%/cell_files.c %D%/cell_files.h \
	%D%/cell_run.c %D%/cell_run.h %D%/cuts.c %D%/ground.c %D%/identity.c \
	%D%/join.c %D%/join.h %D%/map.c %D%/map.h %D%/members.c %D%/partition.h \
	%D%/photo_store.c %D%/photo_store.h %D%/split.c %D%/split.h \
	%D%/split_folder.c %D%/split_folder.h %D%/stereo.c %D%/visibility.c %D%/write_colmap.c \
	%D%/write_transforms.c
