libinternal_la_SOURCES += \
	%D%/arguments.c %D%/arguments.h \
	%D%/assignments.c %D%/assignments.h \
	%D%/config.c %D%/config.h \
	%D%/ini.c %D%/ini.h \
	%D%/setting.c %D%/setting.h
