/* The recipes of Plenoxels. The defaults of its settings are mote's own; see docs/voxel.md. */
#include "methods/voxel/settings.h"

/* clang-format off */
const scene_default voxel_scene_defaults[] = {
    /*                             object    forward    360       fine object */
    {"voxel.scene",               {"object", "forward", "360",    "object"}},
    {"voxel.box_size",            {"0.75",   "1",       "1",      "0.75"}},
    {"voxel.cascades",            {"1",      "1",       "4",      "1"}},
    {"voxel.first_resolution",    {"64",     "64",      "72",     "160"}},
    {"voxel.last_resolution",     {"384",    "448",     "384",    "640"}},
    {"voxel.cells_per_pixel",     {"0",      "0",       "2",      "1"}},
    {"voxel.step_size",           {"0.75",   "0.75",    "1",      "0.75"}},
    {"voxel.near_plane",          {"0",      "0",       "0.3",    "0"}},
    {"voxel.stop_transmittance",  {"0.001",  "0.001",   "0.01",   "0.01"}},
    {"voxel.background_color",    {"random", "grey",    "random", "white"}},
    {"voxel.prune_by",            {"weight", "weight",  "weight", "weight"}},
    {"voxel.prune_weight",        {"1",      "1.28",    "2",      "0.256"}},
    {"voxel.prune_transmittance", {"0.2",    "0.2",     "0.1",    "0.05"}},
    {"voxel.prune_pixels",        {"1",      "1",       "0.7",    "1"}},
    {"voxel.dilations",           {"1",      "1",       "0",      "2"}},
    {"voxel.batch_touches",       {"524288", "524288",  "131072", "393216"}},
    {"voxel.tv_density",          {"1e-05",  "0.0005",  "0.0003", "1e-05"}},
    {"voxel.tv_colour",           {"0.001",  "0.005",   "0.0007", "0.001"}},
    {"voxel.tv_decay",            {"0.5",    "1",       "1",      "1"}},
    {"voxel.tv_share",            {"0.01",   "0.02",    "0.001",  "0.001"}},
    {"voxel.sparsity_lambda",     {"0",      "1e-12",   "1e-09",  "0"}},
    {"voxel.beta_lambda",         {"0",      "0",       "0",      "0"}},
    {"voxel.distortion_lambda",   {"0",      "0",       "0.01",   "0"}},
    {"voxel.upsample_every",      {"17000",  "17000",   "20000",  "10000"}},
    {"voxel.density_warmup",      {"10000",  "10000",   "2000",   "5000"}},
    {"voxel.density_lr",          {"30",     "30",      "40",     "30"}},
    {"voxel.density_lr_final",    {"2",      "2",       "6",      "2"}},
    {"voxel.colour_lr",           {"0.1",    "0.1",     "0.04",   "0.05"}},
    {"voxel.colour_lr_final",     {"0.008",  "0.008",   "0.005",  "0.005"}},
    {"voxel.harmonic_lr_share",   {"0.1",    "0.1",     "0.3",    "0.2"}},
    {"voxel.rms_beta",            {"0.98",   "0.98",    "0.9",    "0.92"}},
    {NULL, {NULL}},
};

#define ORIGINAL \
    "voxel.scale_schedule=false", \
    "voxel.jitter=false", \
    "voxel.step_size=0.5", \
    "voxel.stop_transmittance=1e-07", \
    "voxel.batch_rays=5000", \
    "voxel.batch_touches=16777216", \
    "voxel.photos_per_step=512", \
    "voxel.prune_pixels=10000", \
    "voxel.prune_transmittance=0.2", \
    "voxel.dilations=2", \
    "voxel.tv_share=0.01", \
    "voxel.rms_beta=0.95", \
    "voxel.lr_steps=250000", \
    "voxel.density_lr=30", \
    "voxel.density_lr_final=0.05", \
    "voxel.harmonic_lr_share=1", \
    "voxel.colour_lr=0.01", \
    "voxel.colour_lr_final=5e-06"

#define ORIGINAL_360 ORIGINAL, \
    "voxel.scene=360", \
    "train.steps=102400", \
    "voxel.first_resolution=128", \
    "voxel.upsample_every=25600", \
    "voxel.prune_by=weight", \
    "voxel.prune_weight=1.28", \
    "voxel.tv_colour=0.005", \
    "voxel.sparsity_lambda=1e-11", \
    "voxel.beta_lambda=1e-05", \
    "voxel.sphere_layers=64", \
    "voxel.sphere_resolution=1024", \
    "voxel.sphere_step=0.5", \
    "voxel.sphere_density_lr=3", \
    "voxel.sphere_density_lr_final=0.003", \
    "voxel.sphere_colour_lr=0.1", \
    "voxel.sphere_colour_lr_final=5e-06"

#define OWN_RECIPE OWN_IMAGING("voxel"), \
    "voxel.robust_loss=true", \
    "voxel.cascades=auto", \
    "voxel.cells_per_pixel=auto", \
    "voxel.distortion_lambda=auto", \
    "voxel.scale_density_lr=true", \
    "voxel.fill_gaps=true", \
    "voxel.start_points=25000", \
    "voxel.compact_model=true"

const method_preset voxel_presets[] = {
    OWN_PRESET("default", 24000, OWN_RECIPE),
    OWN_PRESET("draft", 3000, OWN_RECIPE, "voxel.stages=3", "voxel.last_resolution=192"),
    OWN_PRESET("best", 72000, OWN_RECIPE, "voxel.fine_objects=true"),
    METHOD_PRESET("synthetic", ORIGINAL,
        "voxel.scene=object",
        "train.steps=128000",
        "voxel.box_size=0.75",
        "voxel.first_resolution=256",
        "voxel.last_resolution=512",
        "voxel.stages=2",
        "voxel.upsample_every=38400",
        "voxel.density_warmup=15000",
        "voxel.background_color=white",
        "voxel.prune_by=weight",
        "voxel.prune_weight=0.256",
        "voxel.tv_density=1e-05",
        "voxel.tv_colour=0.001",
        "voxel.tv_decay=0",
        "voxel.sparsity_lambda=0",
        "voxel.beta_lambda=0"),
    METHOD_PRESET("llff", ORIGINAL,
        "voxel.scene=forward",
        "train.steps=128000",
        "voxel.first_resolution=256",
        "voxel.last_resolution=1408",
        "voxel.depth_resolution=128",
        "voxel.stages=3",
        "voxel.upsample_every=38400",
        "voxel.density_warmup=15000",
        "voxel.background_color=grey",
        "voxel.prune_by=density",
        "voxel.tv_density=0.0005",
        "voxel.tv_colour=0.005",
        "voxel.tv_decay=1",
        "voxel.sparsity_lambda=1e-12",
        "voxel.beta_lambda=0"),
    METHOD_PRESET("tanks", ORIGINAL_360,
        "voxel.box_size=2.105",
        "voxel.near_plane=0",
        "voxel.last_resolution=640",
        "voxel.stages=4",
        "voxel.density_warmup=15000",
        "voxel.background_color=white",
        "voxel.tv_density=5e-05",
        "voxel.tv_decay=1",
        "voxel.sphere_tv_density=0.001",
        "voxel.sphere_tv_colour=0.001"),
    METHOD_PRESET("custom", ORIGINAL_360,
        "voxel.box_size=2.222",
        "voxel.last_resolution=512",
        "voxel.stages=3",
        "voxel.near_plane=0.35",
        "voxel.foreground_delay=1000",
        "voxel.density_warmup=0",
        "voxel.background_color=grey",
        "voxel.tv_density=0.005",
        "voxel.tv_decay=0.5",
        "voxel.sphere_tv_density=0.005",
        "voxel.sphere_tv_colour=0.005"),
    {0},
};
/* clang-format on */
