#include "device/kernel_source.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/system.h"

#include <string.h>

enum {
    MAX_SOURCE_SIZE = 1 << 20,
    MAX_INCLUDE_DEPTH = 16,
};

static bool find_folder(file_path *folder, mote_error *err)
{
    /* The link that make leaves beside an uninstalled program, then a relocated installation. */
    static const char *const beside_program[] = {".mote-kernels", "../share/mote/cl"};
    const char *chosen = system_variable("MOTE_KERNEL_DIR");
    file_path home;
    if (!chosen && system_program_path(&home)) {
        path_parent(&home, home.text);
        for (size_t i = 0; i < COUNT_OF(beside_program); i++)
            if (path_join(folder, home.text, beside_program[i], err) &&
                path_is_folder(folder->text))
                return true;
    }
    return path_format(folder, err, "%s", chosen ? chosen : KERNEL_INSTALL_DIR);
}

static bool expand(const char *folder, const char *name, int depth, text_buffer *source,
                   mote_error *err);

static bool expand_lines(const char *folder, const char *name, char *text, int depth,
                         text_buffer *source, mote_error *err)
{
    static const char directive[] = "#include \"";
    text_add(source, "#line 1 \"%s\"\n", name);
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        char *next = text + length + (text[length] != '\0');
        if (strncmp(text, directive, strlen(directive)) == 0) {
            char *included = text + strlen(directive);
            included[strcspn(included, "\"\n")] = '\0';
            TRY(expand(folder, included, depth + 1, source, err));
            text_add(source, "#line %d \"%s\"\n", number + 1, name);
        } else {
            text_add(source, "%.*s\n", (int)length, text);
        }
        text = next;
    }
    return true;
}

static bool expand(const char *folder, const char *name, int depth, text_buffer *source,
                   mote_error *err)
{
    file_path file;
    TRY(path_join(&file, folder, name, err));
    if (depth > MAX_INCLUDE_DEPTH)
        return FAIL_DATA(err, "%s includes itself; restore the kernel sources", file.text);
    if (!path_is_file(file.text))
        return FAIL_DATA(err,
                         "the kernel source %s is missing; reinstall mote, or set MOTE_KERNEL_DIR "
                         "to its cl folder",
                         file.text);
    size_t size;
    char *text = file_read_all(file.text, MAX_SOURCE_SIZE, &size, err);
    bool ok = text && expand_lines(folder, name, text, depth, source, err);
    free(text);
    return ok;
}

bool kernel_source_expect_installed(mote_error *err)
{
    file_path folder;
    text_buffer source = {0};
    bool ok = find_folder(&folder, err) && expand(folder.text, "base/prelude.h", 0, &source, err);
    text_free(&source);
    return ok;
}

bool kernel_source_load(const char *name, kernel_family family, text_buffer *source,
                        mote_error *err)
{
    file_path folder;
    file_path relative;
    file_path file;
    TRY(find_folder(&folder, err));
    TRY(path_format(&relative, err, "%s_%s.cl", name, kernel_family_name(family)));
    TRY(path_join(&file, folder.text, relative.text, err));
    if (!path_is_file(file.text))
        TRY(path_format(&relative, err, "%s.cl", name));
    return expand(folder.text, relative.text, 0, source, err) && text_check(source, err);
}
