/* A program written for 0.1.0, which calls each of its functions. It must never need a change. */
#include <mote.h>

#include <stdio.h>

enum {
    SIDE = 16
};

static mote_action pause_at_three(void *user, const mote_progress *progress)
{
    (void)user;
    return progress->step == 3 ? MOTE_PAUSE : MOTE_GO_ON;
}

/* Looks straight down at the demo scene's floor, so every pixel should show something. */
static bool draw(mote_model *model, mote_error *err)
{
    static float pixels[SIDE * SIDE * 4];
    mote_camera lens = {SIDE,
                        SIDE,
                        SIDE,
                        SIDE,
                        SIDE / 2.0,
                        SIDE / 2.0,
                        {{1, 0, 0, 0}, {0, -1, 0, 0}, {0, 0, -1, 4}}};
    if (!mote_model_render(model, &lens, NULL, pixels, err))
        return false;
    int covered = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        covered += pixels[4 * i + 3] > 0;
    printf("covered %d\norbit %u\n", covered, mote_model_camera(model, 0, 2, 3).height);
    return true;
}

static bool read_photo(mote_error *err)
{
    static uint8_t pixels[48 * 36 * 4];
    mote_dataset *photos = mote_dataset_open(&(mote_dataset_params){.path = "scene"}, err);
    bool ok = photos && mote_dataset_read(photos, 0, pixels, err);
    if (ok) {
        const mote_view *view = mote_dataset_view(photos, 0);
        printf("views %zu %s %ux%u %d %d\n", mote_dataset_view_count(photos), view->name,
               view->camera.width, view->camera.height, view->held_out, pixels[3]);
    }
    mote_dataset_close(&photos);
    return ok;
}

int main(void)
{
    mote_error err;
    mote_progress paused;
    mote_progress finished;
    mote_train_params start = {.dataset = "scene",
                               .output = "run",
                               .settings = (const char *const[]){"train.steps=6", NULL},
                               .between_steps = pause_at_three};
    mote_model *model = NULL;
    printf("version %s\n", mote_version());
    if (read_photo(&err) && mote_train(&start, &paused, &err) &&
        mote_resume("run", &(mote_train_params){0}, &finished, &err)) {
        printf("steps %d %d\n", (int)paused.step, (int)finished.step);
        model = mote_model_open(&(mote_model_params){.path = "run"}, &err);
    }
    bool ok = model && draw(model, &err) && mote_model_export(model, "exported.ply", NULL, &err);
    mote_model_close(&model);
    if (!ok)
        fprintf(stderr, "%s\n", err.message);
    return !ok;
}
