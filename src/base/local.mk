libinternal_la_SOURCES += \
	%D%/alloc.c %D%/alloc.h \
	%D%/archive.c %D%/archive.h \
	%D%/archive_index.c %D%/archive_index.h \
	%D%/embedded.h \
	%D%/error.c %D%/error.h \
	%D%/file.c %D%/file.h \
	%D%/file_hash.c %D%/file_hash.h \
	%D%/half.h \
	%D%/folder.c %D%/folder.h \
	%D%/host_memory.c %D%/host_memory.h \
	%D%/index_map.c %D%/index_map.h \
	%D%/link.c %D%/link.h \
	%D%/lock.c %D%/lock.h \
	%D%/number.c %D%/number.h \
	%D%/path.c %D%/path.h \
	%D%/permissions.c %D%/permissions.h \
	%D%/portable_math.c %D%/portable_math.h \
	%D%/process.c %D%/process.h \
	%D%/random.c %D%/random.h \
	%D%/stream.c %D%/stream.h \
	%D%/system.c %D%/system.h \
	%D%/text.c %D%/text.h \
	%D%/thread.c %D%/thread.h \
	%D%/vfs.c %D%/vfs.h \
	%D%/words.c %D%/words.h \
	%D%/zip_writer.c %D%/zip_writer.h
libcommand_la_SOURCES += %D%/network.c %D%/network.h %D%/reexec.c %D%/reexec.h
