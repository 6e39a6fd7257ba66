#!/bin/sh
# The self-test and short trainings on each OpenCL runtime that is installed. Speaks TAP.
# usage: tests/portability/runtimes.sh pocl | small-pocl | other-pocl | rusticl | intel | oclgrind
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

here=$MOTE_SOURCE_DIR/tests/portability
unset MOTE_DEVICE
# The self-test is run whole, so its part before training would only cost time.
export MOTE_SELFTEST=0

# shellcheck source=tests/selftest/recorded.sh
. "$MOTE_SOURCE_DIR/tests/selftest/recorded.sh"

passes_selftest() {
    select_runtime
    save_time
    mote selftest -q --json --checks-only -s device.kernels="$family" || {
        jq -c '.families[] | .error, .unchecked[], .checks[].quantities[] | select(.wrong? != 0)' \
            "$out" >>"$err"
        false
    }
    json 'all(.families[].optional_paths[]; .used)'
    json '.passed'
}

# The simulator has time for the first steps alone, and none for CLBlast.
trains_the_same_bytes() {
    select_runtime
    save_time
    if [ "$runtime" = oclgrind ]; then
        mote selftest "recorded-$1" -q -s device.kernels=gpu -s device.own_routines=true
        prints '^Equal bytes: yes'
    else
        trains_as_recorded "$1"
    fi
}

# Outside the promise, the usual device's run is the yardstick. Later steps would magnify last bits.
trains_alike() {
    set -- "$1" --stop-at 3 -s train.log_every=1 -s device.arithmetic=auto
    # Dropout goes by a splat's row, which a last bit can change. Each family trims rims its own way.
    case $1 in splat | octree) set -- "$@" -s "$1.dropout=0" -s "$1.alpha_cutoff=0" ;; esac
    train_recipe usual "$@"
    select_runtime
    train_recipe run "$@" -s device.kernels="$family"
    [ "$runtime" != rusticl ] || grep -x 'arithmetic = fast' run/config.ini
    metrics_are run "map(.loss // empty) as \$found |
        $(jq -cs 'map(.loss // empty)' usual/metrics.jsonl) as \$wanted |
        (\$found | length) == 3 and all(range(3); \$found[.] / \$wanted[.] - 1 | fabs < 0.002)"
}

# Oclgrind exits as the program does, whatever it has found.
with_empty_log() {
    (set -e && "$@") &
    wait $! || failed=true
    [ ! -s oclgrind.log ] || {
        head -n 40 oclgrind.log >>"$err"
        false
    }
    [ -z "${failed:-}" ]
}

catches_a_missing_barrier() {
    select_runtime
    own_kernels
    edit kernels/ops/group_scan.h '0,/local_barrier();/{//d}'
    attempt selftest scan -s device.kernels=gpu
    grep 'data race' oclgrind.log
}

catches_an_unset_value() {
    select_runtime
    own_kernels
    edit kernels/ops/adam.cl \
        's/^{$/{ local float pair[2]; pair[count % 2] = rate; rate = pair[get_global_id(0) % 2];/'
    attempt selftest adam -s device.kernels=gpu
    grep -i 'uninitialized value' oclgrind.log
}

is_left_out() { case " ${MOTE_TEST_SKIP:-} " in *" $1 "*) ;; *) false ;; esac }

# Every picture is sorted, and a simulated group takes as long for a few keys as for a full block.
# The sort and the scan have their usual groups in a check of their own.
sort_in_small_groups() {
    export XDG_CACHE_HOME="$PWD/cache"
    mote devices --json
    folder=$(jq -r '.[] | select(.default).cache' "$out")
    mkdir -p "$folder"
    printf '[gpu]\nops/scan = 32\nops/sort = 32\n' >"$folder/tuning.ini"
}

sorts_in_usual_groups() {
    select_runtime
    for name in scan sort; do
        mote selftest "$name" -q -s device.kernels=gpu
        prints "ops/$name, in groups of 256"
    done
}

save_time() {
    [ "$runtime" != oclgrind ] || sort_in_small_groups
}

# Later commands run on $runtime.
select_runtime() {
    case $runtime in
    pocl)
        export MOTE_DEVICE='Portable Computing'
        ;;
    small-pocl)
        export MOTE_DEVICE='Portable Computing' POCL_MAX_WORK_GROUP_SIZE=64 POCL_MEMORY_LIMIT=1
        ;;
    other-pocl)
        export MOTE_DEVICE='Portable Computing' OCL_ICD_VENDORS="${MOTE_TEST_POCL_ICD:-/nowhere}"
        ;;
    rusticl)
        export MOTE_DEVICE=llvmpipe OCL_ICD_VENDORS=libRusticlOpenCL.so.1 RUSTICL_ENABLE=llvmpipe
        # Compiling takes far longer than these runs, and this spares LLVM most of it.
        export GALLIVM_PERF=nopt LP_NATIVE_VECTOR_WIDTH=128
        ;;
    intel)
        export MOTE_KERNEL_CACHE=1 # it has no cache of its own
        export MOTE_DEVICE='Intel(R) OpenCL' OCL_ICD_VENDORS="${MOTE_TEST_INTEL_ICD:-${OCL_ICD_VENDORS:-}}"
        ;;
    oclgrind)
        program=$here/under-oclgrind
        ;;
    esac
}

is_installed() (
    cd "$work" && select_runtime || exit
    [ "$runtime" != oclgrind ] || { command -v oclgrind && command -v opt-14; } || exit
    mote devices --json -d "${MOTE_DEVICE:-Oclgrind}"
)

# check_training RECIPE. "RUNTIME/more" in MOTE_TEST_SKIP leaves only that of splats.
check_training() {
    if [ "$1" != splat ] && is_left_out "$runtime/more"; then
        skip "$on train $1" "$runtime/more is in MOTE_TEST_SKIP"
    elif [ "$family" = cpu ] || [ "$runtime" = rusticl ]; then
        check "$on train $1 to nearly the same losses" trains_alike "$1"
    else
        check "$on train $1 to the recorded bytes" with_empty_log trains_the_same_bytes "$1"
    fi
}

runtime=$1
if ! is_installed >/dev/null; then
    skip "the self-test and training on $runtime" 'it is not installed'
    exit
fi
jq -r '.[] | select(.default) | "# \(.name), \(.platform) \(.driver), groups of \(.max_group_size)"' "$out"
case $runtime in
pocl | intel) families='gpu cpu' ;;
*) families=gpu ;;
esac
for family in $families; do
    on="the $family kernels on $runtime"
    check "$on pass the self-test" with_empty_log passes_selftest
    for recipe in $recipes; do
        check_training "$recipe"
    done
done
if [ "$runtime" = oclgrind ]; then
    check 'the sort and the scan pass in their usual groups' with_empty_log sorts_in_usual_groups
    check 'Oclgrind catches a removed barrier' catches_a_missing_barrier
    check 'Oclgrind catches an uninitialised value' catches_an_unset_value
fi
