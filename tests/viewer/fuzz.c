/* A fuzz target for all that the viewer reads of a request; libmicrohttpd reads the rest. */
#include "fuzz/fuzz.h"
#include "base/file.h"
#include "viewer/access.h"
#include "viewer/query.h"

#include <string.h>

#define TOKEN "00112233445566778899aabbccddeeff"

/* Lines: the path, Host, Origin and Sec-Fetch-Site, and then a NAME=VALUE on each. */
static bool write_request(const char *folder, size_t index)
{
    static const char *const seeds[] = {
        "/" TOKEN "/frame.jpg\n[::1]:80\nhttp://[::1]:80\nsame-origin\nwidth=320\nheight=200\n"
        "pose=0,0,1,5e6,1,0,0,-2.5,0,1,0,3\nlens=300,300,160,100\nmode=depth\nclient=77\n",
        "/" TOKEN "/\n10.0.0.7\nhttp://10.0.0.7\nnone\nfov=50\ncrop=-1,-2,-3,1,2,3\n"
        "background=#10ff80\nquality=100\n",
        "/" TOKEN "/model\nlocalhost\nhttp://localhost\nnone\nformat=html\nup=0,1,1\nscale=2\n"
        "crop=0,0,0,1,1,1,10,20,30\nviewpoint=0,0,0,0,0,1,50\nseconds=2\ncycle=1\n"
        "keyframes=1,0,0,0,0,1,0,0,0,0,1,0,50,1,0,0,5,0,1,0,0,0,0,1,0,60\n",
    };
    if (index < COUNT_OF(seeds))
        fuzz_write_text(folder, "request", seeds[index]);
    return index < COUNT_OF(seeds);
}

static http_request split_request(char *text)
{
    http_request request = {.method = "GET"};
    const char **lines[] = {&request.path, &request.host, &request.origin, &request.fetch_site};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        *lines[i] = strsep(&text, "\n");
    while (text && text[0] && request.parameter_count < HTTP_MAX_PARAMETERS) {
        char *value = strsep(&text, "\n");
        const char *name = strsep(&value, "=");
        request.parameters[request.parameter_count++] = (http_parameter){name, value ? value : ""};
    }
    return request;
}

static void assert_drawable(const frame_request *order)
{
    const camera *cam = &order->cam;
    assert_in_range(cam->width, 1, FRAME_MAX_SIDE);
    assert_in_range(cam->height, 1, FRAME_MAX_SIDE);
    assert_in_range(size_mul(cam->width, cam->height), 1, FRAME_MAX_PIXELS);
    assert_in_range(order->quality, 1, 100);
    assert_true(isfinite((float)(cam->fx + cam->fy + cam->cx + cam->cy)));
    assert_true(isfinite((float)vec3_length(cam->position)));
    assert_true(!order->has_focal_lengths || MIN(cam->fx, cam->fy) > 0);
    assert_true(order->crop.low.x <= order->crop.high.x);
    if (order->has_pose)
        assert_close(vec3_dot(vec3_cross(cam->right, cam->down), cam->forward), 1, 0.01);
}

static bool read_download(const http_request *request, mote_error *err)
{
    download_request order;
    TRY(query_check_names(request, DOWNLOAD_PARAMETERS, err) &&
        query_download(request, &order, err));
    const keyframe_path *path = &order.page.path;
    assert_in_range(path->count, 0, MAX_KEYFRAMES);
    for (size_t i = 0; i < path->count; i++)
        assert_true(path->seconds > 0 && path->keyframes[i].fy > 0);
    return true;
}

static bool read_request(const char *folder, mote_error *err)
{
    size_t size;
    char *text = file_read_all(fuzz_path(folder, "request").text, UINT32_MAX, &size, err);
    TRY(text);
    http_request request = split_request(text);
    const char *path = request.path;
    http_reply reply = {0};
    if (access_check(&(access_rules){TOKEN, .machine = "machine"}, &request, &reply))
        assert_int_equal(strncmp(path, "/" TOKEN "/", strlen(TOKEN) + 2), 0);
    else
        assert_int_equal(reply.status, HTTP_FORBIDDEN);
    frame_request order;
    bool ok =
        query_check_names(&request, FRAME_PARAMETERS, err) && query_frame(&request, &order, err);
    if (ok)
        assert_drawable(&order);
    else
        ok = read_download(&request, err);
    text_free(&reply.body);
    free(text);
    return ok;
}

FUZZ_TARGET(viewer_request, .files = {"request"}, .write_seed = write_request, .read = read_request,
            .is_nameless = true);
