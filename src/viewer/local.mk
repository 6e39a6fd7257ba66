libcommand_la_SOURCES += \
	%D%/access.c %D%/access.h \
	%D%/tasks.c %D%/tasks.h \
	%D%/http.c %D%/http.h \
	%D%/paint.c %D%/paint.h \
	%D%/query.c %D%/query.h

# What has no unit test is the program's alone.
mote_SOURCES += \
	%D%/status.c %D%/status.h \
	%D%/command_words.c %D%/command_words.h \
	%D%/download.c %D%/download.h \
	%D%/download_route.c \
	%D%/frame.c \
	%D%/internal.h \
	%D%/metrics_route.c \
	%D%/picture_routes.c \
	%D%/routes.c \
	%D%/scene_route.c \
	%D%/server.c %D%/server.h \
	%D%/viewer.c %D%/viewer.h \
	%D%/training.c

page_files = \
	%D%/page/api.js \
	%D%/page/box.js \
	%D%/page/camera.js \
	%D%/page/choices.js \
	%D%/page/commands.js \
	%D%/page/controls.js \
	%D%/page/crop.js \
	%D%/page/dom.js \
	%D%/page/download.js \
	%D%/page/farewell.js \
	%D%/page/format.js \
	%D%/page/frames.js \
	%D%/page/frusta.js \
	%D%/page/gestures.js \
	%D%/page/icons.svg \
	%D%/page/index.html \
	%D%/page/keys.js \
	%D%/page/logo.svg \
	%D%/page/main.js \
	%D%/page/measure.js \
	%D%/page/model.js \
	%D%/page/number-field.js \
	%D%/page/overlay.js \
	%D%/page/panel.css \
	%D%/page/path-file.js \
	%D%/page/path.js \
	%D%/page/photos.js \
	%D%/page/plot.js \
	%D%/page/progress.js \
	%D%/page/rig.js \
	%D%/page/spline.js \
	%D%/page/stage.css \
	%D%/page/status.js \
	%D%/page/style.css \
	%D%/page/tabs.js \
	%D%/page/toolbar.js \
	%D%/page/vector.js \
	%D%/page/wipe.js

standalone_files = \
	%D%/standalone/blend.frag \
	%D%/standalone/blend.vert \
	%D%/standalone/cover.vert \
	%D%/standalone/gl.js \
	%D%/standalone/main.js \
	%D%/standalone/painter.js \
	%D%/standalone/present.frag \
	%D%/standalone/project.frag \
	%D%/standalone/receive.js \
	%D%/standalone/renderer.js \
	%D%/standalone/scene.css \
	%D%/standalone/scene.html \
	%D%/standalone/sog.js \
	%D%/standalone/sorter.js

nodist_mote_SOURCES = %D%/page_files.c
nodist_libinternal_la_SOURCES = %D%/standalone_files.c
%D%/page_files.c: %D%/embed %D%/local.mk $(page_files)
	$(AM_V_GEN)$(MKDIR_P) %D% && (cd "$(srcdir)" && %D%/embed page_files $(page_files)) \
	    >$@.partial && mv $@.partial $@
%D%/scene.html: %D%/bundle.awk $(page_files) $(standalone_files)
	$(AM_V_GEN)$(MKDIR_P) %D% && \
	    $(AWK) -f "$(srcdir)/%D%/bundle.awk" "$(srcdir)/%D%/standalone/scene.html" >$@.partial && \
	    mv $@.partial $@
%D%/standalone_files.c: %D%/embed %D%/scene.html
	$(AM_V_GEN)"$(srcdir)/%D%/embed" standalone_files %D%/scene.html >$@.partial && mv $@.partial $@
CLEANFILES += %D%/page_files.c %D%/scene.html %D%/standalone_files.c
EXTRA_DIST += %D%/bundle.awk %D%/embed %D%/tsconfig.json $(page_files) $(standalone_files)
EXTRA_DIST += bench/viewer-cost bench/viewer-frames
