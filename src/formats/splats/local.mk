libinternal_la_SOURCES += \
	%D%/axes.c %D%/codebook.c %D%/codebook.h %D%/codec.h \
	%D%/colour_space.c %D%/colour_space.h %D%/comments.c %D%/compressed_ply.h \
	%D%/compressed_ply_read.c %D%/compressed_ply_write.c %D%/decimate.c %D%/decimate.h \
	%D%/dot_splat.c \
	%D%/extras.c %D%/extras.h %D%/format.c %D%/format.h %D%/georeference.c %D%/glb.h \
	%D%/glb_accessor.c %D%/glb_buffers.c %D%/glb_primitive.c %D%/glb_read.c %D%/glb_scene.c \
	%D%/glb_transform.c %D%/glb_write.c %D%/ksplat.c %D%/packing.h \
	%D%/palette.c %D%/palette.h %D%/plain_ply.c %D%/ply_header.c %D%/ply_header.h \
	%D%/read.c %D%/read.h %D%/regions.c %D%/regions.h \
	%D%/sh_rotation.c %D%/sh_rotation.h %D%/sog.h %D%/sog_bands.c \
	%D%/sog_read.c %D%/sog_store.c %D%/sog_write.c %D%/spz.h %D%/spz_pack.c %D%/spz_read.c \
	%D%/spz_unpack.c %D%/spz_write.c %D%/streamed_sog.c %D%/write.c %D%/write.h
