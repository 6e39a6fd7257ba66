dist_man_MANS = \
	%D%/libmote.3 \
	%D%/mote-bench.1 \
	%D%/mote-cells.1 \
	%D%/mote-config.1 \
	%D%/mote-convert.1 \
	%D%/mote-device-report.1 \
	%D%/mote-devices.1 \
	%D%/mote-eval.1 \
	%D%/mote-export.1 \
	%D%/mote-info.1 \
	%D%/mote-prepare.1 \
	%D%/mote-render.1 \
	%D%/mote-repeatability.7 \
	%D%/mote-resume.1 \
	%D%/mote-run.5 \
	%D%/mote-selftest.1 \
	%D%/mote-train.1 \
	%D%/mote-tune.1 \
	%D%/mote-view.1 \
	%D%/mote.1 \
	%D%/mote_network.3 \
	%D%/mote_train_hosted.3

# The settings are described by the tables that declare them.
nodist_man_MANS = %D%/mote.ini.5
noinst_PROGRAMS += %D%/settings-page
%C%_settings_page_SOURCES = %D%/settings-page.c
%C%_settings_page_LDADD = libinternal.la
%D%/mote.ini.5: %D%/mote.ini.5.in %D%/settings-page$(EXEEXT)
	$(AM_V_GEN)%D%/settings-page$(EXEEXT) <$(srcdir)/%D%/mote.ini.5.in >$@.partial && \
	    mv $@.partial $@
CLEANFILES += %D%/mote.ini.5
EXTRA_DIST += %D%/mote.ini.5.in
