#!/bin/sh
# Training with depth maps, and with the terms of the preset "surface".
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
balls=$work/balls

learn() { mote train "$balls/sensed" -s splat.extra_points=300 -o "$@"; }
briefly() { learn "$@" -p surface --steps 24 -s splat.refine_every=8; }

# volume_is RUN EXPRESSION. That of the balls is 4.4.
volume_is() {
    mote export "$1" -o "$1.stl" --close-holes --resolution 32
    info_is "$1.stl" ".volume $2"
}

# In such small photos, splats must sink into a ball to match its outline, unless depth prevails.
depth_holds_the_surface() {
    learn with -p draft --steps 300 -s splat.depth_lambda=30
    says 'using the depth maps of 15 of 15'
    says 'starting points come from depth maps'
    volume_is with '/ 4.4 - 1 | fabs < 0.2'
    learn without -p draft --steps 300 -s splat.depth_lambda=0
    says 'depth maps are not used'
    volume_is without '< 3'
}

each_term_counts() {
    briefly all
    for term in depth normal multi_view; do
        briefly "$term" --stop-at 0
        mote resume "$term" -s "splat.${term}_lambda=0"
        other_model "$term" all
    done
}

# is_exact [OPTION]...
is_exact() {
    briefly whole "$@"
    for step in 5 13; do briefly pieces "$@" --continue --stop-at "$step"; done
    POCL_MAX_PTHREAD_COUNT=3 mote resume pieces
    same_model pieces whole
}

changed_maps_are_noticed() {
    copy "$balls" own
    rm own/*-mask.png
    mote train own/sensed -o used -p draft --steps 6 --stop-at 2 -s splat.extra_points=300
    cp own/sensed/03.png own/sensed/02.png
    refuses 1 'depth maps of .* are not those' resume used
    mote resume used --accept-changed-data --stop-at 4
    says 'depth maps of .* are not those'
    mote resume used --stop-at 5
    rm own/sensed/*.png
    refuses 1 'depth maps of .* are not those' resume used
    mote resume used -s splat.depth_lambda=0
}

the_budget_holds() {
    set -- -s splat.densify_grad_thresh=0 -s splat.max_growth=2 -s splat.warmup_length=0
    briefly free "$@"
    budget=$(jq -s 'map(.peak_memory) | max * 0.8 | floor' free/metrics.jsonl)
    briefly tight "$@" --max-memory "$budget"
    says 'growth stops at .*memory budget'
    metrics_are tight "all(.peak_memory <= $budget) and last.step == 24"
}

start_quickly
prepare "$MOTE_BUILD_DIR/tests/mesh/photograph-balls" "$balls" sensed
check 'depth maps hold the surface where colours cannot' depth_holds_the_surface
check 'each term changes the model' each_term_counts
check 'stops and threads change nothing' is_exact
check 'nor do they in batches, with the gpu kernels' is_exact -s train.batch=2 -s device.kernels=gpu
check 'a resume notices changed depth maps, if it would use them' changed_maps_are_noticed
check 'the memory budget holds' the_budget_holds
