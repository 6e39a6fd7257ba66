/* What the page needs to know of a scene once: its name, where to look, and its cameras. */
#include "base/text.h"
#include "formats/json.h"
#include "run/config.h"
#include "viewer/download.h"
#include "viewer/internal.h"

#include <inttypes.h>

typedef struct scene_job {
    const viewer_params *params;
    json_t *description;
} scene_job;

static json_t *describe_photo(const dataset_view *view)
{
    const camera *cam = &view->camera;
    return json_pack("{so sb si si s[ffff] s[ffff ffff ffff]}", "name", json_text(view->name),
                     "held_out", view->held_out, "width", (int)cam->width, "height",
                     (int)cam->height, "lens", cam->fx, cam->fy, cam->cx, cam->cy, "pose",
                     cam->right.x, cam->down.x, cam->forward.x, cam->position.x, cam->right.y,
                     cam->down.y, cam->forward.y, cam->position.y, cam->right.z, cam->down.z,
                     cam->forward.z, cam->position.z);
}

static json_t *describe_photos(const dataset *set)
{
    json_t *photos = json_array();
    for (size_t i = 0; set && i < set->view_count; i++)
        json_array_append_new(photos, describe_photo(&set->views[i]));
    return photos;
}

static json_t *describe_formats(const device_scene *scene)
{
    json_t *endings = json_array();
    for (size_t i = 0; download_format_at(scene, i).ending; i++)
        json_list_add(&endings, json_string(download_format_at(scene, i).ending));
    return endings;
}

/* The words that name this model on a command line. */
static json_t *describe_arguments(const viewer_params *params)
{
    text_buffer words = {0};
    add_shell_word(&words, params->path);
    if (params->from_step)
        text_add(&words, " --from %" PRId64, *params->from_step);
    json_t *text = words.failed ? NULL : json_text(words.data + 1);
    text_free(&words);
    return text;
}

static bool describe(viewed_scene *shown, void *user, mote_error *err)
{
    scene_job *job = user;
    const device_scene *scene = shown->scene;
    const dataset *set = shown->data->set;
    job->description = json_pack(
        "{so so sb ss ss si so so so so so sf sb so}", "path", json_text(job->params->path),
        "arguments", describe_arguments(job->params), "is_run", shown->step != BASE_STEP, "method",
        scene->method->name, "size_unit", scene->method->size_unit, "levels",
        (int)scene_level_count(scene), "device", json_text(device_facts(scene->host.dev)->name),
        "formats", describe_formats(scene), "eye", json_vec3(scene->viewpoint.eye), "focus",
        json_vec3(scene->viewpoint.focus), "up", json_vec3(scene->viewpoint.up), "fov",
        scene->field_of_view * 180 / M_PI, "scores_training_photos",
        set && set->scores_training_photos, "photos", describe_photos(set));
    return job->description ||
           FAIL_DATA(err, "%s has no finite point of view; check it with mote info",
                     job->params->path);
}

void answer_scene(viewer *self, const http_request *request, http_reply *reply)
{
    (void)request;
    scene_job job = {.params = &self->params};
    device_task task = {describe, .user = &job};
    if (viewer_run_task(self, &task, reply)) {
        reply_json(reply, job.description);
        task_queue_release(&self->tasks);
    }
}
