#!/bin/sh
# Instant-NGP, through every command. The viewer's own tests show it too.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly
# It has tests of its own, and would build more kernels.
export MOTE_SELFTEST=0

small=$MOTE_SOURCE_DIR/tests/cli/small-ngp.ini
fixtures=$MOTE_SOURCE_DIR/tests/cli/fixtures
model=$straight/model.safetensors
balls=$work/balls
learnt=$work/learnt
every_option='-s ngp.appearance_size=3 -s ngp.learn_exposure=true -s ngp.camera_optimizer=SE3
    -s ngp.distortion_lambda=0.01'

same_model() { cmp "$1/model.safetensors" "$2/model.safetensors"; }
holds() { [ "$(jq -n "$1")" = true ]; }
last_psnr() { jq -s last.psnr "$1/metrics.jsonl"; }
late_loss() { jq -s '.[-20:] | map(.loss) | add / 20' "$1/metrics.jsonl"; }
sum_of_bytes() { od -An -v -t u1 "$1" | awk '{ for (i = 1; i <= NF; i++) s += $i } END { print s }'; }

# learn NAME RUN [OPTION]...
learn() {
    data=$balls/$1.json
    shift
    mote train "$data" -c "$small" --steps 100 -s ngp.aabb_scale=1 -s ngp.photos_per_step=16 -o "$@"
}

it_learns() {
    holds "$(last_psnr "$learnt") > 24"
    metrics_are "$straight" 'last.loss < first.loss / 2'
    grep -x 'mlp = fused' "$straight/config.ini"
    info_is "$straight" '.method == "ngp" and .entries == 6656'
}

# The occupancy is updated at 24, but neither it, the averages nor the poses at 13.
# stops_change_nothing STOPS [OPTION]...
stops_change_nothing() {
    stops=$1
    shift
    train whole --stop-at 34 "$@"
    for step in $stops 34; do
        train parts --continue --stop-at "$step" "$@"
    done
    same_model parts whole
    same_metrics parts whole
}

gpu_kernels_agree() {
    # Keeping their programs would cost more than these few starts save.
    MOTE_KERNEL_CACHE=0
    stops_change_nothing 13 -s device.kernels=gpu
    metrics_are whole "$(jq -sc '.[:3] | map(.loss)' "$straight/metrics.jsonl") as \$wanted |
        . as \$found | all(range(3); \$found[.].loss / \$wanted[.] - 1 | fabs < 0.002)"
    holds "$(late_loss whole) < $(jq -s first.loss whole/metrics.jsonl) * 0.8"
}

threads_scoring_and_cache_change_nothing() {
    export POCL_MAX_PTHREAD_COUNT=1
    train run -s eval.every=25 -s data.cache_size=1K
    says "a step's 5 photos take .* lower ngp.photos_per_step"
    same_model run "$straight"
}

budget_holds() {
    # shellcheck disable=SC2086 # a list of words
    set -- $every_option -s ngp.log2_hashmap_size=14 -s ngp.base_resolution=48 --steps 12
    refuses 2 'too small.*lower ngp.batch_samples' train "$scene" -c "$small" -o run "$@" \
        --max-memory 1M
    refuses 2 'table of 65536 entries needs .*lower ngp.log2_hashmap_size' \
        train "$scene" -c "$small" -o run "$@" --max-memory 10M
    needed=$(sed -n 's/.*budget of \([0-9.]*\) MiB, not.*/\1/p' "$err")
    budget=$(jq -n "($needed + 0.1) * 1048576 | floor")
    train run "$@" --max-memory "$budget" -s eval.every=6
    metrics_are run "last.peak_memory | . <= $budget and . > 0.9 * $budget"
}

extremes_work_or_are_refused() {
    train blind --steps 12 -s ngp.near_plane=128
    says "none of a step's [0-9]+ rays meets the scene"
    refuses 1 'shows no solid surface' export blind -o mesh.ply
    learn transforms wide -s ngp.density_outputs=64
    holds "$(last_psnr wide) > 22"
    refuses 2 'table of 536870912 entries needs .*lower ngp.log2_hashmap_size' \
        train "$scene" -c "$small" -o run -s ngp.levels=32 -s ngp.log2_hashmap_size=24 \
        -s ngp.features_per_level=8 -s ngp.base_resolution=1024 -s ngp.max_resolution=65536 \
        --max-memory 4G
    refuses 2 'set ngp.mlp to clblast' train "$scene" -c "$small" -o run -s ngp.mlp=fused \
        -s ngp.colour_width=300
}

each_batch_is_held_to_its_own_budget() {
    { cat "$small" && printf '[at 50]\nngp.batch_samples = 2097152\n'; } >later.ini
    refuses 2 'too small.*lower ngp.batch_samples' train "$scene" -c later.ini -o run \
        --max-memory 32M
    train large -s ngp.batch_samples=65536 --stop-at 1
    mote resume large --max-memory 32M -s ngp.batch_samples=1024 --stop-at 2
}

masks_hide_stains() {
    spoil stained '.mask_path = .file_path[:2] + "-mask.png" | .file_path |= .[:2] + "-stained.png"'
    learn stained masked
    holds "$(last_psnr masked) > 24"
    learn stained stained -s data.masks=ignore
    holds "$(last_psnr stained) < 18"
}

# The first training photo is dim, and the second is not.
exposure_and_codes_take_up_light() {
    # shellcheck disable=SC2016 # jq's
    spoil dim 'if $i % 2 == 1 then .file_path |= .[:2] + "-dim.png" else . end'
    learn dim plain
    learn dim exposed -s ngp.learn_exposure=true -s ngp.exposure_lr=0.02
    holds "$(late_loss exposed) < $(late_loss plain) / 2"
    learn dim coded -s ngp.appearance_size=2 -s ngp.appearance_lr=0.05
    for code in 0 -1 1; do
        mote render coded/model.safetensors --orbit 1 --size 32x24 -o - -s ngp.appearance=$code
        sum_of_bytes "$out"
    done >sums
    [ "$(jq -s '1.1 * .[0] < .[1] and 1.1 * .[1] < .[2]' sums)" = true ]
    refuses 2 'cannot be 15; choose a training photo from 0 to 14' eval coded -s ngp.appearance=15
}

poses_are_put_right() {
    # shellcheck disable=SC2016 # jq's
    spoil moved '.transform_matrix |= map(.[3] += 0.3 * ((2.4 * $i | cos) * .[0] + (4 * $i | sin) * .[1]))'
    learn moved plain
    learn moved refined -s ngp.camera_optimizer=SO3xR3 -s ngp.camera_opt_lr=0.005
    holds "$(late_loss refined) < $(late_loss plain) / 2"
}

the_box_is_fitted_or_stated() {
    grep -x 'aabb_scale = 8' "$straight/config.ini"
    grep -x 'aabb_scale = 1' "$learnt/config.ini"
    mote train "$balls" -c "$small" -o fitted --stop-at 0
    grep -x 'aabb_scale = 2' fitted/config.ini
    jq '.aabb_scale = 16' "$balls/transforms.json" >"$balls/stated.json"
    mote train "$balls/stated.json" -c "$small" -o stated --stop-at 0
    grep -x 'aabb_scale = 16' stated/config.ini
}

# finest DATASET [OPTION]...
finest() {
    rm -rf fitted
    mote train "$@" -c "$small" -o fitted --stop-at 0 -s ngp.max_resolution=auto
    sed -n 's/^max_resolution = //p' fitted/config.ini
}

the_finest_level_follows_photos_and_table() {
    whole=$(finest "$balls" -s ngp.log2_hashmap_size=16)
    holds "$whole - 2 * $(finest "$balls" -s ngp.log2_hashmap_size=16 --downscale 2) | fabs < 2"
    [ "$whole" -gt 32 ]
    [ "$(finest "$balls" -s ngp.log2_hashmap_size=8)" -eq 32 ]
}

# The balls are cut out, and lit alike in every photo.
even_photos_teach_no_exposure() {
    learn transforms exposed -s ngp.learn_exposure=true -s ngp.learn_vignetting=true
    holds "$(last_psnr exposed) > $(last_psnr "$learnt") - 0.3"
    "$MOTE_BUILD_DIR/tests/cli/forge" exposed/model.safetensors forged lenses 0
    mote eval forged --data "$balls/transforms.json" --json
    json ".psnr - $(last_psnr exposed) | fabs < 1e-5"
}

the_model_file_stands_alone() {
    cp "$model" alone
    info_is alone '.method == "ngp" and .settings["ngp.aabb_scale"] == "8"'
    mote eval alone --data "$scene" --json
    json ".psnr - $(last_psnr "$straight") | fabs < 1e-5"
    mote render alone --orbit 2 --size 33x23 --channels colour,depth -o of-file
    mote render "$straight" --orbit 2 --size 33x23 --channels colour,depth -o of-run
    diff -r of-file of-run
    mote export alone -o model.safetensors
    same_model . "$straight"
}

# depth_is TEST [MORE-JSON]: along the axis of a camera that is 6 from the large ball's centre.
depth_is() {
    cat >path.json <<JSON
{"render_width": 1, "render_height": 1, "fps": 1, ${2:-} "camera_path":
    [{"fov": 1, "camera_to_world": [1, 0, 0, 3, 0, 1, 0, -1, 0, 0, 1, 6.5, 0, 0, 0, 1]}]}
JSON
    mote render "$learnt" --cameras path.json --channels float-depth -o -
    holds "$(tail -c 4 "$out" | od -An -t f4) | $1"
}

depth_and_crop_are_in_the_world() {
    depth_is '. > 4.9 and . < 5.3'
    depth_is '. > 6 and . < 6.5' '"crop": {"crop_center": [3, -1, -1.5], "crop_scale": [4, 4, 4]},'
    depth_is '. == 0' '"crop": {"crop_center": [5, -1, 0], "crop_scale": [1, 9, 9]},'
}

meshes_and_points_are_exported() {
    mote export "$learnt" -o ball.obj --texture none --resolution 24 --crop-box -9,-9,-9,3.5,9,9
    # On the large ball, whose red rises along x. So young a field is soft, and its depth lies inside.
    awk '$1 == "v" { n++; x = $2 - 3; r = sqrt(x ^ 2 + ($3 + 1) ^ 2 + ($4 - 0.5) ^ 2)
            off += (r - 1) ^ 2; tint += ($5 - 0.5 - 0.4 * x / r) ^ 2 }
        END { exit !(n > 500 && off / n < 0.2 ^ 2 && tint / n < 0.08 ^ 2) }' ball.obj
    mote export "$learnt/model.safetensors" -o - --format ply --resolution 24 \
        --crop-box -9,-9,-9,3.5,9,9
    grep -ax "element face $(grep -c '^f ' ball.obj)" "$out"
    mote export "$learnt" -o balls.points.ply --points 300
    MOTE_KERNEL_CACHE=0
    mote train "$balls" -o splats -s splat.init_file=balls.points.ply --stop-at 0
    info_is splats/model.ply '.splats == 300 and (.radius - 1 | fabs) < 0.3'
}

bench_counts_samples() {
    mote bench "$learnt" --steps 2 --json
    json '.step | .samples > 3000 and .marched_samples >= .samples and .rays > 0 and
        (.samples_per_second * .seconds / .samples - 1 | fabs) < 0.01'
}

# lie NAME VALUE STATUS PATTERN
lie() {
    "$MOTE_BUILD_DIR/tests/cli/forge" "$model" forged "$1" "$2"
    refuses "$3" "forged.*$4" render forged --orbit 1 -o frames
}

bad_files_are_refused() {
    head -c 9000 "$model" >cut.safetensors
    refuses 1 'cut.safetensors is damaged.*copy the model again' info cut.safetensors
    lie format_version 2 1 'use a newer mote'
    lie ngp.log2_hashmap_size 24 1 'no possible scene'
    lie ngp.log2_hashmap_size 3 1 'more entries than'
    lie ngp.aabb_scale 128 1 'occupied does not fit'
    lie ngp.max_samples 0 2 'ngp.max_samples'
    lie cube_side 0 1 'no possible scene'
    lie cameras 1e9 1 'no possible scene'
    lie origin nan 1 'origin holds values that are not finite'
}

what_is_for_splats_is_refused() {
    refuses 2 'mote export' convert "$model" -o splats.ply
    refuses 2 'has no splats; end the file in .glb, .obj' export "$model" -o splats.spz
    refuses 2 'keep does not apply to a mesh' export "$model" -o mesh.ply --keep 2
    refuses 2 'ngp has no levels' render "$model" --orbit 1 -o frames --max-level 0
    refuses 2 'make a .points.ply of it' train "$scene" -o run -s splat.init_file="$model"
    refuses 2 'resolution does not apply to splats' export "$fixtures/0.1.0/splat/model.ply" \
        -o splats.ply --resolution 64
}

prepare make_scene "$scene"
prepare train "$straight"
prepare "$MOTE_BUILD_DIR/tests/mesh/photograph-balls" "$balls"
prepare learn transforms "$learnt"
check 'small runs learn' it_learns
# shellcheck disable=SC2086 # a list of words
check 'cpu: stops change nothing, with every option' stops_change_nothing '13 24' $every_option
check 'gpu: stops change nothing, and the losses are those of cpu' gpu_kernels_agree
check 'one thread, scoring and a small cache change nothing' threads_scoring_and_cache_change_nothing
check 'the memory budget holds, and is not padded' budget_holds
check 'rays that all miss, 64 outputs and a huge table work or are refused' extremes_work_or_are_refused
check 'each batch is held to the budget in force with it' each_batch_is_held_to_its_own_budget
check 'masks hide stains' masks_hide_stains
check 'exposure and codes take up changes of light' exposure_and_codes_take_up_light
check 'a cut-out teaches no vignette, and even photos no exposure' even_photos_teach_no_exposure
check 'poses are put right' poses_are_put_right
check 'the box is fitted, or stated by the dataset or the user' the_box_is_fitted_or_stated
check 'the finest level follows the photos and the table' the_finest_level_follows_photos_and_table
check 'the model file stands alone' the_model_file_stands_alone
check 'depth and crop are in the units of the dataset' depth_and_crop_are_in_the_world
check 'export writes meshes, and points that splats start from' meshes_and_points_are_exported
check 'bench counts samples' bench_counts_samples
check 'cut and lying model files are refused' bad_files_are_refused
check 'what only suits splats is refused' what_is_for_splats_is_refused
