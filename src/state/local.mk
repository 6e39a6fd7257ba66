libinternal_la_SOURCES += \
	%D%/budget.c %D%/budget.h \
	%D%/state.c %D%/state.h
