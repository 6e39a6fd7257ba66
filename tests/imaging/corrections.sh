#!/bin/sh
# Pose optimisation and the bilateral grid, in whole runs.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly

# correct DATASET RUN [OPTION]..., with the kernels in $family and the kind of update in $sparse.
correct() {
    data=$1
    shift
    mote train "$data" -c "$work/both.ini" -s device.kernels="$family" \
        -s splat.sparse_corrections="$sparse" -o "$@"
}

# Prints a checkpoint's table of arrays.
arrays() { tail -c +9 "$1" | head -c $(($(od -An -N 8 -t u8 "$1"))); }

# row RUN STEP ARRAY ROW: prints its bytes.
row() {
    file=$(checkpoint "$1" "$2")
    range=$(arrays "$file" | jq -r --arg name "$3" --argjson row "$4" '.[$name] |
        .data_offsets as [$from, $to] | (($to - $from) / .shape[0]) as $size |
        "\($from + $row * $size) \($size)"')
    od -An -v -j $((8 + $(od -An -N 8 -t u8 "$file") + ${range% *})) -N "${range#* }" -t x4 "$file"
}

stops_change_nothing() {
    correct "$scene" "$reference"
    for step in 0 3 14 16; do
        correct "$scene" run --continue --stop-at "$step"
    done
    mote resume run
    same_model run "$reference"
    same_metrics run "$reference"
}

# changes_the_model | keeps_the_model [OPTION]...
changes_the_model() { correct "$scene" run "$@" && other_model run "$reference"; }
keeps_the_model() { correct "$scene" run "$@" && same_model run "$reference"; }

keeps_with_small_groups() {
    export MOTE_KERNEL_CACHE=0 # these programs are hardly used again
    keeps_the_model -s device.max_group_size="$small_groups"
}

nothing_is_stored_when_off() {
    train run --steps 1
    arrays "$(checkpoint run 1)" >"$out"
    json 'has("means") and (keys | any(test("photo|poses|grids")) | not)'
}

dataset_is_not_needed() {
    cp -R "$scene" data
    correct data run --steps 5
    rm -r data
    mote export run -o again.ply
    cmp again.ply run/model.ply
    mote render run --orbit 1 --size 16x16 -o frames
    mote eval run --data "$scene"
}

# Without the second photo, each later one has a row that is one lower.
photos_keep_their_corrections() {
    cp -R "$scene" data
    cp -R "$scene" fewer
    rm fewer/images/view-00001.png
    cp fewer/images/view-00004.png fewer/images/view-00003.png
    correct data run -s data.holdout=view-00000 --stop-at 12
    mote resume run -o changed --data fewer --accept-changed-data --stop-at 12
    for array in poses grids grids.second_moments photo_visits; do
        row run 12 "$array" 1 >before
        grep -q '[1-9]' before
        row changed 12 "$array" 0 | cmp - before
        row changed 12 "$array" 1 >altered
        grep -q 0 altered
        not grep -q '[1-9]' altered
    done
    mote resume changed
    mote train -c changed/config.ini -o replay
    same_model replay changed
}

grids_are_in_the_budget() {
    set -- -s splat.grid_shape_x=32 -s splat.grid_shape_y=32 -s splat.densify_grad_thresh=0
    correct "$scene" free "$@"
    budget=$(($(jq -s 'map(.peak_memory) | max' free/metrics.jsonl) * 99 / 100))
    correct "$scene" run "$@" --max-memory "$budget"
    says 'growth stops'
    refuses 2 'memory budget of .* is too small' train "$scene" -c "$work/both.ini" -o none "$@" \
        --max-memory 4M
}

harm_is_undone() {
    data=$PWD/data
    make_scene "$data" --size 80x60 --views 17 --points 1500
    cd "$MOTE_BUILD_DIR"
    "$MOTE_SOURCE_DIR/bench/corrections" "$data" 1 -p splatfacto --steps 300 \
        -s splat.schedule_steps=300 -s splat.num_downscales=0 -s splat.sparse_corrections=true \
        -s splat.correction_beta1=0.5 -s splat.camera_opt_warmup=50 -s splat.camera_opt_lr=0.004 \
        -s splat.camera_opt_lr_final=0.0003 >"$out" 2>"$err"
    awk '(NR == 2 || NR == 3) && $3 < $2 && $4 > $3 + 0.05 { n++ } END { exit n != 2 }' "$out"
}

cat "$small" - >"$work/both.ini" <<INI
camera_optimizer = SO3xR3
camera_opt_warmup = 2
use_bilateral_grid = true
bilateral_grid_warmup = 2
INI
prepare make_scene "$scene"
for family in gpu cpu; do
    for sparse in false true; do
        reference=$work/$family-$sparse
        check "$family, sparse $sparse: stops change nothing" stops_change_nothing
        [ "$family" = cpu ] ||
            check "gpu, sparse $sparse: small work-groups" keeps_with_small_groups
    done
done
check 'poses are learnt' changes_the_model -s splat.camera_opt_lr=0
check 'grids are learnt' changes_the_model -s splat.bilateral_grid_lr=0
check 'SE3 is another motion' changes_the_model -s splat.camera_optimizer=SE3
check 'a run without corrections stores none' nothing_is_stored_when_off
check 'a corrected run opens without its dataset' dataset_is_not_needed
check 'in a changed dataset, photos keep their corrections' photos_keep_their_corrections
check 'the memory budget counts the grids' grids_are_in_the_budget
check 'each correction wins back some of what a spoilt dataset loses' harm_is_undone
