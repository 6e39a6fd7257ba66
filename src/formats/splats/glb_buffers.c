/* A glTF's buffers: the chunk of a binary file, base64 within the JSON, or files beside it. */
#include "formats/splats/glb.h"

#include <inttypes.h>

typedef struct glb_buffer {
    byte_range bytes;
    input_file file;
    uint8_t *memory;
} glb_buffer;

static bool find_chunk(splat_input *in, uint64_t at, byte_range *data, mote_error *err)
{
    uint8_t chunk[GLB_CHUNK_HEADER_SIZE];
    if (at > in->file.size)
        return FAIL_DAMAGED(in, err, "its JSON is longer than the file");
    if (at + sizeof chunk > in->file.size)
        return true;
    TRY(input_read(&in->file, at, chunk, sizeof chunk, err));
    *data = (byte_range){.file = &in->file,
                         .offset = at + sizeof chunk,
                         .size = memcmp(chunk + 4, "BIN", 4) == 0 ? load_u32(chunk) : 0};
    return data->size <= in->file.size - data->offset ||
           FAIL_DAMAGED(in, err, "its data is longer than the file");
}

static bool read_header(splat_input *in, uint64_t *json_size, mote_error *err)
{
    uint8_t start[GLB_HEADER_SIZE + GLB_CHUNK_HEADER_SIZE];
    TRY(input_read(&in->file, 0, start, sizeof start, err));
    if (memcmp(start, "glTF", 4) != 0)
        return FAIL_WRONG_FORMAT(in, err, "GLB");
    if (load_u32(start + 4) != 2)
        return FAIL_UNSUPPORTED(in, err, "it is glTF of version %u", load_u32(start + 4));
    if (memcmp(start + 16, "JSON", 4) != 0)
        return FAIL_DAMAGED(in, err, "its first chunk is not JSON");
    if (load_u32(start + 8) > in->file.size)
        return FAIL_DAMAGED(in, err, "the file is truncated: it has %" PRIu64 " bytes, not %u",
                            in->file.size, load_u32(start + 8));
    *json_size = load_u32(start + GLB_HEADER_SIZE);
    return true;
}

json_t *glb_load_container(splat_input *in, byte_range *chunk, mote_error *err)
{
    uint64_t start = GLB_HEADER_SIZE + GLB_CHUNK_HEADER_SIZE, size;
    return read_header(in, &size, err) && find_chunk(in, start + size, chunk, err)
               ? splat_gltf_load(&in->file, start, size, err)
               : NULL;
}

static bool decode_base64(const char *text, uint8_t *bytes, uint64_t *size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = strspn(text, digits);
    uint32_t bits = 0, held = 0;
    for (size_t i = 0; i < length; i++) {
        bits = (bits & 0xff) << 6 | (uint32_t)(strchr(digits, text[i]) - digits);
        held += 6;
        if (held >= 8) {
            held -= 8;
            bytes[(*size)++] = (uint8_t)(bits >> held);
        }
    }
    return !text[length + strspn(text + length, "=")];
}

static bool open_embedded(const splat_input *in, const char *uri, glb_buffer *buffer,
                          mote_error *err)
{
    const char *text = strstr(uri, ";base64,");
    if (!text)
        return FAIL_UNSUPPORTED(in, err, "it has a buffer of text that is not base64");
    text += strlen(";base64,");
    buffer->bytes.memory = buffer->memory = allocate(strlen(text) / 4 + 1, 3, err);
    return buffer->memory && (decode_base64(text, buffer->memory, &buffer->bytes.size) ||
                              FAIL_DAMAGED(in, err, "the base64 of a buffer is not valid"));
}

/* "my%20model.bin" names "my model.bin". */
static bool unescape(const char *uri, file_path *name)
{
    size_t length = 0;
    for (; *uri && length + 1 < sizeof name->text; uri++) {
        char character = *uri;
        if (character == '%' && strspn(uri + 1, "0123456789abcdefABCDEF") >= 2) {
            character = (char)strtol((const char[]){uri[1], uri[2], '\0'}, NULL, 16);
            uri += 2;
        }
        TRY(character);
        name->text[length++] = character;
    }
    name->text[length] = '\0';
    return !*uri;
}

static bool open_outer(glb_buffers *buffers, const char *uri, glb_buffer *buffer, mote_error *err)
{
    const splat_input *in = buffers->in;
    file_path name, path;
    if (!unescape(uri, &name) || !name.text[0] || name.text[0] == '/' || strstr(uri, "://") ||
        strstr(name.text, "../"))
        return FAIL_DATA(
            err,
            "%s: its buffer \"%.100s\" is not within its own folder; put it there, and "
            "correct the uri",
            in->file.name.text, uri);
    if (in->is_nameless)
        return FAIL_DATA(err, "%s needs the file %.100s beside it, so it cannot be piped; name it",
                         in->file.name.text, name.text);
    path_parent(&path, in->file.name.text);
    if (!vfs_join(&path, path.text, name.text, err) || !path_is_file(path.text))
        return FAIL_DATA(err, "%s keeps its data in %.100s, which is missing; put the two together",
                         in->file.name.text, name.text);
    TRY(input_open(&buffer->file, path.text, err));
    buffer->bytes = byte_range_of_file(&buffer->file);
    buffers->outer_size += buffer->file.size;
    return true;
}

static const glb_buffer *find_buffer(glb_buffers *buffers, const json_t *source, uint64_t index,
                                     mote_error *err)
{
    if (buffers->opened[index])
        return buffers->opened[index];
    glb_buffer *buffer = buffers->opened[index] = allocate(1, sizeof *buffer, err);
    if (!buffer)
        return NULL;
    const char *uri = json_string_value(json_object_get(source, "uri"));
    if (!uri && index == 0)
        buffer->bytes = buffers->chunk;
    bool ok = !uri || (strncmp(uri, "data:", 5) == 0 ? open_embedded(buffers->in, uri, buffer, err)
                                                     : open_outer(buffers, uri, buffer, err));
    return ok ? buffer : NULL;
}

bool glb_view_open(glb_buffers *buffers, const json_t *gltf, const json_t *view, const char *user,
                   byte_range *bytes, mote_error *err)
{
    const splat_input *in = buffers->in;
    const char *packing = json_first_key(json_object_get(view, "extensions"));
    if (packing)
        return FAIL_UNSUPPORTED(in, err, "%s is packed with %.60s", user, packing);
    const json_t *number = json_object_get(view, "buffer");
    const json_t *source = glb_look_up(gltf, "buffers", number);
    uint64_t index, start = 0, length = 0;
    if (!source)
        return FAIL_DAMAGED(in, err, "%s is in no buffer", user);
    if (!json_to_whole(number, GLB_MAX_BUFFERS - 1, &index))
        return FAIL_UNSUPPORTED(in, err, "it has more than %d buffers", GLB_MAX_BUFFERS);
    const glb_buffer *buffer = find_buffer(buffers, source, index, err);
    TRY(buffer);
    if (!json_optional_whole(view, "byteOffset", buffer->bytes.size, &start) ||
        !json_optional_whole(view, "byteLength", buffer->bytes.size - start, &length))
        return FAIL_DAMAGED(in, err, "%s lies outside the file's data", user);
    *bytes = buffer->bytes;
    bytes->offset += start;
    bytes->size = length;
    return true;
}

void glb_buffers_close(glb_buffers *buffers)
{
    for (size_t i = 0; i < GLB_MAX_BUFFERS; i++) {
        glb_buffer *buffer = buffers->opened[i];
        if (buffer) {
            input_close(&buffer->file);
            free(buffer->memory);
        }
        free(buffer);
    }
}
