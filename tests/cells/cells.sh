#!/bin/sh
# mote cells, from a capture to a joined model, and the examples that drive it.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

ENOSPC=28
examples=$MOTE_SOURCE_DIR/examples
trained=$work/cells
start_quickly

# train_cell DIR NUMBER [OPTION]...
train_cell() {
    cell=$1/cell-00$2
    shift 2
    mote train "$cell" -o "$cell/run" -c "$small" --steps 2 "$@"
}

splats_in() { mote info "$1" --json && jq .splats "$out"; }

# A copy of the trained cells, without the photos.
copy_trained() { cp -R "$trained" cells; }

split_repeats_and_moves() {
    mkdir site
    cp -R "$scene" site/capture
    mote cells split site/capture -o site/cells --count 3
    prints '^cell +photos +held out +points +load +x +y$'
    prints '^cell-002 .* 3[34]\.[0-9]% .* to \.\.\.'
    mkdir site/again
    (cd site/capture && mote cells split . -o ../again --count 3 --json)
    json '.version == 1 and .images == 24 and .held_out == 3 and (.cells | length) == 3'
    diff -r --no-dereference site/cells site/again
    mv site moved
    info_is moved/cells/cell-001 ".images == $(jq .cells[1].images moved/cells/cells.json)"
    mv moved/capture elsewhere
    not mote info moved/cells/cell-001
    ln -sfn ../../elsewhere moved/cells/capture
    mote info moved/cells/cell-001
    mote cells split elsewhere -o copied --count 2 --copy
    [ -z "$(find copied -type l)" ]
}

cells_are_compact() {
    mote cells split "$scene" -o cells --count 9 --json
    json '[.cells[] | select((.low + .high | all))] | length == 1'
    json '[.cells[] | select(.low[0] == null)] | length == 3'
}

split_refuses() {
    copy_trained
    mkdir full
    : >full/notes
    refuses 2 'already holds cells' cells split "$scene" -o cells --count 2
    refuses 2 'not an empty folder' cells split "$scene" -o full --count 2
    rm cells/cells.json
    : >cells/.splitting
    refuses 2 'not an empty folder' cells split "$scene" -o cells --count 2
    refuses 2 'too few for 22 cells' cells split "$scene" -o new --count 22
    refuses 2 'from 1 to 1000' cells split "$scene" -o new --count 0
    refuses 2 'give it with --count' cells split "$scene" -o new
    refuses 2 'from 0 to 1' cells split "$scene" -o new --count 2 --margin 10%
    refuses 2 'keep does not apply' cells split "$scene" -o new --count 2 --keep 5
    refuses 2 'count does not apply' cells join cells -o a.ply --count 2
    refuses 2 'use split or join' cells merge cells
    refuses 1 'nowhere' cells split nowhere -o new --count 2
}

split_survives_faults() {
    export SHIM_MATCH='fsync *' SHIM_LOG=calls
    mote cells split "$scene" -o clean --count 2
    unset SHIM_LOG
    last=$(wc -l <calls)
    for SHIM_AT in 1 $((last - 1)); do
        export SHIM_AT SHIM_FAULT=$ENOSPC
        refuses 1 'No space' cells split "$scene" -o cells --count 2 -q
    done
    export SHIM_FAULT=kill
    not mote cells split "$scene" -o cells --count 3
    unset SHIM_AT
    refuses 1 'the split has not ended' cells join cells -o a.ply
    mote cells split "$scene" -o cells --count 2
    diff -r --no-dereference cells clean
}

# The cells are in survey coordinates, where each run records an origin of its own.
join_keeps_each_core() {
    mote cells join "$trained" -o joined.ply
    for number in 0 1 2; do
        box=$(jq -r ".cells[$number]"' | [(.low[] | . // -1e9), -1e9, (.high[] | . // 1e9), 1e9] |
            map(tostring) | join(",")' "$trained/cells.json")
        mote convert "$trained/cell-00$number/run/model.ply" -o $number.ply --crop-box "$box"
        [ "$(splats_in $number.ply)" -lt "$(splats_in "$trained/cell-00$number/run")" ]
    done
    mote convert 0.ply 1.ply 2.ply -o by-hand.ply --up z
    mote cells join "$trained" -o - --format ply --up z
    cmp "$out" by-hand.ply
    not says 'another up axis'
    [ "$(grep -ah 'comment.*rigin' 0.ply 1.ply 2.ply | sort -u | wc -l)" -gt 1 ]
    info_is joined.ply '.sh_degree == 3'
    if mote convert joined.ply -o joined.sog --keep 9; then
        mote cells join "$trained" -o site/lod-meta.json
        [ "$(jq '.counts[0]' site/lod-meta.json)" -eq "$(splats_in joined.ply)" ]
    fi
    mote cells join "$trained" -o small.spz --keep 50 --recentre
    [ "$(splats_in small.spz)" -eq 50 ]
}

no_splat_is_lost_or_doubled() {
    copy_trained
    for number in 1 2; do
        cp cells/cell-000/run/model.ply "cells/cell-00$number/run"
    done
    mote cells join cells -o joined.ply
    not says ' 0 lie'
    [ "$(splats_in joined.ply)" -eq "$(splats_in cells/cell-000/run)" ]
}

# put_splats CELL "X Y Z RED OPACITY SCALE SCALE SCALE"...
put_splats() {
    file=cells/cell-00$1/run/model.ply
    shift
    {
        printf 'ply\nformat ascii 1.0\nelement vertex %d\n' $#
        printf 'property float %s\n' x y z f_dc_0 opacity scale_0 scale_1 scale_2 f_dc_1 f_dc_2 \
            rot_0 rot_1 rot_2 rot_3
        echo end_header
        printf '%s 0 0 1 0 0 0\n' "$@"
    } >"$file"
}

# Cell 0 has a backdrop in another's core, and behind it a second, of a colour that it never saw.
backdrops_become_one() {
    copy_trained
    put_splats 0 '500020 5400020 200 9 20 9 0 9' '500010 5400010 270 1 20 9 9 0' \
        '500020 5400020 300 0 0 0 0 9'
    put_splats 1 '500000 5400000 250 0.5 20 0 9 9'
    put_splats 2 '500020 5400020 300 0 0 0 0 0'
    mote cells join cells -o joined.ply
    says 'behind the cells: 3 into 1$'
    [ "$(splats_in joined.ply)" -eq 2 ]
    depth=$(jq '.cells[0].centre[2] - 9 * .radius' cells/cells.json)
    mote convert joined.ply -o far.ply --min-size 1000 --crop-box "0,0,0,1e7,1e7,$depth"
    # A row ends with 11 floats, of which red is the first.
    tail -c 44 far.ply | od -An -N 4 -t f4 | awk '{ exit !($1 > 0.749 && $1 < 0.751) }'
}

one_cell_is_the_whole() {
    mote cells split "$scene" -o one --count 1
    train_cell one 0
    mote cells join one -o joined.ply
    train whole --steps 2
    cmp joined.ply whole/model.ply
}

join_names_every_cell() {
    mote cells split "$scene" -o cells --count 6
    train_cell cells 1 --stop-at 1 -s data.holdout=none
    train_cell cells 2
    echo 'the disk was full' >cells/cell-002/run/.lock
    cp -R "$trained/cell-000/run" cells/cell-003
    train_cell cells 4
    train_cell cells 5
    rm cells/cell-005/run/model.ply
    echo old >joined.ply
    files=$(snapshot .)
    attempt cells join cells -o joined.ply
    [ "$status" -eq 1 ]
    [ "$files" = "$(snapshot .)" ]
    says 'cell-000, missing: .*mote train cells/cell-000 -o cells/cell-000/run$'
    says 'cell-001, unfinished: .*step 1 of 2.*mote resume cells/cell-001/run$'
    says 'cell-001 .* may have seen the held-out photos'
    says 'cell-002, failed: .*the disk was full'
    says 'cell-003, trained on other data'
    says 'cell-005, unreadable: .*model.ply'
    says '5 of 6 cells'
    not says cell-004
    mote cells join cells -o joined.ply --partial
    [ "$(grep -c 'lie in its core' "$err")" -eq 4 ]
    says 'hole for cell-000'
    says 'hole for cell-003'
    mote cells join cells -o joined.ply --partial --accept-changed-data
    not says cell-003,
}

join_refuses_a_wrong_map() {
    copy_trained
    spoil() { jq "$1" "$trained/cells.json" >cells/cells.json; }
    spoil '.version = 2'
    refuses 1 'version 2.*update' cells join cells -o a.ply
    spoil '.cells[0].high |= map(if . then . + 1 else . end)'
    refuses 1 'overlap' cells join cells -o a.ply
    spoil '.cells[0].high |= map(if . then . - 1 else . end)'
    refuses 1 'gap' cells join cells -o a.ply
    spoil 'del(.cells[2])'
    refuses 1 'gap' cells join cells -o a.ply
    spoil '.cells[].low[0] //= 0'
    refuses 1 'gap' cells join cells -o a.ply
    refuses 1 'cells.json does not exist' cells join "$scene" -o a.ply
}

join_bakes_octrees() {
    mote cells split "$scene" -o cells --count 2
    train_cell cells 0
    mote train cells/cell-001 -o cells/cell-001/run --steps 2 \
        -c "$MOTE_SOURCE_DIR/tests/cli/small-octree.ini"
    mote export cells/cell-001/run -o baked.ply
    baked=$(splats_in baked.ply)
    mkdir scratch
    TMPDIR=$PWD/scratch mote cells join cells -o joined.ply
    says "cell-001: of its $baked splats, [1-9][0-9]* lie"
    rmdir scratch
}

# The examples find mote on the path, and their options must reach it whole.
prepare_examples() {
    PATH=$PWD/bin:$MOTE_BUILD_DIR:$PATH
    mkdir bin
    cp "$small" 'my settings.ini'
}

make_trains_cells() {
    prepare_examples
    env -u MAKEFLAGS make -f "$examples/cells.mk" -j 2 DATASET="$scene" COUNT=2 \
        OPTIONS='-c "my settings.ini" --steps 2'
    cmp cells/joined.ply "$work/two.ply"
}

parallel_trains_cells() {
    prepare_examples
    mote cells split "$scene" -o 'my cells' --count 2
    mote devices --json
    device=$(jq '.[] | select(.default).index' "$out")
    HOME=$PWD DEVICES="$device $device" "$examples/cells-parallel" 'my cells' joined.ply \
        -c 'my settings.ini' --steps 2
    cmp joined.ply "$work/two.ply"
}

slurm_requeues_cells() {
    prepare_examples
    cp "$MOTE_SOURCE_DIR"/tests/cells/mocks/* bin
    mote cells split "$scene" -o 'my cells' --count 2
    "$examples/cells-slurm" 'my cells' joined.ply -c 'my settings.ini' --steps 2
    [ "$(cat requeued)" = 'requeue 7_0' ]
    cmp joined.ply "$work/two.ply"
}

make_trained_cells() {
    make_scene "$scene" --wide 2 --views 24 --points 300 --size 32x24
    "$MOTE_SOURCE_DIR/tests/cli/move-scene" "$scene" "$work/survey" 1 500000 5400000 300
    mote cells split "$work/survey" -o "$trained" --count 3 --min-share 0.5
    train_cell "$trained" 0 -s splat.sh_degree=1 && train_cell "$trained" 1 &&
        train_cell "$trained" 2 || return
    mote cells split "$scene" -o "$work/two" --count 2
    train_cell "$work/two" 0 && train_cell "$work/two" 1 &&
        mote cells join "$work/two" -o "$work/two.ply"
}

prepare make_trained_cells
check 'a split repeats to the byte, and moves with its capture' split_repeats_and_moves
check 'nine cells of a square scene are three by three' cells_are_compact
check 'a split refuses bad options, and never writes over cells' split_refuses
check 'a split that fails leaves nothing, and one that is killed starts again' split_survives_faults
check 'joining equals cropping and merging by hand' join_keeps_each_core
check 'one model in every cell joins to itself' no_splat_is_lost_or_doubled
check 'backdrops become one, far off, in the colour that the cells saw' backdrops_become_one
check 'one cell gives the model of the whole' one_cell_is_the_whole
check 'joining names every cell that is not ready' join_names_every_cell
check 'a map that would lose or double splats is refused' join_refuses_a_wrong_map
check 'octrees are baked, and join with splats' join_bakes_octrees
check 'examples/cells.mk' make_trains_cells
if parallel --version 2>/dev/null | grep -q GNU; then
    check 'examples/cells-parallel' parallel_trains_cells
else
    skip 'examples/cells-parallel' 'GNU parallel is not installed'
fi
check 'examples/cells-slurm goes on after a requeue' slurm_requeues_cells
