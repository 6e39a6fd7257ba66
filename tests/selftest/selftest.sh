#!/bin/sh
# mote selftest, and the part of it that runs before training.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

CL_OUT_OF_RESOURCES=-5
FIRST_USE='checking the kernels before'

# mote's cache starts empty in each test, while PoCL's stays warm.
export POCL_CACHE_DIR="${POCL_CACHE_DIR:-$XDG_CACHE_HOME/pocl/kcache}"
own_cache() { export XDG_CACHE_HOME="$PWD/cache"; }

step() { train "$@" --stop-at 1; }

all_pass() {
    mote devices --json
    own=$(jq -r '.[] | select(.default).family' "$out")
    other=$(printf 'cpu\ngpu\n' | grep -v "$own")
    family_passes "$own"
    family_passes "$other" -s device.kernels="$other"
    sort -u kernels >covered
    grep -rhoP '^KERNEL \K\w+' "$MOTE_KERNEL_DIR" | sort -u | comm -23 - covered >missed
    [ ! -s missed ]
    for name in $(jq -r '.families[0].checks[].name | select(test("-[1-3]$") | not)' "$out"); do
        grep -qw -e "$name" "$MOTE_SOURCE_DIR/man/mote-selftest.1"
    done
}

# family_passes FAMILY [OPTION]...
family_passes() {
    family=$1
    shift
    mote selftest --json --checks-only "$@"
    json "[.families[].family] == [\"$family\"]"
    json '.passed and .device.max_group_size > 0 and
        all(.families[]; .unchecked == [] and .error == null and all(.checks[]; .passed)) and
        all(.families[].checks[].quantities[]; .compared > 0 and .error <= .tolerance)'
    jq -r '.families[].checks[].kernels[].name' "$out" >>kernels
}

report_is_readable() {
    mote selftest adam -q -s device.kernels=gpu
    [ ! -s "$err" ]
    prints '^driver +.'
    prints '^  ok +adam$'
    prints ': error .*, tolerance '
    prints 'ops/adam, in groups of [0-9]+: adam_step$'
    not prints 'cpu kernels'
}

# catches FILE SED-SCRIPT FAMILY CHECK QUANTITY
catches() {
    own_kernels
    edit "kernels/$1" "$2"
    attempt selftest "$4" -q -s device.kernels="$3"
    [ "$status" -eq 3 ]
    prints "^  FAIL +$4\$"
    prints "$5: [0-9]+ of [0-9]+ wrong"
    says 'self-test failed.*; update the driver'
}

forgets_no_kernel() {
    own_kernels
    echo 'KERNEL newcomer(global float *values) { values[0] = 1; }' >>kernels/ops/adam.cl
    cp kernels/ops/adam.cl kernels/ops/unheard_of.cl
    attempt selftest --json -s device.kernels=cpu
    [ "$status" -eq 3 ]
    json '(.passed | not) and all(.families[].checks[]; .passed) and
        [.families[].unchecked[] | .program, .name] == ["ops/adam", "newcomer", "ops/unheard_of", "*"]'
}

reports_a_device_failure() {
    use_shim
    export SHIM_MATCH=clEnqueueNDRangeKernel SHIM_AT=1 SHIM_FAULT=$CL_OUT_OF_RESOURCES
    attempt selftest adam --json
    [ "$status" -eq 3 ]
    json '[.families[].checks[].passed] == [false] and
        (.families[0].error | test("CL_OUT_OF_RESOURCES"))'
}

refuses_nonsense() {
    refuses 2 'no check has "nothing"' selftest nothing
    refuses 2 'no use for "splat.sh_degree=1"' selftest -s splat.sh_degree=1
    refuses 3 'no OpenCL device matches' selftest -d absent
}

runs_once_and_changes_nothing() {
    own_cache
    step first
    says "$FIRST_USE"
    step second
    not says "$FIRST_USE"
    same_model first second
    cmp first/config.ini second/config.ini
    metrics_are first "map(del(.seconds)) == $(jq -cs 'map(del(.seconds))' second/metrics.jsonl)"
    step other-strategy -s splat.strategy=mcmc
    says "$FIRST_USE"
    printf damage >"$(echo cache/mote/*/checked-*.txt)"
    step damaged
    says "$FIRST_USE"
}

stops_a_run() {
    own_cache
    step run
    own_kernels
    for family in cpu gpu; do
        edit kernels/ops/scan_$family.cl 's/block_sums\[[^]]*\] = /&1 + /'
    done
    refuses 3 'gives wrong answers.*check scan.*mote selftest' train "$scene" -q -o new -c "$small"
    refuses 3 'gives wrong answers' resume run -q
    MOTE_SELFTEST=0 step unchecked
}

# stops_a_run_in_pieces FILE SED-SCRIPT CHECK: the fault shows only where launches are cut.
stops_a_run_in_pieces() {
    export XDG_CACHE_HOME="$work/cache-of-pieces"
    own_kernels
    edit "kernels/$1" "$2"
    refuses 3 "gives wrong answers.*check $3:" train "$scene" -q -o new -c "$small" \
        -s device.kernels=gpu -s device.max_launch_groups=4096
}

slices_are_exercised() {
    use_shim
    export SHIM_GROUPS=launches
    mote selftest raster-in-slices -s device.kernels=gpu
    # Two pieces of at least two slices.
    [ "$(grep -c '^blend_forward ' launches)" -ge 4 ]
    [ "$(grep -c '^blend_backward ' launches)" -ge 4 ]
}

needs_no_cache() {
    touch cache
    own_cache
    step first
    step second
    says "$FIRST_USE"
}

prepare make_scene "$scene"
check 'every kernel of both families passes' all_pass
check 'the report names errors, kernels and group sizes' report_is_readable
check 'a step that is 0.1% too long is caught' catches ops/adam.h 's/-rate \* /&1.001f * /' \
    gpu adam 'updated value'
check 'a slip in one harmonic is caught' catches base/harmonics.h \
    's/1.44530572f/1.44f/' cpu splat-step-degree-3 'picture'
check 'a NaN is caught' catches ops/adam.h 's/return sqrt(\*second)/& * NAN/' cpu adam 'updated value'
check 'a kernel that no check launches is a failure' forgets_no_kernel
check 'a device failure is reported' reports_a_device_failure
check 'bad requests are refused' refuses_nonsense
check 'the check before training runs once, and changes nothing' runs_once_and_changes_nothing
check 'a wrong kernel stops a run before it writes' stops_a_run
check 'so does a driver that mistakes the pieces of a launch' stops_a_run_in_pieces base/prelude.h \
    's/return get_global_id(1) + /return /' pieces
check 'a blend is checked in pieces and slices' slices_are_exercised
check 'an unwritable cache only costs time' needs_no_cache
