/* The files of a SOG: encoding its pictures, and putting them in a zip or a folder. */
#include "base/folder.h"
#include "base/zip_writer.h"
#include "formats/splats/sog.h"

#ifdef HAVE_WEBP
#include <webp/encode.h>

/* From 0 to 9. The bytes are near noise, so more effort gains little. */
#define WEBP_EFFORT 1

bool sog_check_built(const char *file, mote_error *err)
{
    (void)file, (void)err;
    return true;
}

static int append_bytes(const uint8_t *data, size_t size, const WebPPicture *picture)
{
    text_add_bytes(picture->custom_ptr, data, size);
    return 1;
}

bool sog_encode_picture(uint32_t *pixels, size_t width, size_t height, text_buffer *bytes,
                        mote_error *err)
{
    WebPConfig settings;
    WebPPicture picture;
    if (!WebPConfigInit(&settings) || !WebPConfigLosslessPreset(&settings, WEBP_EFFORT) ||
        !WebPPictureInit(&picture))
        return FAIL_DATA(err,
                         "libwebp is not the version that mote was built with; build it again");
    settings.exact = 1; /* keeps the colour of a texel whose alpha is zero */
    picture.use_argb = 1;
    picture.argb = pixels;
    picture.width = picture.argb_stride = (int)width;
    picture.height = (int)height;
    picture.writer = append_bytes;
    picture.custom_ptr = bytes;
    bool ok = WebPEncode(&settings, &picture) ||
              FAIL_DATA(err, "cannot encode a SOG's picture (libwebp error %d); free some memory",
                        (int)picture.error_code);
    WebPPictureFree(&picture);
    return ok && text_check(bytes, err);
}
#else
bool sog_check_built(const char *file, mote_error *err)
{
    return FAIL_DATA(err, "%s: SOG needs libwebp; install it and build mote again", file);
}

bool sog_encode_picture(uint32_t *pixels, size_t width, size_t height, text_buffer *bytes,
                        mote_error *err)
{
    (void)pixels, (void)width, (void)height, (void)bytes;
    return sog_check_built("a picture", err);
}
#endif

bool sog_store_in_group(output_group *files, const char *folder, const sog_member *members,
                        size_t count, mote_error *err)
{
    TRY(folder_create(folder, err));
    for (const sog_member *member = members; member < members + count; member++) {
        file_path path;
        TRY(path_join(&path, folder, member->name, err) &&
            output_group_add(files, path.text, member->bytes.data, member->bytes.length, err));
    }
    return true;
}

bool sog_output_folder(const char *path, const char *file, file_path *folder, mote_error *err)
{
    if (strcmp(path_base_name(path), file) != 0)
        return path_format(folder, err, "%s", path);
    path_parent(folder, path);
    return true;
}

static bool write_loose(const char *path, const sog_member *members, size_t count, mote_error *err)
{
    file_path folder;
    TRY(sog_output_folder(path, SOG_META_NAME, &folder, err));
    bool existed = path_exists(folder.text);
    output_group files = {0};
    bool ok = sog_store_in_group(&files, folder.text, members, count, err);
    ok = output_group_finish(&files, ok, err);
    if (!ok && !existed)
        folder_remove_if_empty(folder.text);
    return ok;
}

bool sog_store(splat_output *out, const sog_member *members, size_t count, mote_error *err)
{
    if (out->options.format == SPLAT_FORMAT_LOOSE_SOG)
        return write_loose(out->path, members, count, err);
    const sog_container *container = &out->options.sog_container;
    if (container->write)
        return container->write(container->user, &out->file, members, count, err);
    zip_content contents[SOG_PICTURE_COUNT + 1];
    for (size_t i = 0; i < count; i++)
        contents[i] = (zip_content){members[i].name, members[i].bytes.length,
                                    .data = members[i].bytes.data, .omits_mode = true};
    return write_zip(&out->file, contents, count, err);
}
