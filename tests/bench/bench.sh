#!/bin/sh
# mote bench. How long anything takes is not judged.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly

bench() { mote bench --steps 2 --size 64x48 "$@"; }

figures_add_up() {
    mkdir scratch
    export TMPDIR="$PWD/scratch"
    bench --splats 500 --json -s device.kernels="$1"
    json ".family == \"$1\" and .splats == 500 and .width == 64 and .height == 48 and .steps == 2"
    # A step waits for the count of pairs, the fit of exposure, and the robust loss's cells.
    json '.step.launches == ([.kernels[] | select(.name[0:1] != "(").launches] | add) and
        .step.launches > 5 and .step.waits <= 3'
    json 'all(.step, .kernels[] | select(.seconds > 0);
        (.splats_per_second * .seconds - 500 | fabs) < 0.01 and
        (.pixels_per_second * .seconds - 64 * 48 | fabs) < 0.01) and .step.seconds > 0'
    rmdir scratch
}

a_table_is_printed() {
    bench --splats 1 -p splatfacto
    prints '^driver +[^ ]'
    prints '^scene +generated: 1 splats at 64x48, preset splatfacto$'
    prints '^whole step( +[0-9.]+%?){5}$'
}

memory_follows_the_count() {
    bench --splats 4000 --json
    fewer=$(jq .memory.peak "$out")
    bench --splats 16000 --json
    json ".memory | .peak > 2 * $fewer and .peak < 4 * $fewer"
    json '.memory | .measured_per_row > .saved_per_row and .measured_per_row <= .budgeted_per_row'
}

datasets_and_runs_are_timed() {
    make_scene "$scene"
    train run --stop-at 20
    mote info run --json
    splats=$(jq .splats "$out")
    before=$(snapshot .)
    mote bench run --steps 20 --json
    json ".splats == $splats and .splats > 100 and .width == 48 and .preset == \"splatfacto\""
    [ "$before" = "$(snapshot .)" ]
    mote bench "$scene" --steps 1 --downscale 2 --json
    json '.splats >= 100 and .splats < 200 and .width == 24'
}

another_method_needs_no_dataset() {
    bench -m octree --splats 500 --json
    json '.scene == "generated" and .anchors >= 50 and any(.kernels[]; .name == "blend_backward")'
}

# The bounds are those of trained models, in docs/benchmarks.md.
the_scene_is_like_a_trained_one() {
    "$MOTE_BUILD_DIR/bench/splat-statistics" --generated 40000 320 212 |
        jq -Rs 'split("\n")[:-1] | map(split(" ") | {(.[0]): .[1:] | map(tonumber)}) | add' >"$out"
    json 'def within(low; high): . >= low and . <= high;
        (.pairs_a_visible_splat[0] | within(2.4; 5.8)) and (.pairs_a_tile[0] | within(300; 510)) and
        (.splats_blended_in_a_pixel[0] | within(80; 125)) and (.opacity[1] | within(0.14; 0.26)) and
        (.size_in_pixels | .[3] / .[1] | within(10; 25)) and
        (.longest_by_middle_axis[1] | within(1.6; 2.8))'
}

photos_are_supplied() {
    make_scene supplied
    "$MOTE_BUILD_DIR/bench/photo-supply" supplied 1 >"$out"
    prints '^ +1 +[0-9.]+ +1.00$'
}

mistakes_are_refused() {
    export TMPDIR="$PWD"
    refuses 2 '--splats cannot be' bench --splats 0
    refuses 2 '--splats cannot be' bench --splats 99999999999
    refuses 2 '--steps cannot be' bench --steps 0
    refuses 2 '--size cannot be' bench --size 64
    refuses 2 'for the generated scene' bench "$scene" --splats 5
    refuses 2 'leave out --from' bench --from 5
    refuses 2 'holds only' bench --size 8x8 --max-memory 4M
    refuses 1 'absent' bench absent
    TMPDIR=$PWD/absent
    refuses 1 'TMPDIR' bench
}

check 'the figures for the cpu kernels add up, and no file is left' figures_add_up cpu
check 'so do those for the gpu kernels' figures_add_up gpu
check 'a table is printed' a_table_is_printed
check 'memory follows the count of splats' memory_follows_the_count
check 'a dataset or a run is timed, and not changed' datasets_and_runs_are_timed
check 'another method needs no dataset' another_method_needs_no_dataset
check 'the generated scene is like a trained one' the_scene_is_like_a_trained_one
check 'the supply of photos is timed' photos_are_supplied
check 'mistakes are refused' mistakes_are_refused
