/* What the page needs to know of a scene once: its name, where to look, and its cameras. */
#include "base/number.h"
#include "formats/json.h"
#include "run/config.h"
#include "viewer/command_words.h"
#include "viewer/download.h"
#include "viewer/internal.h"

typedef struct scene_job {
    const viewer *owner;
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

static void add_formats(json_t **description, const device_scene *scene)
{
    static const char *const kind_names[] = {[DOWNLOAD_OWN_FILE] = "own",
                                             [DOWNLOAD_SPLATS] = "splats",
                                             [DOWNLOAD_PAGE] = "page",
                                             [DOWNLOAD_SURFACE] = "surface"};
    json_t *endings = json_array();
    json_t *kinds = json_object();
    download_format format;
    for (size_t i = 0; (format = download_format_at(scene, i)).ending; i++) {
        json_list_add(&endings, json_string(format.ending));
        json_member_add(&kinds, format.ending, json_string(kind_names[format.kind]));
    }
    json_member_add(description, "formats", endings);
    json_member_add(description, "format_kinds", kinds);
}

/* As --background takes it; empty for black. */
static json_t *describe_background(colour behind)
{
    if (behind.red + behind.green + behind.blue == 0)
        return json_string("");
    return json_sprintf("%s,%s,%s", format_float(behind.red).text, format_float(behind.green).text,
                        format_float(behind.blue).text);
}

/* What a command needs to be told, if it is to draw or write what is shown. */
static void add_look(json_t **description, const viewed_scene *shown)
{
    const device_scene *scene = shown->scene;
    json_member_add(description, "background",
                    describe_background(run_config_background(&scene->cfg, shown->step)));
    json_member_add(description, "has_sky", json_boolean(scene->host.imaging.sky.map));
    json_member_add(description, "hides_sky", json_boolean(scene->hides_sky));
    json_member_add(description, "is_turned", json_boolean(!vec3_is_zero(shown->turned_back_to)));
    json_member_add(description, "is_in_metres",
                    json_boolean(placement_is_known(&scene->host.place)));
}

static bool describe(viewed_scene *shown, void *user, mote_error *err)
{
    scene_job *job = user;
    const viewer_params *params = &job->owner->params;
    const device_scene *scene = shown->scene;
    const dataset *set = shown->data->set;
    job->description = json_pack(
        "{so so sb ss ss si so so so so sf sb so}", "path", json_text(params->path), "words",
        command_words(params, job->owner->socket.port, shown), "is_run", shown->step != BASE_STEP,
        "method", scene->method->name, "size_unit", scene->method->size_unit, "levels",
        (int)scene_level_count(scene), "device", json_text(device_facts(scene->host.dev)->name),
        "eye", json_vec3(shown->first_eye), "focus", json_vec3(scene->viewpoint.focus), "up",
        json_vec3(scene->viewpoint.up), "fov", scene->field_of_view * 180 / M_PI,
        "scores_training_photos", set && set->scores_training_photos, "photos",
        describe_photos(set));
    /* Unlike the other, it stays the same as the model trains, so the page knows a model by it. */
    json_member_add(&job->description, "fitted_eye", json_vec3(scene->viewpoint.eye));
    add_formats(&job->description, scene);
    add_look(&job->description, shown);
    return job->description ||
           FAIL_DATA(err, "%s has no finite point of view; check it with mote info", params->path);
}

void answer_scene(viewer *self, const http_request *request, http_reply *reply)
{
    (void)request;
    scene_job job = {.owner = self};
    device_task task = {describe, .user = &job};
    if (viewer_run_task(self, &task, reply)) {
        reply_json(reply, job.description);
        task_queue_release(&self->tasks);
    }
}
