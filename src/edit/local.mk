libinternal_la_SOURCES += \
	%D%/detached.c %D%/detached.h \
	%D%/edit.c %D%/edit.h %D%/editor.c %D%/editor.h %D%/filter.c %D%/filter.h \
	%D%/framing.c %D%/framing.h %D%/levelling.c %D%/levelling.h %D%/merge.c %D%/merge.h \
	%D%/selection.c %D%/selection.h %D%/source.c %D%/source.h \
	%D%/transform.c %D%/transform.h

EXTRA_DIST += bench/edits
