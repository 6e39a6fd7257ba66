#include "formats/splat_file.h"

#include "base/alloc.h"
#include "formats/splats/read.h"
#include "formats/splats/write.h"

#include <string.h>

void splat_header_drop_epsg(splat_header *header, const mote_log *log, const char *name,
                            const char *cause)
{
    if (header->epsg)
        notice(
            log,
            "%s: %s, so the coordinates are no longer those of EPSG:%u, and the code is left out",
            name, cause, header->epsg);
    header->epsg = 0;
}

static bool allocate_rows(float **array, uint32_t count, uint32_t width, mote_error *err)
{
    *array = allocate(count, width * sizeof **array, err);
    return *array != NULL;
}

bool splat_cloud_create(splat_cloud *cloud, const splat_header *header, mote_error *err)
{
    *cloud = (splat_cloud){.header = *header};
    uint32_t count = cloud->header.count;
    uint32_t degree = cloud->header.sh_degree;
    if (degree > SPLAT_FILE_MAX_SH_DEGREE)
        return FAIL_USAGE(err, "splats cannot have SH degree %u; choose 0 to %d", degree,
                          SPLAT_FILE_MAX_SH_DEGREE);
    bool ok = allocate_rows(&cloud->means, count, 3, err) &&
              allocate_rows(&cloud->scales, count, 3, err) &&
              allocate_rows(&cloud->rotations, count, 4, err) &&
              allocate_rows(&cloud->opacities, count, 1, err) &&
              allocate_rows(&cloud->sh, count, 3 * sh_coefficient_count(degree), err);
    if (!ok)
        splat_cloud_free(cloud);
    return ok;
}

void splat_cloud_free(splat_cloud *cloud)
{
    free(cloud->means);
    free(cloud->scales);
    free(cloud->rotations);
    free(cloud->opacities);
    free(cloud->sh);
    memset(cloud, 0, sizeof *cloud);
}

splat_cloud splat_cloud_slice(const splat_cloud *cloud, uint32_t first, uint32_t most)
{
    splat_cloud slice = *cloud;
    slice.header.count = MIN(most, cloud->header.count - first);
    slice.means += (size_t)first * 3;
    slice.scales += (size_t)first * 3;
    slice.rotations += (size_t)first * 4;
    slice.opacities += first;
    slice.sh += first * splat_sh_width(cloud);
    return slice;
}

void splat_cloud_copy_bands(const splat_cloud *from, splat_cloud *to)
{
    size_t given = splat_sh_width(from) / 3, wanted = splat_sh_width(to) / 3;
    for (size_t channel = 0; channel < 3 * (size_t)to->header.count; channel++)
        for (size_t term = 0; term < wanted; term++)
            to->sh[channel * wanted + term] = term < given ? from->sh[channel * given + term] : 0;
}

void splat_cloud_copy(const splat_cloud *from, splat_cloud *to)
{
    size_t count = to->header.count;
    /* An empty cloud may have no arrays. */
    if (!count)
        return;
    memmove(to->means, from->means, count * 3 * sizeof(float));
    memmove(to->scales, from->scales, count * 3 * sizeof(float));
    memmove(to->rotations, from->rotations, count * 4 * sizeof(float));
    memmove(to->opacities, from->opacities, count * sizeof(float));
    splat_cloud_copy_bands(from, to);
}

bool splat_cloud_fetch(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    (void)err;
    splat_cloud from = splat_cloud_slice(user, first, part->header.count);
    splat_cloud_copy(&from, part);
    return true;
}

bool splat_file_probe(const char *file, splat_header *header, mote_error *err)
{
    splat_reader *reader = splat_reader_open(file, NULL, err);
    TRY(reader);
    *header = reader->header;
    header->sh_degree = MIN(header->sh_degree, SPLAT_MAX_SH_DEGREE);
    splat_reader_close(&reader);
    return true;
}

bool splat_file_write(const char *file, const splat_header *header, splat_fetch *fetch, void *user,
                      mote_error *err)
{
    return splat_file_save(file, &(splat_write_options){0}, header, fetch, user, err);
}
