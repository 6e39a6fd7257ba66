#include "device/driver_cache.h"

#include "base/folder.h"
#include "base/system.h"

#include <stdlib.h>

static bool usual_folder_is_writable(void)
{
    mote_error ignored;
    file_path root;
    file_path own;
    TRY(system_cache_folder(&root, &ignored) && folder_create(root.text, &ignored) &&
        path_join(&own, root.text, "pocl/kcache", &ignored));
    while (!path_exists(own.text))
        path_parent(&own, own.text);
    return path_is_folder(own.text) && path_is_writable(own.text);
}

void driver_cache_provide(void)
{
    static const char variable[] = "POCL_CACHE_DIR";
    file_path folder;
    if (!system_variable(variable) && !usual_folder_is_writable() &&
        system_private_folder("mote-pocl", &folder))
        setenv(variable, folder.text, 1);
}
