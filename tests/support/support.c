#include "support/support.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/system.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

mote_error test_error;

static file_path scratch_folder;

void fail_at(const char *file, int line, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprint_error(format, args);
    va_end(args);
    print_error("\n");
    _fail(file, line);
    abort();
}

void check_refusal(bool refused, mote_status status, const char *const *fragments, const char *file,
                   int line)
{
    if (!refused)
        fail_at(file, line, "the call succeeded");
    if (test_error.status != status)
        fail_at(file, line, "status %d, not %d: %s", test_error.status, status, test_error.message);
    for (; *fragments; fragments++)
        if (!strstr(test_error.message, *fragments))
            fail_at(file, line, "\"%s\" is not in: %s", *fragments, test_error.message);
    test_error = (mote_error){0};
}

bool is_close(double actual, double expected, double tolerance)
{
    return fabs(actual - expected) <= tolerance;
}

void check_close(double actual, double expected, double tolerance, const char *what,
                 const char *file, int line)
{
    if (!is_close(actual, expected, tolerance))
        fail_at(file, line, "%s is %.9g, not %.9g within %.3g", what, actual, expected, tolerance);
}

static int remove_entry(const char *name, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(name);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder.text, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

file_path scratch_path(const char *name)
{
    if (!scratch_folder.text[0]) {
        const char *temporary = system_variable("TMPDIR");
        assert_ok(path_join(&scratch_folder, temporary ? temporary : "/tmp", "mote-test-XXXXXX",
                            &test_error));
        assert_non_null(mkdtemp(scratch_folder.text));
        atexit(remove_scratch_folder);
    }
    file_path path;
    file_path parent;
    assert_ok(path_join(&path, scratch_folder.text, name, &test_error));
    path_parent(&parent, path.text);
    assert_ok(folder_create(parent.text, &test_error));
    return path;
}

file_path scratch_file(const char *name, const void *data, size_t size)
{
    file_path path = scratch_path(name);
    assert_ok(file_write_all(path.text, data, size, &test_error));
    return path;
}

file_path scratch_text(const char *name, const char *text)
{
    return scratch_file(name, text, strlen(text));
}

file_path real_data(const char *name)
{
    const char *folder = system_variable("MOTE_TEST_DATA");
    file_path path = {""};
    if (folder)
        assert_ok(path_join(&path, folder, name, &test_error));
    else
        skip();
    return path;
}
