#!/bin/sh
# The octree method, through every command.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly

small=$MOTE_SOURCE_DIR/tests/cli/small-octree.ini
fixtures=$MOTE_SOURCE_DIR/tests/cli/fixtures
model=$straight/model.safetensors

same_model() { cmp "$1/model.safetensors" "$2/model.safetensors"; }
psnr_of() { mote eval "$@" --json && jq .psnr "$out"; }
holds() { [ "$(jq -n "$1")" = true ]; }

grows_prunes_and_learns() {
    metrics_are "$straight" 'map(.size) | .[10] > .[9]'
    train still -s octree.max_growth=0 -s octree.prune_opacity=0.8
    metrics_are still 'map(.size) | last < first'
    holds "$(psnr_of "$straight") > $(psnr_of "$straight" --from 0) + 3"
    grep -x 'mlp = fused' "$straight/config.ini"
    info_is "$straight" '.method == "octree" and .anchors > 0'
}

# stops_change_nothing [OPTION]...
stops_change_nothing() {
    train whole "$@"
    for step in 0 10 11 13; do
        train parts --continue --stop-at "$step" "$@"
    done
    mote resume parts
    same_model parts whole
    same_metrics parts whole
    train busy "$@" -s memory.max_pairs=60 -s eval.every=4
    same_model busy whole
}

one_thread_changes_nothing() {
    export POCL_MAX_PTHREAD_COUNT=1
    train run
    same_model run "$straight"
}

budget_holds() {
    attempt train "$scene" -c "$small" -o run --max-memory 1
    needed=$(sed -n 's/.*alone need \([0-9.]*\) MiB.*/\1/p' "$err")
    budget=$(jq -n "($needed + 0.6) * 1048576 | floor")
    train run --max-memory "$budget" -s eval.every=4 -s octree.grow_threshold=0 -s octree.prune_opacity=0
    says 'growth stops at .*memory budget'
    cap=$(sed -n 's/^model_cap = //p' run/config.ini)
    metrics_are run "all(.peak_memory <= $budget) and last.size == $cap"
    train capped -s octree.max_anchors="$cap" -s octree.grow_threshold=0 -s octree.prune_opacity=0
    same_model capped run
    train tiny -s octree.max_anchors=1
    says 'only 1 of the first [0-9]+ anchors fit'
}

an_empty_model_goes_on() {
    train run -s octree.prune_opacity=64 -s octree.grow_threshold=1e6 -s octree.least_views=0 \
        -s octree.level_mode=off -s octree.coarse_steps=0 -s data.holdout=none
    says 'every anchor was pruned'
    info_is run/model.safetensors '.anchors == 0'
    mote render run/model.safetensors --orbit 1 --size 8x8 -o frames
}

the_model_file_stands_alone() {
    cp "$model" alone
    info_is alone '.method == "octree" and .settings["octree.splats_per_anchor"] == "4"'
    [ "$(psnr_of alone --data "$scene")" = "$(psnr_of "$straight")" ]
    json 'all(.views[]; .splats_drawn > 0)'
    mote render alone --orbit 2 --size 32x24 -o of-file
    mote render "$straight" --orbit 2 --size 32x24 -o of-run
    diff -r of-file of-run
    mote export "$straight" -o model.safetensors
    same_model . "$straight"
    mote export alone -o model.safetensors
    same_model . "$straight"
}

bakes_splats() {
    mote export "$straight" -o run.ply
    mote export "$model" -o file.ply
    cmp run.ply file.ply
    holds "$(psnr_of run.ply --data "$scene") - $(psnr_of "$straight" -s octree.level_mode=off) | fabs < 0.25"
    splats=$(mote info run.ply --json && jq .splats "$out")
    mote export "$model" -o coarse.spz --max-level 0 --sh-degree 1
    info_is coarse.spz ".splats > 0 and .splats < $splats and .sh_degree == 1"
}

bakes_after_every_pose_has_changed() {
    "$MOTE_SOURCE_DIR/tests/cli/move-scene" "$scene" nudged 1 0.001 0 0
    mote resume "$straight" -o run --data nudged --accept-changed-data
    mote export run -o run.ply
    holds "$(psnr_of run.ply --data nudged) - $(psnr_of run -s octree.level_mode=off) | fabs < 0.25"
}

levels_are_capped_and_tinted() {
    for option in --max-level=0 --max-level=99 --tint-levels -q; do
        mote render "$model" --orbit 1 --size 32x24 -o - "$option"
        cksum <"$out"
    done >sums
    [ "$(sort -u sums | wc -l)" -eq 3 ]
    [ "$(sed -n 2p sums)" = "$(sed -n 4p sums)" ]
    refuses 2 'splat has no levels' render "$fixtures/0.1.0/splat" --orbit 1 -o frames --tint-levels
}

appearance_with_more_test_views() {
    train run -s octree.appearance_size=4 -s eval.every=10 \
        -s data.holdout="$(seq -s , -f 'view-%05g.png' 0 5)"
    says '3 of up to 48x36 for training, 6 held out'
    mean=$(psnr_of run)
    json '.views | length == 6'
    [ "$(psnr_of run/model.safetensors --data "$scene" -s octree.appearance=2)" != "$mean" ]
    [ "$(psnr_of run -s octree.appearance=2)" != "$mean" ]
    mote render run --views held-out -o frames
    [ -s frames/00005.png ]
    refuses 2 'cannot be 3; choose a training photo from 0 to 2' eval run -s octree.appearance=3
    refuses 2 'cannot be 3' resume run --steps 40 -s octree.appearance=3
    printf '[at 20]\noctree.appearance = 9\n' | cat "$small" - >late.ini
    refuses 2 'at 20.*cannot be 9' train "$scene" -c late.ini -o late -s octree.appearance_size=4
    refuses 2 'has no appearance codes' eval "$straight" -s octree.appearance=0
}

wide_networks_use_clblast() {
    set -- -s octree.hidden_width=130 -s octree.hidden_layers=2 --steps 12 -q
    refuses 2 'set octree.mlp to clblast' train "$scene" -c "$small" -o run "$@" -s octree.mlp=fused
    train whole "$@"
    grep -x 'mlp = clblast' whole/config.ini
    train parts "$@" --stop-at 10
    mote resume parts
    same_model parts whole
}

other_starts_work() {
    make_scene bare --points 0
    mote train bare -m octree -p original --steps 2 -o run -s octree.num_random=50
    make_scene single --points 1 --views 1
    mote train single -c "$small" -o one
    "$MOTE_SOURCE_DIR/tests/cli/move-scene" "$scene" far 1 412000 5500000 0
    mote train far -c "$small" -o moved
    holds "$(psnr_of moved) > $(psnr_of moved --from 0) + 3"
    mote export moved -o moved.ply
    holds "$(psnr_of moved.ply --data far) - $(psnr_of moved -s octree.level_mode=off) | fabs < 0.25"
    info_is moved.ply '.origin[1] > 5000000'
}

mistakes_are_refused() {
    head -c 9000 "$model" >cut.safetensors
    refuses 1 'cut.safetensors is damaged.*copy the model again' info cut.safetensors
    cp "$model" altered
    overwrite altered 9000 mote
    refuses 1 'altered is damaged: the checksum' render altered --orbit 1 -o frames
    sed 's/"format_version":"1"/"format_version":"2"/' "$model" >newer
    refuses 1 'newer has format version 2.*use a newer mote' render newer --orbit 1 -o frames
    refuses 2 'feature_size is fixed' eval "$model" --data "$scene" -s octree.feature_size=8
    refuses 2 'cannot go to standard output' export "$model" --format safetensors -o -
    refuses 2 'pass -m octree' train "$scene" -o run -s octree.fork=3
    refuses 2 'mote export' convert "$model" -o splats.ply
    refuses 2 'scale does not apply to a model.s own file' export "$model" -o own.safetensors --scale 2
}

make_straight_run
check 'a small run grows, prunes and learns' grows_prunes_and_learns
check 'cpu: stops, bands and scoring change nothing, with every option' stops_change_nothing \
    -s octree.feature_bank=true -s octree.appearance_size=3 -s octree.sparse_adam=false \
    -s octree.level_mode=progressive -s octree.camera_optimizer=SE3
check 'gpu: stops, bands and scoring change nothing' stops_change_nothing -s device.kernels=gpu
check_on_pocl 'one thread changes nothing' one_thread_changes_nothing
check 'the memory budget and the cap hold' budget_holds
check 'a model with no anchors trains and renders' an_empty_model_goes_on
check 'the model file stands alone' the_model_file_stands_alone
check 'export bakes splats, of all levels or some' bakes_splats
check 'so it does after every pose has changed' bakes_after_every_pose_has_changed
check 'render caps and tints levels' levels_are_capped_and_tinted
check 'appearance codes work with twice as many test views' appearance_with_more_test_views
check 'wide networks use CLBlast, and resume exactly' wide_networks_use_clblast
check 'it starts without points, from one, and far from zero' other_starts_work
check 'mistakes are refused' mistakes_are_refused
