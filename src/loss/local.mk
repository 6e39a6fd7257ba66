libinternal_la_SOURCES += \
	%D%/surface_loss.c %D%/surface_loss.h \
	%D%/image_loss.c %D%/image_loss.h \
	%D%/outliers.c %D%/outliers.h \
	%D%/robust.c %D%/robust.h \
	%D%/training_loss.c %D%/training_loss.h
