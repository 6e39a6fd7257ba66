libinternal_la_SOURCES += \
	%D%/data.c \
	%D%/model.c %D%/model.h \
	%D%/options.c %D%/options.h
