#include "device/missing_driver.h"

#include "base/alloc.h"
#include "base/system.h"
#include "base/text.h"
#include "base/vfs.h"

#include <stdio.h>
#include <string.h>

#define VENDORS_FOLDER "/etc/OpenCL/vendors"

enum {
    PCI_CLASS_DISPLAY = 0x03,
};

typedef struct driver_stack {
    uint32_t vendor;
    const char *modules[2];     /* the kernel's drivers that OpenCL works over */
    const char *module_package; /* what to install if neither has the card */
    const char *icd_prefixes[2];
    const char *icd_package;
    const char *control_node; /* that the maker's own driver opens */
    const char *masks[2];     /* variables that hide cards from it */
    const char *mesa_name;    /* in RUSTICL_ENABLE; NULL if Mesa is no option */
} driver_stack;

static const driver_stack stacks[] = {
    {VENDOR_NVIDIA,
     {"nvidia"},
     "nvidia-driver and nvidia-opencl-icd (Ubuntu: ubuntu-drivers install)",
     {"nvidia"},
     "nvidia-opencl-icd (Ubuntu: the libnvidia-compute of your driver's version)",
     "/dev/nvidiactl",
     {"CUDA_VISIBLE_DEVICES"},
     NULL},
    {VENDOR_AMD,
     {"amdgpu"},
     "firmware-amd-graphics (Ubuntu: linux-firmware) and a recent kernel",
     {"amdocl"},
     "rocm-opencl-icd, or else mesa-opencl-icd and set RUSTICL_ENABLE=radeonsi",
     "/dev/kfd",
     {"ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"},
     "radeonsi"},
    {VENDOR_INTEL,
     {"i915", "xe"},
     "firmware-misc-nonfree (Ubuntu: linux-firmware) and a recent kernel",
     {"intel.icd", "intel_legacy"}, /* intel64.icd is for the CPU */
     "intel-opencl-icd",
     NULL,
     {"ZE_AFFINITY_MASK"},
     "iris"},
};

typedef struct card {
    file_path folder;
    const driver_stack *stack;
    text_buffer advice;
} card;

static unsigned long read_number(const card *gpu, const char *attribute)
{
    mote_error ignored;
    file_path file;
    uint64_t number = 0;
    if (path_join(&file, gpu->folder.text, attribute, &ignored))
        system_read_number(file.text, NULL, &number);
    return number;
}

/* The first entry of a folder whose name starts so. */
static bool find_entry(const char *folder, const char *prefix, file_path *name)
{
    mote_error ignored;
    folder_listing listing;
    bool found = false;
    TRY(prefix && folder_list(folder, &listing, &ignored));
    for (size_t i = 0; i < listing.count && !found; i++)
        found = strncmp(listing.names[i], prefix, strlen(prefix)) == 0 &&
                path_format(name, &ignored, "%s", listing.names[i]);
    folder_listing_free(&listing);
    return found;
}

static bool has_icd(const char *prefix)
{
    file_path name;
    return find_entry(system_path(VENDORS_FOLDER).text, prefix, &name);
}

static bool has_vendor_icd(const card *gpu)
{
    return has_icd(gpu->stack->icd_prefixes[0]) || has_icd(gpu->stack->icd_prefixes[1]);
}

/* Each of these gives its advice and returns true, if it has found the cause. */

static bool lacks_module(card *gpu)
{
    const driver_stack *stack = gpu->stack;
    mote_error ignored;
    file_path link;
    file_path target;
    bool is_bound = path_join(&link, gpu->folder.text, "driver", &ignored) &&
                    path_absolute(&target, link.text, &ignored);
    const char *module = is_bound ? path_base_name(target.text) : "none";
    for (size_t i = 0; i < COUNT_OF(stack->modules); i++)
        if (stack->modules[i] && strcmp(module, stack->modules[i]) == 0)
            return false;
    text_add(&gpu->advice, "its kernel driver is %s, not %s; ", module, stack->modules[0]);
    if (strcmp(module, "vfio-pci") == 0)
        text_add(&gpu->advice, "take it back from the virtual machines");
    else
        text_add(&gpu->advice, "install %s, and reboot", stack->module_package);
    return true;
}

static bool lacks_access_to(card *gpu, const char *node)
{
    file_path path = system_path("%s", node);
    file_facts facts;
    char group[64];
    if (!file_describe(path.text, &facts)) {
        text_add(&gpu->advice, "%s is missing; in a container, pass it in (docker run %s%s)", node,
                 gpu->stack->vendor == VENDOR_NVIDIA ? "--gpus all" : "--device ",
                 gpu->stack->vendor == VENDOR_NVIDIA ? "" : node);
        return true;
    }
    if (path_is_writable(path.text))
        return false;
    system_group_name(facts.group, group, sizeof group);
    if (facts.group == 0)
        text_add(&gpu->advice, "only root may open %s; give it to the group render, and join that",
                 node);
    else
        text_add(&gpu->advice,
                 "you may not open %s; join the group %s (sudo usermod -aG %s $USER), and log in "
                 "again",
                 node, group, group);
    return true;
}

static bool lacks_access(card *gpu)
{
    const driver_stack *stack = gpu->stack;
    mote_error ignored;
    file_path folder;
    file_path node;
    if (stack->mesa_name && path_join(&folder, gpu->folder.text, "drm", &ignored) &&
        find_entry(folder.text, "renderD", &node) &&
        path_join(&node, "/dev/dri", node.text, &ignored) && lacks_access_to(gpu, node.text))
        return true;
    return stack->control_node && has_vendor_icd(gpu) && lacks_access_to(gpu, stack->control_node);
}

static bool is_masked(card *gpu)
{
    const char *variables[] = {gpu->stack->masks[0], gpu->stack->masks[1], "OCL_ICD_VENDORS"};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        /* An empty mask hides every card. */
        if (variables[i] && getenv(variables[i])) {
            text_add(&gpu->advice, "%s may be hiding it; unset that variable", variables[i]);
            return true;
        }
    return false;
}

static bool is_off_in_mesa(card *gpu)
{
    const char *name = gpu->stack->mesa_name;
    const char *enabled = system_variable("RUSTICL_ENABLE");
    if (!name || !has_icd("rusticl") || (enabled && strstr(enabled, name)))
        return false;
    text_add(&gpu->advice, "Mesa offers it only on request; set RUSTICL_ENABLE=%s", name);
    return true;
}

static void diagnose(card *gpu)
{
    if (lacks_module(gpu) || lacks_access(gpu))
        return;
    bool has_own_driver = has_vendor_icd(gpu);
    if ((has_own_driver && is_masked(gpu)) || is_off_in_mesa(gpu))
        return;
    if (has_own_driver)
        text_add(&gpu->advice, "its OpenCL driver does not offer it; reboot if that was just "
                               "updated, or install a version that supports this card");
    else
        text_add(&gpu->advice, "it has no OpenCL driver; install %s", gpu->stack->icd_package);
}

/* OpenCL 1.2 does not tell a device's place on the bus, so cards are matched by vendor. */
static bool is_offered(const device_list *list, uint32_t vendor)
{
    for (size_t i = 0; i < list->count; i++) {
        const device_info *info = &list->devices[i];
        if (info->vendor->id == vendor && strcmp(info->type, "gpu") == 0 && !info->problem)
            return true;
    }
    return false;
}

static void examine(const device_list *list, card *gpu, missing_drivers *missing)
{
    if (read_number(gpu, "class") >> 16 != PCI_CLASS_DISPLAY)
        return;
    unsigned long vendor = read_number(gpu, "vendor");
    for (size_t i = 0; i < COUNT_OF(stacks); i++)
        if (stacks[i].vendor == vendor)
            gpu->stack = &stacks[i];
    if (!gpu->stack || is_offered(list, gpu->stack->vendor))
        return;
    diagnose(gpu);
    snprintf(missing->advice[missing->count++], sizeof *missing->advice,
             "the %s GPU at %.32s cannot be used: %s",
             gpu_vendor_find(gpu->stack->vendor, "")->name, path_base_name(gpu->folder.text),
             text_string(&gpu->advice));
    text_free(&gpu->advice);
}

void missing_drivers_find(const device_list *list, missing_drivers *missing)
{
    mote_error ignored;
    file_path bus = system_path("/sys/bus/pci/devices");
    folder_listing slots;
    missing->count = 0;
    if (!folder_list(bus.text, &slots, &ignored))
        return;
    /* From the last, because the first slots hold the integrated GPU, which matters least. */
    for (size_t i = slots.count; i-- > 0 && missing->count < COUNT_OF(missing->advice);) {
        card gpu = {0};
        if (path_join(&gpu.folder, bus.text, slots.names[i], &ignored))
            examine(list, &gpu, missing);
    }
    folder_listing_free(&slots);
}

void unlisted_driver_offer(void)
{
    static const char library[] = "libnvidia-opencl.so.1";
    mote_error ignored;
    folder_listing listing = {0};
    bool is_listed = system_variable("OCL_ICD_VENDORS") || system_variable("OPENCL_VENDOR_PATH");
    if (folder_list(system_path(VENDORS_FOLDER).text, &listing, &ignored))
        for (size_t i = 0; i < listing.count; i++)
            is_listed = is_listed || path_has_ending(listing.names[i], ".icd");
    folder_listing_free(&listing);
    if (!is_listed && library_find(library, "clGetExtensionFunctionAddress", &ignored))
        setenv("OCL_ICD_VENDORS", library, 1);
}

static bool driver_loads(const char *icd_file, mote_error *err)
{
    size_t size;
    char *library = file_read_all(icd_file, PATH_SIZE, &size, err);
    TRY(library);
    library[strcspn(library, "\r\n")] = '\0';
    bool ok = library_find(library, "clGetExtensionFunctionAddress", err);
    free(library);
    return ok;
}

bool installed_drivers_load(mote_error *err)
{
    /* It names another folder, or the one file to use. */
    const char *chosen = system_variable("OCL_ICD_VENDORS");
    file_path folder = system_path(VENDORS_FOLDER), file;
    if (chosen && path_is_folder(chosen)) {
        TRY(path_format(&folder, err, "%s", chosen));
        chosen = NULL;
    }
    folder_listing listing = {0};
    bool ok = !path_is_folder(folder.text) || folder_list(folder.text, &listing, err);
    for (size_t i = 0; ok && i < listing.count; i++) {
        const char *name = listing.names[i];
        if (path_has_ending(name, ".icd") && (!chosen || strcmp(name, path_base_name(chosen)) == 0))
            ok = path_join(&file, folder.text, name, err) &&
                 (driver_loads(file.text, err) ||
                  FAIL(err, MOTE_ERROR_DEVICE, "the OpenCL driver of %s cannot be loaded (%s); %s",
                       file.text, err->message,
                       host_memory_limit() < UINT64_MAX ? memory_remedy() : "reinstall it"));
    }
    folder_listing_free(&listing);
    return ok;
}
