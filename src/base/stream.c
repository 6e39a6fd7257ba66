#include "base/stream.h"

#include "base/alloc.h"
#include "base/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 1 << 16
};

bool stream_is_standard(const char *name)
{
    return strcmp(name, "-") == 0;
}

/* The file vanishes with its descriptor, however the process ends. */
static bool create_nameless(output_file *file, mote_error *err)
{
    file_path folder;
    TRY(scratch_folder_create(&folder, err));
    bool ok = path_join(&file->name, folder.text, "scratch", err);
    if (ok) {
        file->descriptor = open(file->name.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        ok = file->descriptor >= 0 || FAIL_SYSTEM(err, errno, "create", file->name.text);
    }
    scratch_folder_remove(&folder);
    return ok;
}

bool stream_open_scratch(output_file *writer, input_file *reader, mote_error *err)
{
    *writer = (output_file){0};
    TRY(create_nameless(writer, err));
    *reader = (input_file){true, writer->descriptor, .name = writer->name};
    return true;
}

static bool copy_to_end(int from, input_file *file, output_file *copy, mote_error *err)
{
    for (char chunk[CHUNK_SIZE];;) {
        ssize_t got = read(from, chunk, sizeof chunk);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return FAIL_SYSTEM(err, errno, "read", file->name.text);
        size_t size = got > 0 ? (size_t)got : 0;
        if (!output_write(copy, chunk, size, err))
            return FAIL_DATA(err, "%s (%s is copied there; TMPDIR names another place)",
                             err->message, file->name.text);
        file->size += size;
    }
}

static bool adopt(int descriptor, input_file *file, mote_error *err)
{
    struct stat facts;
    if (fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) &&
        lseek(descriptor, 0, SEEK_CUR) == 0) {
        file->size = (uint64_t)facts.st_size;
        file->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
        file->is_open = file->descriptor >= 0;
        return file->is_open || FAIL_SYSTEM(err, errno, "open", file->name.text);
    }
    output_file copy = {0};
    TRY(create_nameless(&copy, err));
    file->descriptor = copy.descriptor;
    file->is_open = true;
    if (!copy_to_end(descriptor, file, &copy, err))
        input_close(file);
    return file->is_open;
}

static bool unpack_entry(input_file *file, mote_error *err)
{
    input_file entry = *file;
    output_file copy = {0};
    file->entry = NULL;
    file->is_open = create_nameless(&copy, err);
    file->descriptor = copy.descriptor;
    if (file->is_open && !output_copy(&entry, &copy, err))
        input_close(file);
    input_close(&entry);
    return file->is_open;
}

bool stream_open_input(input_file *file, const char *name, bool *is_nameless, mote_error *err)
{
    *file = (input_file){0};
    *is_nameless = true;
    if (stream_is_standard(name)) {
        if (isatty(STDIN_FILENO))
            return FAIL_USAGE(err, "standard input is a terminal; pipe a file in, or name one");
        return path_format(&file->name, err, "standard input") && adopt(STDIN_FILENO, file, err);
    }
    struct stat facts;
    if (stat(name, &facts) != 0 || !S_ISFIFO(facts.st_mode)) {
        TRY(input_open(file, name, err));
        *is_nameless = file->entry != NULL;
        return !file->entry || unpack_entry(file, err);
    }
    int descriptor = open(name, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return FAIL_SYSTEM(err, errno, "open", name);
    bool ok = path_format(&file->name, err, "%s", name) && adopt(descriptor, file, err);
    close(descriptor);
    return ok;
}

bool stream_open_output(output_file *file, const char *name, mote_error *err)
{
    if (!stream_is_standard(name))
        return output_open(file, name, err);
    if (isatty(STDOUT_FILENO))
        return FAIL_USAGE(err, "standard output is a terminal; redirect it, or name a file");
    *file = (output_file){.descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0),
                          .name = {"standard output"}};
    return file->descriptor >= 0 || FAIL_SYSTEM(err, errno, "write", file->name.text);
}
