#!/bin/sh
# Several views a step, in one process and shared among ranks.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly

octree=$MOTE_SOURCE_DIR/tests/cli/small-octree.ini

# The launcher starts this, so that a test can give rank N the environment in the file rank-N.
cat >"$work/rank" <<EOF
#!/bin/sh
rank=\${OMPI_COMM_WORLD_RANK:-\$PMI_RANK}
echo \$\$ >"pid-\$rank"
set -a
[ ! -f "rank-\$rank" ] || . "./rank-\$rank"
LD_PRELOAD='$preload' exec '$program' "\$@"
EOF
chmod +x "$work/rank"

# attempt_on RANKS ARGUMENT...
attempt_on() {
    status=0 count=$1
    shift
    timeout 600 "$launcher" -n "$count" "$work/rank" "$@" >"$out" 2>"$err" </dev/null || status=$?
}

on() {
    attempt_on "$@"
    [ "$status" -eq 0 ]
}

# batch COMMAND... runs it on a training of 40 views, as in small.ini.
batch() { "$@" "$scene" -c "$small" --steps 10 -s train.batch=4; }
alone() { batch mote train -o "$@"; }
said_once() { [ "$(grep -cE -e "$1" "$err")" -eq 1 ]; }

schedules_count_views() {
    # Views 10, 15, 30 and 35 bring refinements.
    # shellcheck disable=SC2016 # a variable of jq
    metrics_are "$straight" '[range(1; length) as $i | select(.[$i].size != .[$i - 1].size) |
        .[$i].step] == [3, 4, 8, 9]'
    train single
    metrics_are "$straight" "last.psnr > $(jq -s last.psnr single/metrics.jsonl) - 1"
}

large_batch_grows_as_fast() {
    # Its second step holds views 20 to 39, and so four refinements.
    train run --steps 2 -s train.batch=20 -s splat.max_growth=0.1 -s splat.reset_alpha_every=0 \
        -s splat.densify_grad_thresh=0 -s splat.cull_alpha_thresh=0
    metrics_are run 'map(.size) == [100, 140]'
}

stops_change_nothing() {
    for step in 0 3 5; do
        alone parts --continue --stop-at "$step" -s memory.max_pairs=60 -s eval.every=2
    done
    mote resume parts
    same_model parts "$straight"
}

batch_can_change() {
    train run --stop-at 5
    mote resume run -s train.batch=11 --steps 9
    recorded run 5 'train.batch = 11'
    mote train -c run/config.ini -o replay
    same_model replay run
}

budget_holds() {
    attempt train "$scene" -c "$small" -o run --max-memory 1
    needed=$(sed -n 's/.*alone need \([0-9.]*\) KiB.*/\1/p' "$err")
    budget=$(((needed + 200) * 1024))
    alone run --max-memory "$budget" -s splat.densify_grad_thresh=0 -s eval.every=2
    says 'growth stops at .*memory budget'
    metrics_are run "all(.peak_memory <= $budget)"
}

rays_have_no_batch() {
    refuses 2 'train.batch counts whole views' train "$scene" -m voxel -o run -s train.batch=2
}

ranks_change_nothing() {
    for ranks in 2 3 4; do
        batch on "$ranks" train -o "run-$ranks"
        same_model "run-$ranks" "$straight"
        same_metrics "run-$ranks" "$straight"
        said_once "ranks: $ranks,"
        [ "$(wc -l <"$out")" -eq 1 ]
    done
}

resumes_on_any_number() {
    batch on 2 train -o run --stop-at 3
    mote resume run --stop-at 6
    on 2 resume run
    same_model run "$straight"
}

# What is learnt of each photo, with some photos twice in a batch, and new photos half way.
photos_are_corrected_alike() {
    printf '[at 3]\ndata.downscale = 2\n' | cat "$octree" - >settings.ini
    set -- "$scene" -c settings.ini --steps 5 -s train.batch=9 -s octree.appearance_size=3 \
        -s octree.camera_optimizer=SO3xR3 -s octree.use_bilateral_grid=true
    mote train "$@" -o one
    on 2 train "$@" -o two
    cmp one/model.safetensors two/model.safetensors
    same_metrics one two
}

is_not_running() { mote info run --json && [ "$(jq -r .state "$out")" != running ]; }

killed_rank_loses_little() {
    printf 'SHIM_MATCH=clEnqueueNDRangeKernel SHIM_AT=330 SHIM_FAULT=kill\n' >"rank-$1"
    batch attempt_on 2 train -o run -s checkpoint.every=2
    [ "$status" -ne 0 ]
    [ "$status" -ne 124 ]
    soon is_not_running
    info_is run ".state == \"failed\" and .step > 0 and .step < 10 and
        .step >= $(jq -s last.step run/metrics.jsonl) - 2"
    mote resume run
    same_model run "$straight"
}

failed_device_is_named() {
    printf 'SHIM_MATCH=clEnqueueNDRangeKernel SHIM_AT=330- SHIM_FAULT=-5\n' >rank-1
    batch attempt_on 2 train -o run -s device.retries=0
    [ "$status" -eq 3 ]
    said_once '^mote: rank 1: .*mote resume run'
    info_is run '.state == "failed" and .step > 0'
    mote resume run
    same_model run "$straight"
}

all_restart_after_a_fault() {
    printf 'SHIM_MATCH=clEnqueueNDRangeKernel SHIM_AT=330 SHIM_FAULT=-5\n' >"rank-$1"
    batch on 2 train -o run
    said_once 'restarting from the last checkpoint'
    same_model run "$straight"
}

signal_to_any_rank_pauses() {
    (attempt_on 2 train "$scene" -c "$small" --steps 999999 -s train.batch=4 -o run) &
    pid=$!
    await test -s run/metrics.jsonl
    kill -s TERM "$(cat pid-1)"
    wait "$pid"
    prints 'paused at step'
    info_is run '.state == "paused"'
}

# stays_together SED-SCRIPT [VARIABLE=VALUE]: rank 1 refines otherwise, and must take rank 0's model.
stays_together() {
    (own_kernels && edit kernels/methods/splat/densify.cl "$1")
    printf 'MOTE_KERNEL_DIR=kernels MOTE_SELFTEST=0 %s\n' "${2:-}" >rank-1
    batch on 2 train -o run
    same_model run "$straight"
}

cpu_among_gpus_is_refused() {
    mkdir vendors
    echo "$MOTE_BUILD_DIR/tests/device/.libs/mock_icd.so" >vendors/mock.icd
    printf 'OCL_ICD_VENDORS=%s MOCK_DEVICES="P|card|discrete|10de|20|8"\n' "$PWD/vendors" >rank-0
    printf 'OCL_ICD_VENDORS=%s MOCK_DEVICES="P|processor|cpu|0|8|16"\n' "$PWD/vendors" >rank-1
    unset MOTE_DEVICE
    batch attempt_on 2 train -o run
    [ "$status" -eq 3 ]
    said_once '^mote: rank 1 finds no usable GPU'
}

smallest_device_sets_the_cap() {
    printf 'POCL_MEMORY_LIMIT=1\n' >rank-1
    batch on 2 train -o run --stop-at 0
    grep -x 'budget = 256MiB' run/config.ini
    on 2 resume run --stop-at 0 --max-memory 600M
    says 'each of .* 2 ranks has a budget of 600 MiB'
}

mistakes_are_said_once() {
    attempt_on 2 train "$scene" -o run
    [ "$status" -eq 2 ]
    said_once '^mote: train.batch is 1.*train.batch=2'
    [ ! -e run ]
    printf 'MOTE_DEVICE=no-such\n' >rank-1
    batch attempt_on 2 train -o run
    [ "$status" -eq 3 ]
    said_once '^mote: rank 1: no OpenCL device matches'
}

launcher_is_recognised() {
    export PMI_SIZE=1
    alone run --stop-at 0
    export PMI_SIZE=2 MOTE_MPI=0
    alone other --stop-at 0
    # The program itself needs none of MPI's libraries.
    not grep -a 'libmpi' "$program"
}

prepare make_scene "$scene"
prepare alone "$straight"

check 'schedules count views, and a batch learns' schedules_count_views
check 'a batch that holds several refinements grows by all' large_batch_grows_as_fast
check 'stops, bands and scoring change nothing' stops_change_nothing
check 'a change of batch is recorded and replayed' batch_can_change
check 'the memory budget holds with a batch' budget_holds
check 'a method of rays refuses a batch' rays_have_no_batch
check 'one process loads no MPI' launcher_is_recognised

if ! use_mpi; then
    skip 'training on several ranks' 'there is no MPI'
    exit
fi
check 'two, three and four ranks give the bytes of one' ranks_change_nothing
check 'a run resumes on any number of ranks' resumes_on_any_number
check 'anchors, codes, poses and grids come out alike' photos_are_corrected_alike
check 'killing a worker loses only the steps since the checkpoint' killed_rank_loses_little 1
check 'so does killing the root' killed_rank_loses_little 0
check "a worker's failed device is named, and the run saved" failed_device_is_named
check 'all ranks restart after a passing fault' all_restart_after_a_fault 1
check "and after one of the root's" all_restart_after_a_fault 0
check 'a signal to any rank pauses the run' signal_to_any_rank_pauses
check 'a rank whose rows differ is brought back' stays_together 's/gradient > rules/gradient < rules/'
check 'so is an unlike device, whose rows only may' stays_together 's/2 [*] (ulong)parent/parent/' \
    SHIM_DRIVER=other
check 'a rank with no GPU among those that have one is refused' cpu_among_gpus_is_refused
check_on_pocl 'the smallest device sets the cap' smallest_device_sets_the_cap
check 'mistakes are refused once, by rank 0' mistakes_are_said_once
