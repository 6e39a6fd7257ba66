libinternal_la_SOURCES += \
	%D%/codec.h %D%/file.c %D%/file.h %D%/glb_read.c %D%/glb_write.c %D%/mesh.c %D%/mesh.h \
	%D%/obj_read.c %D%/obj_write.c %D%/ply.c %D%/stl.c
