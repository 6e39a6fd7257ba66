#!/bin/sh
# Real captures in each layout train and improve. MOTE_TEST_DATA names their folder.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly

# improves NAME DOWNSCALE
improves() {
    mote train "$MOTE_TEST_DATA/$1" -o run -p splatfacto --downscale "$2" --steps 100 \
        -s splat.num_downscales=0 -s splat.num_random=3000 -s splat.max_gs_num=3000 -s eval.every=5
    metrics_are run 'map(select(.psnr)) | last.psnr > first.psnr + 2 and last.ssim > first.ssim'
}

# reaches METHOD STEPS PSNR: by the method's own recipe, compressed into those steps.
reaches() {
    mote train "$MOTE_TEST_DATA/plush" -o run -m "$1" --steps "$2" --downscale 12
    metrics_are run "last.psnr > $3"
}

# sparse_capture_has_no_floaters METHOD PSNR
# Few photos and no points: what starts off the walls ends as floaters before other cameras.
sparse_capture_has_no_floaters() {
    mote train "$MOTE_TEST_DATA/castle" -o run -m "$1" -p draft --steps 300 --downscale 8
    metrics_are run "last.psnr > $2"
}

# A survey can be cropped, since no large splat carries its colour.
survey_is_local() {
    mote train "$MOTE_TEST_DATA/brighton" -o run -p draft --steps 300 --downscale 12
    mote convert run/model.ply -o cropped.ply --max-size 2.1
    mote eval cropped.ply --data "$MOTE_TEST_DATA/brighton" --downscale 12 --json
    metrics_are run "last.psnr - $(jq .psnr "$out") < 0.1"
}

if [ -d "${MOTE_TEST_DATA:-/nonexistent}/castle" ]; then
    check 'a sparse capture has no floaters' sparse_capture_has_no_floaters splat 24
    check 'nor has its grid' sparse_capture_has_no_floaters voxel 25
    check 'a survey is made of local splats' survey_is_local
else
    skip 'sparse captures and surveys' 'MOTE_TEST_DATA does not hold them'
fi

for capture in plush:16 fox:24 fox-colmap:12 lego:16; do
    name=${capture%:*}
    if [ -d "${MOTE_TEST_DATA:-/nonexistent}/$name" ]; then
        check "$name improves" improves "$name" "${capture#*:}"
    else
        skip "$name improves" 'MOTE_TEST_DATA does not hold it'
    fi
done

# Each floor is 0.5 dB under what the recipe gives.
for recipe in 'splat 150 25.9' 'octree 150 22.4' 'ngp 100 20' 'voxel 200 25.5'; do
    name="the default recipe of ${recipe%% *} reaches its floor on plush"
    if [ -d "${MOTE_TEST_DATA:-/nonexistent}/plush" ]; then
        # shellcheck disable=SC2086 # three words
        check "$name" reaches $recipe
    else
        skip "$name" 'MOTE_TEST_DATA does not hold it'
    fi
done
