#include "base/scratch_folder.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool scratch_folder_create(file_path *folder, mote_error *err)
{
    const char *parent = system_variable("TMPDIR") ? system_variable("TMPDIR") : "/tmp";
    bool ok =
        path_join(folder, parent, "mote-XXXXXX", err) &&
        (mkdtemp(folder->text) ||
         FAIL_DATA(err, "cannot make a folder in %s: %s; set TMPDIR to one that can be written",
                   parent, strerror(errno)));
    if (!ok)
        folder->text[0] = '\0';
    return ok;
}

void scratch_folder_remove(file_path *folder)
{
    folder_listing listing;
    mote_error ignored;
    if (folder->text[0] && folder_list(folder->text, &listing, &ignored)) {
        file_path file;
        for (size_t i = 0; i < listing.count; i++)
            if (path_join(&file, folder->text, listing.names[i], &ignored))
                file_remove(file.text, &ignored);
        folder_listing_free(&listing);
        rmdir(folder->text);
    }
    folder->text[0] = '\0';
}
