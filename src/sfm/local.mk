libinternal_la_SOURCES += \
	%D%/buckets.c %D%/buckets.h %D%/features.c %D%/features.h %D%/grey_photo.c %D%/grey_photo.h \
	%D%/matching.c %D%/matching.h %D%/nearest.c %D%/nearest.h %D%/progress.h %D%/retrieval.c \
	%D%/retrieval.h %D%/sift.c %D%/sift.h
