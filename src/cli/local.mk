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
	%D%/export_surface.c %D%/export_surface.h \
	%D%/footage.c %D%/footage.h \
	%D%/info.c \
	%D%/info_dataset.c \
	%D%/info_mesh.c \
	%D%/info_model.c \
	%D%/main.c \
	%D%/options.c %D%/options.h \
	%D%/output.c %D%/output.h \
	%D%/page_output.c %D%/page_output.h \
	%D%/photo_edits.c %D%/photo_edits.h \
	%D%/prepare.c \
	%D%/progress.c %D%/progress.h \
	%D%/recovery.c %D%/recovery.h \
	%D%/render.c \
	%D%/render_map.c %D%/render_map.h \
	%D%/selftest.c \
	%D%/signals.c %D%/signals.h \
	%D%/splat_output.c %D%/splat_output.h \
	%D%/train.c \
	%D%/tune.c \
	%D%/view.c
mote_LDADD = libinternal.la

commands = bench cells config convert devices eval export info prepare render resume selftest train \
	tune view

install-exec-hook:
	cd "$(DESTDIR)$(bindir)" && for command in $(commands); do \
	    rm -f mote-$$command$(EXEEXT) && $(LN_S) mote$(EXEEXT) mote-$$command$(EXEEXT) || exit; \
	done

uninstall-hook:
	for command in $(commands); do rm -f "$(DESTDIR)$(bindir)/mote-$$command$(EXEEXT)"; done
