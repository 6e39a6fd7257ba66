#include "run/settings.h"

#include "base/alloc.h"
#include "formats/image.h"

static const setting data_table[] = {
    {SETTING(data_settings, path, TEXT, ""), .flags = SETTING_LOCAL,
     .help = "Where the dataset lies."},
    {SETTING(data_settings, fingerprint, TEXT, ""), .flags = SETTING_LOCAL | SETTING_RECORD,
     .help = "A hash of the dataset's photos, cameras and points."},
    {SETTING(data_settings, depth_fingerprint, TEXT, ""), .flags = SETTING_LOCAL | SETTING_RECORD,
     .help = "A hash of the dataset's depth maps, or none, if the training would use them."},
    {SETTING(data_settings, georeference, TEXT, ""), .flags = SETTING_LOCAL | SETTING_RECORD,
     .help = "Where the dataset's origin lies on the map, if it says: WGS84 with a latitude, a "
             "longitude and an altitude, or EPSG:CODE with an offset. Models carry it."},
    {SETTING(data_settings, edition, INTEGER, "2"), RANGE(1, 2),
     .flags = SETTING_FIXED | SETTING_LOCAL,
     .help = "The edition of the rules by which a dataset is read. A run keeps its own, so that "
             "masks, points and photos that only a later one finds do not change its data."},
    {SETTING(data_settings, downscale, INTEGER, "1"), RANGE(1, 1024),
     .help = "Photos are reduced by this factor as they are loaded (--downscale)."},
    {SETTING(data_settings, max_size, INTEGER, "auto"), RANGE(0, IMAGE_MAX_SIDE),
     .flags = SETTING_FIXED | SETTING_AUTO | SETTING_LOCAL,
     .help = "A photo with a longer side than this is reduced by the least whole factor that makes "
             "it fit; with 0, none is. With auto, 2048, unless data.downscale or eval.protocol "
             "has been chosen."},
    {SETTING(data_settings, reduction, CHOICE, "protocol"), .choices = "protocol|box|supplied",
     .flags = SETTING_FIXED,
     .help =
         "How photos are reduced: with a box filter; by taking those that the dataset supplies in "
         "images_N, if it has that folder; or as eval.protocol says."},
    {SETTING(data_settings, masks, CHOICE, "use"), .choices = "use|ignore|invert|empty",
     .flags = SETTING_FIXED | SETTING_AUTO | SETTING_LOCAL,
     .help = "What the dataset's masks mean. With use, a photo counts in neither training nor "
             "scores where its mask is black; invert is for masks drawn the other way round. With "
             "empty, nothing is there, as if the photo were transparent. With auto, empty if the "
             "masks cut out a subject, else use."},
    {SETTING(data_settings, alpha, CHOICE, "empty"), .choices = "empty|ignore",
     .flags = SETTING_FIXED | SETTING_LOCAL,
     .help = "What a photo's transparent pixels mean: that nothing is there, or that they are to "
             "be ignored, as if masked."},
    {SETTING(data_settings, colour, CHOICE, "srgb"), .choices = "srgb|stored",
     .flags = SETTING_FIXED | SETTING_LOCAL,
     .help = "Whether photos in another colour space, such as Display P3 or HDR, are converted to "
             "sRGB, or their values are used as stored."},
    {SETTING(data_settings, check, FLAG, "true"), .flags = SETTING_FIXED | SETTING_LOCAL,
     .help = "Whether the cameras are checked against the photos and one another. Mistaken axes "
             "are then mended, stray cameras are left out, and what cannot give a model is "
             "refused. With false, the dataset is taken as it is stated."},
    {SETTING(data_settings, up, TEXT, ""), .flags = SETTING_FIXED | SETTING_LOCAL,
     .help = "Which way is up, in the dataset's coordinates: an axis, such as z or -y, or X,Y,Z. "
             "If it is empty, it is found; \"mote info\" says how."},
    {SETTING(data_settings, holdout, TEXT, "auto"), .flags = SETTING_AUTO | SETTING_LOCAL,
     .help = "The photos kept out of training, for scoring: \"none\"; \"every N\" or "
             "\"interval N\", in name order and starting with the first; \"fraction F\", to train "
             "on that share, evenly spread; \"filename\", for those with eval and not train in "
             "their names; \"dataset\", for the split that it names; or names between commas. "
             "\"all\" holds none out, and scores the training photos. With auto, the dataset's "
             "split if it has one, else as eval.protocol says. During a run it can change only to "
             "none or all."},
    {SETTING(data_settings, cache_size, SIZE, "auto"), RANGE(0, 0x1p50),
     .flags = SETTING_AUTO | SETTING_LOCAL,
     .help = "Host memory for decoded photos. Those that do not fit are decoded again when needed. "
             "With auto, a third of what the process may still take when it starts. It never "
             "changes a result, so auto is not replaced in config.ini."},
};

const setting_section data_section = {"data", "The dataset.", data_table, COUNT_OF(data_table)};

static const setting train_table[] = {
    {SETTING(train_settings, method, TEXT, "splat"), .flags = SETTING_FIXED,
     .help = "How the scene is represented (-m)."},
    {SETTING(train_settings, preset, TEXT, "default"),
     .help = "The recipe that the other settings start from (-p). A run can go on from one of "
             "mote's own to another."},
    {SETTING(train_settings, steps, INTEGER, "30000"), RANGE(0, 999999999), .flags = SETTING_AUTO,
     .help = "The length of the run (--steps). With auto, one of mote's own presets fits it to the "
             "number and size of the photos."},
    {SETTING(train_settings, fitted_steps, TEXT, ""), .flags = SETTING_LOCAL | SETTING_RECORD,
     .help = "The length that auto last stood for."},
    {SETTING(train_settings, reopen_schedule, FLAG, "false"),
     .help = "A run that is made longer goes back in its schedule, so that it grows again and its "
             "learning rates rise. Otherwise, what remains of the schedule is stretched."},
    {SETTING(train_settings, batch, INTEGER, "1"), RANGE(1, 1024),
     .help = "Views in each step of splat or octree; mpirun shares them among its ranks. Learning "
             "rates rise with its square root, and where those methods' settings speak of steps, "
             "they count views."},
    {SETTING(train_settings, seed, INTEGER, "0"), RANGE(0, 4294967295),
     .help = "What every random choice follows from (--seed)."},
    {SETTING(train_settings, log_every, INTEGER, "100"), RANGE(1, 100000),
     .help = "Steps between the lines of metrics.jsonl."},
    {SETTING(train_settings, tensorboard, FLAG, "false"),
     .help = "Also keep the metrics, from the run's first step on, as TensorBoard events "
             "(--tensorboard)."},
};

static const setting checkpoint_table[] = {
    {SETTING(checkpoint_settings, every, INTEGER, "2000"), RANGE(0, 1e9),
     .help = "Steps between checkpoints; with 0, only when a run starts and stops."},
    {SETTING(checkpoint_settings, keep, INTEGER, "3"), RANGE(0, 1e6),
     .help = "How many of the latest checkpoints are kept; with 0, all."},
    {SETTING(checkpoint_settings, keep_early, FLAG, "true"),
     .help = "Also keep a checkpoint to branch from, three quarters of the way through the model's "
             "growth. With checkpoint.every = 0, none is written for that."},
};

static const setting eval_table[] = {
    {SETTING(eval_settings, every, INTEGER, "0"), RANGE(0, 1e9),
     .help = "Steps between scorings of the held-out photos; with 0, only at the end."},
    {SETTING(eval_settings, protocol, CHOICE, "mote"), .choices = "mote|inria|nerfstudio",
     .flags = SETTING_FIXED,
     .help = "Whose way of scoring to follow (--protocol). It decides data.holdout, data.reduction "
             "and the next three settings, unless they are given; see mote-eval(1)."},
    {SETTING(eval_settings, sky, FLAG, "true"),
     .help = "Draw the model's sky, if it has one. Otherwise the background shows there."},
    {SETTING(eval_settings, background, TEXT, "auto"), .flags = SETTING_AUTO | SETTING_LOCAL,
     .help =
         "What lies behind the scene when it is scored or rendered: black, white, splatfacto (its "
         "dark blue), #RRGGBB, or R,G,B from 0 to 1. With auto, the colour used in training if "
         "there is just one; else white where photos have alpha; else as eval.protocol says."},
    {SETTING(eval_settings, ssim_padding, CHOICE, "protocol"), .choices = "protocol|none|zeros",
     .help = "Whether SSIM takes only windows inside the picture, or one on every pixel with zeros "
             "outside."},
    {SETTING(eval_settings, rounding, CHOICE, "protocol"), .choices = "protocol|none|8-bit",
     .help =
         "Whether render and photo are rounded before they are compared, as saving them would."},
    {SETTING(eval_settings, color_corrected_metrics, FLAG, "false"),
     .help = "Also score each render after fitting its colours to the photo's, as cc_psnr and "
             "cc_ssim."},
};

#define RECORD(field) \
    SETTING(record_settings, field, TEXT, ""), .flags = SETTING_LOCAL | SETTING_RECORD

static const setting record_table[] = {
    {RECORD(version), .help = "The version of mote."},
    {RECORD(device), .help = "The OpenCL device."},
    {RECORD(driver), .help = "Its platform and driver."},
};

const setting_section train_section = {"train", "The run as a whole.", train_table,
                                       COUNT_OF(train_table)};
const setting_section checkpoint_section = {"checkpoint", "Saving the state of training.",
                                            checkpoint_table, COUNT_OF(checkpoint_table)};
const setting_section eval_section = {"eval", "Scoring.", eval_table, COUNT_OF(eval_table)};
const setting_section record_section = {"record", "What the run was made with.", record_table,
                                        COUNT_OF(record_table)};
