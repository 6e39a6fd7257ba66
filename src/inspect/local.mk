libcommand_la_SOURCES += \
	%D%/canvas.c %D%/canvas.h %D%/plot.c %D%/summary.c %D%/summary.h
