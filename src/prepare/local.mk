libinternal_la_SOURCES += \
	%D%/alignment.c %D%/alignment.h %D%/builtin_stages.c %D%/builtin_stages.h \
	%D%/colmap_stages.c %D%/colmap_stages.h %D%/colmap_tool.c %D%/colmap_tool.h %D%/companions.c \
	%D%/companions.h %D%/contents.c %D%/contents.h %D%/ffmpeg_tool.c %D%/ffmpeg_tool.h \
	%D%/gather.c %D%/incoming.c %D%/incoming.h %D%/job.c %D%/job.h %D%/pairs.c %D%/photos.c \
	%D%/photos.h %D%/poses.c %D%/poses.h %D%/prepare.c %D%/prepare.h %D%/publish.c %D%/publish.h \
	%D%/records.c %D%/records.h %D%/solving.c %D%/solving.h %D%/sources.c %D%/sources.h \
	%D%/stage_files.c %D%/stage_files.h %D%/trees.c %D%/trees.h %D%/verdict.c %D%/verdict.h \
	%D%/video.c %D%/video_report.c %D%/video_report.h %D%/video_scan.c %D%/video_scan.h
EXTRA_DIST += bench/prepared bench/solver-scaling
