libcommand_la_SOURCES += \
	%D%/bench.c %D%/bench.h \
	%D%/scene.c %D%/scene.h \
	%D%/tune.c %D%/tune.h
