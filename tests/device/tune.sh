#!/bin/sh
# mote tune, and that neither work-group sizes nor launches in pieces change a model. Each size
# costs a compile of every kernel, so the gpu family is tuned only with MOTE_TEST_EXHAUSTIVE=1;
# otherwise exact.sh tries its extremes.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

# mote's cache starts empty in each test, while PoCL's stays warm.
export POCL_CACHE_DIR="${POCL_CACHE_DIR:-$XDG_CACHE_HOME/pocl/kcache}"
own_cache() { export XDG_CACHE_HOME="$PWD/cache"; }

# Every test below has the family in $family, and its untuned run in $reference.
tune() { mote tune -m splat --splats 300 --size 48x36 -s device.kernels="$family" "$@"; }
train_here() { train "$@" -q -s device.kernels="$family"; }

winners_are_stored() {
    own_cache
    tune --json -q
    cp "$out" "$work/$family.json"
    json ".family == \"$family\" and (.programs | length > 5) and
        any(.programs[]; .candidates | length == 4)"
    json 'all(.programs[]; .best == .usual or .best == (.candidates | min_by(.seconds)).size)'
    jq -r '"[\(.family)]", (.programs[] | "\(.name) = \(.best)")' "$out" >expected
    grep '^[^#]' "$(jq -r .file "$out")" | diff - expected
    train_here run
    not says tuning.ini
    same_model run "$reference"
}

# Gives each program its candidate of that number, or its smallest. That the launches' groups shrink
# from one candidate to the next shows that the file was followed.
candidate_changes_nothing() {
    own_cache
    mote devices --json
    folder=$(jq -r '.[] | select(.default).cache' "$out")
    mkdir -p "$folder"
    jq -r "\"[$family]\", (.programs[] | \"\(.name) = \((.candidates | .[$1] // last).size)\")" \
        "$work/$family.json" >"$folder/tuning.ini"
    use_shim
    export SHIM_GROUPS=launches
    train_here run
    same_model run "$reference"
    awk '{ sum += $2 } END { print sum }' launches >"$work/items$1"
    [ "$1" -eq 0 ] || [ "$(cat "$work/items$1")" -lt "$(cat "$work/items$(($1 - 1))")" ]
}

pieces_change_nothing() {
    use_shim
    export SHIM_MATCH=clFlush SHIM_LOG=flushes
    # PoCL would compile each kernel again for an offset, but has its general form from other tests.
    [ -n "${MOTE_TEST_EXHAUSTIVE:-}" ] || export POCL_WORK_GROUP_SPECIALIZATION=0
    train_here run -s device.max_launch_groups=2
    [ "$(wc -l <flushes)" -gt 400 ]
    same_model run "$reference"
}

a_table_is_printed() {
    own_cache
    tune
    prints '^[a-z_/]+ +[0-9]+ +[0-9]+( +[0-9]+: +[0-9.]+){4}$'
    prints "stored in $PWD/cache/mote/.*/tuning.ini\$"
    says 'round 5 of 5'
}

# every_method_is_tuned METHODS [OPTION]...
every_method_is_tuned() {
    methods=$1
    shift
    own_cache
    mote tune --splats 300 --size 48x36 -s device.kernels=cpu --json "$@"
    json "[.programs[].method] | unique == ($methods | sort)"
    json '[.programs[].name] | length == (unique | length)'
    jq -r '.programs[] | "\(.name) = \(.best)"' "$out" | sort >expected
    grep '^[^#[]' "$(jq -r .file "$out")" | sort | diff - expected
}

large_methods_are_passed_over() {
    every_method_is_tuned '["splat", "octree"]' --max-memory 6M
    says 'ngp is not tuned: .*--max-memory'
    says 'voxel is not tuned: .*--max-memory'
}

mistakes_are_refused() {
    refuses 2 '--splats cannot be' tune --splats 99999999999
    touch cache
    own_cache
    refuses 1 'cannot write in .*XDG_CACHE_HOME' \
        tune -q --splats 300 --size 48x36 -s device.kernels=cpu
}

prepare make_scene "$scene"
for family in gpu cpu; do
    reference=$work/$family
    prepare train_here "$reference"
    check "$family: launches in pieces change nothing" pieces_change_nothing
    [ "$family" = cpu ] || [ -n "${MOTE_TEST_EXHAUSTIVE:-}" ] || continue
    check "$family: the winners are stored, and change nothing" winners_are_stored
    for candidate in 0 1 2 3; do
        check "$family: nor does candidate $candidate" candidate_changes_nothing "$candidate"
    done
done
check 'a table is printed' a_table_is_printed
check 'every method that fits is tuned' large_methods_are_passed_over
[ -z "${MOTE_TEST_EXHAUSTIVE:-}" ] ||
    check 'with room, all four are' every_method_is_tuned '["splat", "octree", "ngp", "voxel"]'
check 'mistakes are refused' mistakes_are_refused
