libinternal_la_SOURCES += \
	%D%/point_ply.c %D%/point_ply.h %D%/tiff_stream.c %D%/tiff_stream.h \
	%D%/camera_json.c %D%/camera_json.h \
	%D%/csv.c %D%/csv.h %D%/geotiff.c %D%/geotiff.h \
	%D%/depth_exr.c %D%/depth_image.c %D%/depth_image.h %D%/lzfse.c %D%/lzfse.h \
	%D%/image.c %D%/image.h %D%/image_codec.h \
	%D%/image_colour.c %D%/image_colour.h %D%/image_exif.c %D%/image_exif.h %D%/image_heif.c \
	%D%/image_jpeg.c %D%/image_jpeg_write.c %D%/image_kind.c %D%/image_png.c \
	%D%/image_tiff.c %D%/image_webp.c %D%/json.c %D%/json.h %D%/npy.c %D%/npy.h \
	%D%/npz.c %D%/npz.h %D%/ply.c %D%/ply.h %D%/reader.c %D%/reader.h \
	%D%/splat_file.c %D%/splat_file.h %D%/tensor_file.c %D%/tensor_file.h \
	%D%/xml.c %D%/xml.h

