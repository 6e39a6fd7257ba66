#include "device/kernel_source.h"

#include "base/alloc.h"
#include "base/system.h"
#include "base/vfs.h"

#include <string.h>
#include <xxhash.h>

enum {
    MAX_SOURCE_SIZE = 1 << 20,
    MAX_FOLDER_DEPTH = 3,
    MAX_INCLUDE_DEPTH = 16,
};

bool kernel_sources_find(file_path *folder, mote_error *err)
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

static bool add_file(kernel_sources *all, const char *file, const char *name, mote_error *err)
{
    kernel_file *files = grow_array(all->files, &all->capacity, all->count + 1, sizeof *files, err);
    TRY(files);
    all->files = files;
    kernel_file *added = &files[all->count++];
    size_t size;
    added->name = copy_string(name, err);
    added->text = file_read_all(file, MAX_SOURCE_SIZE, &size, err);
    return added->name && added->text;
}

/* `name` is a file or folder below the kernels' folder, or empty for that itself. */
static bool add_tree(kernel_sources *all, const char *name, int depth, mote_error *err)
{
    file_path file;
    TRY(path_join(&file, all->folder.text, name, err));
    if (path_is_file(file.text) && (path_has_ending(name, ".cl") || path_has_ending(name, ".h")))
        return add_file(all, file.text, name, err);
    if (!path_is_folder(file.text) || depth > MAX_FOLDER_DEPTH)
        return true;
    folder_listing listing;
    bool ok = folder_list(file.text, &listing, err);
    for (size_t i = 0; ok && i < listing.count; i++)
        ok = path_join(&file, name, listing.names[i], err) &&
             add_tree(all, file.text, depth + 1, err);
    folder_listing_free(&listing);
    return ok;
}

static bool refuse_missing(const kernel_sources *all, const char *name, mote_error *err)
{
    return FAIL_DATA(err,
                     "the kernel source %s/%s is missing; reinstall mote, or set MOTE_KERNEL_DIR "
                     "to its cl folder",
                     all->folder.text, name);
}

bool kernel_sources_read(kernel_sources *all, mote_error *err)
{
    static const char landmark[] = "base/prelude.h";
    file_path file;
    TRY(kernel_sources_find(&all->folder, err) &&
        path_join(&file, all->folder.text, landmark, err));
    return path_is_file(file.text) ? add_tree(all, "", 0, err) : refuse_missing(all, landmark, err);
}

void kernel_sources_free(kernel_sources *all)
{
    for (size_t i = 0; i < all->count; i++) {
        free(all->files[i].name);
        free(all->files[i].text);
    }
    free(all->files);
    *all = (kernel_sources){0};
}

static const char *find_text(const kernel_sources *all, const char *name)
{
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->files[i].name, name) == 0)
            return all->files[i].text;
    return NULL;
}

static bool ends_branch(const char *line)
{
    return strncmp(line, "#el", strlen("#el")) == 0 ||
           strncmp(line, "#endif", strlen("#endif")) == 0;
}

static bool expand(const kernel_sources *all, const char *name, int depth, text_buffer *source,
                   mote_error *err)
{
    static const char directive[] = "#include \"";
    const char *line = find_text(all, name);
    if (!line)
        return refuse_missing(all, name, err);
    if (depth > MAX_INCLUDE_DEPTH)
        return FAIL_DATA(err, "%s/%s includes itself; reinstall mote", all->folder.text, name);
    text_add(source, "#line 1 \"%s\"\n", name);
    for (int number = 1; *line; number++) {
        size_t length = strcspn(line, "\n");
        if (strncmp(line, directive, strlen(directive)) == 0) {
            const char *quoted = line + strlen(directive);
            file_path included;
            TRY(path_format(&included, err, "%.*s", (int)strcspn(quoted, "\"\n"), quoted) &&
                expand(all, included.text, depth + 1, source, err));
            text_add(source, "#line %d \"%s\"\n", number + 1, name);
        } else {
            text_add(source, "%.*s\n", (int)length, line);
            /* A branch that was skipped may have held an include, and the #line after it. */
            if (ends_branch(line))
                text_add(source, "#line %d \"%s\"\n", number + 1, name);
        }
        line += length + (line[length] != '\0');
    }
    return true;
}

static bool choose_file(const kernel_sources *all, const char *name, kernel_family family,
                        file_path *file, mote_error *err)
{
    TRY(path_format(file, err, "%s_%s.cl", name, kernel_family_name(family)));
    return find_text(all, file->text) || path_format(file, err, "%s.cl", name);
}

uint64_t kernel_sources_hash(const kernel_sources *all)
{
    uint64_t hash = 0;
    for (const kernel_file *file = all->files; file < all->files + all->count; file++) {
        hash = XXH3_64bits_withSeed(file->name, strlen(file->name), hash);
        hash = XXH3_64bits_withSeed(file->text, strlen(file->text), hash);
    }
    return hash;
}

bool kernel_sources_have(const kernel_sources *all, const char *name, kernel_family family)
{
    mote_error ignored;
    file_path file;
    return choose_file(all, name, family, &file, &ignored) && find_text(all, file.text);
}

bool kernel_sources_list(const kernel_sources *all, kernel_family family, folder_listing *programs,
                         mote_error *err)
{
    *programs = (folder_listing){allocate(all->count, sizeof(char *), err), 0};
    TRY(programs->names);
    for (size_t i = 0; i < all->count; i++) {
        const char *file = all->files[i].name;
        if (!path_has_ending(file, ".cl"))
            continue;
        bool has_family = path_has_ending(file, "_gpu.cl") || path_has_ending(file, "_cpu.cl");
        size_t length = strlen(file) - strlen(has_family ? "_gpu.cl" : ".cl");
        file_path name;
        file_path chosen;
        TRY(path_format(&name, err, "%.*s", (int)length, file) &&
            choose_file(all, name.text, family, &chosen, err));
        if (strcmp(chosen.text, file) != 0)
            continue;
        programs->names[programs->count] = copy_string(name.text, err);
        TRY(programs->names[programs->count++]);
    }
    return true;
}

bool kernel_sources_join(const kernel_sources *all, const char *name, kernel_family family,
                         text_buffer *source, mote_error *err)
{
    file_path file;
    return choose_file(all, name, family, &file, err) && expand(all, file.text, 0, source, err) &&
           text_check(source, err);
}
