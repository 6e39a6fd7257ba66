#!/bin/sh
# The robust loss in training.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly
export MOTE_SELFTEST=0

# acts_and_resumes METHOD MODEL STEPS [OPTION]...
acts_and_resumes() {
    method=$1 model=$2 steps=$3
    shift 3
    set -- "$work/figures.json" -m "$method" --steps "$steps" "$@"
    mote train "$@" -o plain -s "$method.robust_loss=false"
    mote train "$@" -o whole -s "$method.robust_loss=true"
    not cmp "plain/$model" "whole/$model"
    mote train "$@" -o parts -s "$method.robust_loss=true" --stop-at $((steps - 7))
    mote resume parts
    cmp "parts/$model" "whole/$model"
}

prepare make_scene "$scene" --views 17 --size 64x48 --points 1000
prepare "$MOTE_BUILD_DIR/bench/spoil-dataset" "$scene" "$work"
check 'it acts on a batch of pictures, and resumes exactly' \
    acts_and_resumes splat model.ply 60 -s train.batch=2 -s splat.num_downscales=0
check 'and so it does on rays' acts_and_resumes voxel model.safetensors 150 \
    -c "$MOTE_SOURCE_DIR/tests/cli/small-voxel.ini" -s voxel.batch_rays=2000
