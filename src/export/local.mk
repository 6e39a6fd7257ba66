libinternal_la_SOURCES += \
	%D%/convert.c %D%/convert.h \
	%D%/job.c %D%/job.h \
	%D%/options.h \
	%D%/page_output.c %D%/page_output.h \
	%D%/photo_edits.c %D%/photo_edits.h \
	%D%/splat_output.c %D%/splat_output.h \
	%D%/surface_output.c %D%/surface_output.h \
	%D%/web_page.c %D%/web_page.h
