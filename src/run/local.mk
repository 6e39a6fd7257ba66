libinternal_la_SOURCES += \
	%D%/checkpoint.c %D%/checkpoint.h \
	%D%/cleaning.c %D%/cleaning.h \
	%D%/colour_text.c %D%/colour_text.h \
	%D%/config.c %D%/config.h \
	%D%/data.c %D%/data.h \
	%D%/export.c %D%/export.h \
	%D%/folder.c %D%/folder.h \
	%D%/guard.c %D%/guard.h \
	%D%/history.c %D%/history.h \
	%D%/metrics.c %D%/metrics.h \
	%D%/model_file.c %D%/model_file.h \
	%D%/orbit.c %D%/orbit.h \
	%D%/photo_camera.c %D%/photo_camera.h \
	%D%/protocol.c %D%/protocol.h \
	%D%/resolve.c %D%/resolve.h \
	%D%/scene.c %D%/scene.h \
	%D%/settings.c %D%/settings.h \
	%D%/start_files.c %D%/start_files.h \
	%D%/surface.c %D%/surface.h
libcommand_la_SOURCES += %D%/summary.c %D%/summary.h
