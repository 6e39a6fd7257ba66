/* A frame's normals, and their colours. */
#include "film/frame.h"

/* In the camera's frame; zero where there is no surface. */
static vec3 point_at(const drawn_frame *frame, const camera *cam, size_t x, size_t y)
{
    if (x >= frame->width || y >= frame->height || !(frame_row(frame, PLANE_ALPHA, y)[x] > 0))
        return (vec3){0};
    return vec3_scale(
        (vec3){((double)x + 0.5 - cam->cx) / cam->fx, ((double)y + 0.5 - cam->cy) / cam->fy, 1},
        frame_row(frame, PLANE_DEPTH, y)[x] / frame_row(frame, PLANE_ALPHA, y)[x]);
}

/* To the nearer side, so that it does not cross an outline. */
static vec3 tangent(vec3 before, vec3 own, vec3 after)
{
    return fabs(after.z - own.z) < fabs(own.z - before.z) ? vec3_sub(after, own)
                                                          : vec3_sub(own, before);
}

bool frame_fetch_normals(drawn_frame *frame, device *dev, const planes *picture, const camera *cam,
                         mote_error *err)
{
    if (picture->channels >= PLANE_COUNT)
        return frame_fetch(frame, PLANE_NORMAL, dev, picture, PLANE_NORMAL, 3, err);
    for (size_t y = 0; y < frame->height; y++) {
        for (size_t x = 0; x < frame->width; x++) {
            vec3 own = point_at(frame, cam, x, y);
            vec3 across =
                tangent(point_at(frame, cam, x - 1, y), own, point_at(frame, cam, x + 1, y));
            vec3 down =
                tangent(point_at(frame, cam, x, y - 1), own, point_at(frame, cam, x, y + 1));
            float normal[3];
            vec3_store(vec3_unit(vec3_cross(down, across)), normal);
            for (frame_plane k = 0; k < 3; k++)
                frame_row(frame, PLANE_NORMAL + k, y)[x] = normal[k];
        }
    }
    return true;
}

vec3 frame_normal_at(const drawn_frame *frame, size_t x, size_t y)
{
    return vec3_unit((vec3){frame_row(frame, PLANE_NORMAL, y)[x],
                            frame_row(frame, PLANE_NORMAL + 1, y)[x],
                            frame_row(frame, PLANE_NORMAL + 2, y)[x]});
}

void frame_paint_normals(const drawn_frame *frame, size_t pixel_bytes, uint8_t *out)
{
    for (size_t y = 0; y < frame->height; y++) {
        for (size_t x = 0; x < frame->width; x++, out += pixel_bytes) {
            float normal[3], alpha = frame_row(frame, PLANE_ALPHA, y)[x];
            vec3 own = frame_normal_at(frame, x, y);
            vec3_store((vec3){own.x, -own.y, -own.z}, normal);
            for (size_t k = 0; k < pixel_bytes; k++)
                out[k] = k < 3 ? sample_to_byte((1 + alpha * normal[k]) / 2) : UINT8_MAX;
        }
    }
}
