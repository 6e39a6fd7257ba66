libinternal_la_SOURCES += \
	%D%/batch.c \
	%D%/densify.c \
	%D%/exchange.c \
	%D%/mcmc.c \
	%D%/rasteriser.c %D%/rasteriser.h \
	%D%/refine.c %D%/refine.h \
	%D%/schedule.c \
	%D%/selftest/rasteriser.c \
	%D%/selftest/reference.c %D%/selftest/reference.h \
	%D%/selftest/refine.c \
	%D%/selftest/step.c \
	%D%/selftest/worked_step.c %D%/selftest/worked_step.h \
	%D%/settings.c %D%/settings.h \
	%D%/splat.c %D%/splat.h \
	%D%/start.c \
	%D%/step.c
