mote_SOURCES += \
	%D%/bench.c \
	%D%/cells.c \
	%D%/cli.h \
	%D%/comparison.c %D%/comparison.h \
	%D%/config.c \
	%D%/convert.c \
	%D%/devices.c \
	%D%/equal_bytes.c %D%/equal_bytes.h \
	%D%/eval.c \
	%D%/export.c \
	%D%/info.c %D%/info.h \
	%D%/info_dataset.c \
	%D%/info_mesh.c \
	%D%/info_model.c \
	%D%/main.c \
	%D%/options.c %D%/options.h \
	%D%/output.c %D%/output.h \
	%D%/prepare.c \
	%D%/progress.c %D%/progress.h \
	%D%/recovery.c %D%/recovery.h \
	%D%/render.c \
	%D%/selftest.c \
	%D%/signals.c %D%/signals.h \
	%D%/train.c \
	%D%/tune.c \
	%D%/view.c %D%/view.h
mote_LDADD = libcommand.la libinternal.la

commands = bench cells config convert devices eval export info prepare render resume selftest train \
	tune view

install-exec-hook:
	cd "$(DESTDIR)$(bindir)" && for command in $(commands); do \
	    rm -f mote-$$command$(EXEEXT) && $(LN_S) mote$(EXEEXT) mote-$$command$(EXEEXT) || exit; \
	done

uninstall-hook:
	for command in $(commands); do rm -f "$(DESTDIR)$(bindir)/mote-$$command$(EXEEXT)"; done
