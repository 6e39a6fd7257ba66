libinternal_la_SOURCES += \
	%D%/batch.c %D%/batch.h \
	%D%/branch_point.c %D%/branch_point.h \
	%D%/communicator.c %D%/communicator.h %D%/mpi_module.h \
	%D%/feed.c \
	%D%/heartbeat.c %D%/heartbeat.h \
	%D%/idle_settings.c %D%/idle_settings.h \
	%D%/loop.c %D%/loop.h \
	%D%/ranks.c %D%/ranks.h \
	%D%/resident_photos.c %D%/resident_photos.h \
	%D%/step.c %D%/step.h \
	%D%/surface_step.c %D%/surface_step.h \
	%D%/tensorboard.c %D%/tensorboard.h \
	%D%/trainer.c %D%/trainer.h
AM_CPPFLAGS += -DMODULE_INSTALL_DIR='"$(pkglibdir)"'

if HAVE_MPI
pkglib_LTLIBRARIES = mote-mpi.la
mote_mpi_la_SOURCES = %D%/mpi.c
mote_mpi_la_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS)
mote_mpi_la_LIBADD = $(MPI_LIBS)
mote_mpi_la_LDFLAGS = -module -avoid-version -no-undefined
endif
