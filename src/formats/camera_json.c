#include "formats/camera_json.h"

#include "base/number.h"

static void add_matrix_row(text_buffer *text, double right, double down, double forward,
                           double position)
{
    /* These files' cameras have y up, and look along -z. */
    text_add(text, "[%s, %s, %s, %s], ", format_real(right).text, format_real(0 - down).text,
             format_real(0 - forward).text, format_real(position).text);
}

void camera_json_add(text_buffer *text, const camera *cam)
{
    text_add(text, "\"w\": %u, \"h\": %u, \"fl_x\": %s, \"fl_y\": %s, \"cx\": %s, \"cy\": %s, ",
             cam->width, cam->height, format_real(cam->fx).text, format_real(cam->fy).text,
             format_real(cam->cx).text, format_real(cam->cy).text);
    text_add(text, "\"transform_matrix\": [");
    add_matrix_row(text, cam->right.x, cam->down.x, cam->forward.x, cam->position.x);
    add_matrix_row(text, cam->right.y, cam->down.y, cam->forward.y, cam->position.y);
    add_matrix_row(text, cam->right.z, cam->down.z, cam->forward.z, cam->position.z);
    text_add(text, "[0, 0, 0, 1]]");
}
