#!/bin/sh
# Devices that are lost in mid-run, with an error or by an abort.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

CL_OUT_OF_RESOURCES=-5

# fail_launch NUMBERS FAULT. Launch 700 lies between steps 10 and 30.
fail_launch() { export SHIM_MATCH=clEnqueueNDRangeKernel SHIM_AT="$1" SHIM_FAULT="$2"; }

# fault_is_retried FAULT PATTERN
fault_is_retried() {
    fail_launch 700 "$1"
    mote train "$scene" -c /dev/stdin -o run -s checkpoint.every=5 <"$small"
    says "$2"
    says 'restarting from the last checkpoint in a new process \(1 of 2\)'
    [ "$(grep -c finished "$out")" -eq 1 ]
    same_model run "$straight"
    same_metrics run "$straight"
    info_is run '.state == "finished"'
}

# retries_run_out FAULT RETRIES
retries_run_out() {
    fail_launch 700- "$1"
    attempt train "$scene" -c "$small" -o "it's mine" -s checkpoint.every=5 -s device.retries="$2"
    [ "$status" -eq 3 ]
    [ "$(grep -c restarting "$err")" -eq "$2" ]
    remedy=$(sed -n 's/.*To go on from the last checkpoint: //p' "$err")
    info_is "it's mine" '.state == "failed" and .step > 0 and (.failure | test("RESOURCES|abort"))'
    unset SHIM_AT
    eval "$remedy"
    same_model "it's mine" "$straight"
}

# Repeating the command would rewind the run again, and lose what it has trained since.
rewinding_is_not_repeated() {
    cp -R "$straight" run
    fail_launch 500 abort
    mote resume run --from 10
    says restarting
    [ "$(find run -name 'step-000000020.*' | wc -l)" -eq 2 ]
    same_model run "$straight"
}

start_endless_run() {
    start train "$scene" -c "$small" -o run --steps 999999 -s splat.stop_split_at=20
}

the_process_stays_the_same() {
    fail_launch 700 abort
    start_endless_run
    await grep -q restarting "$work/started"
    [ "$(cat "/proc/$pid/comm")" = mote ]
    attempt resume run
    says 'in use by another process'
    kill -s USR1 "$pid"
    await grep -q 'checkpoint written' "$work/started"
    kill -s TERM "$pid"
    reap
    [ "$status" -eq 143 ]
    info_is run '.state == "paused"'
}

an_abort_from_outside_ends_it() {
    # shellcheck disable=SC3045
    ulimit -c 0
    start_endless_run
    await test -s run/metrics.jsonl
    kill -s ABRT "$pid"
    reap
    [ "$status" -eq 134 ]
    not grep -q restarting "$work/started"
}

no_other_device_is_taken() {
    fail_launch 700 abort
    export SHIM_THEN=SHIM_DEVICE=another
    attempt train "$scene" -c "$small" -o run -s device.retries=1
    [ "$status" -eq 3 ]
    says 'is no longer offered by its driver.*mote resume run$'
    not grep -q another run/config.ini
}

start_quickly
make_straight_run
check 'a device fault restarts from the last checkpoint' fault_is_retried $CL_OUT_OF_RESOURCES \
    CL_OUT_OF_RESOURCES
check 'so does a driver that aborts' fault_is_retried abort 'was aborted'
check 'after device.retries, the run names the command that resumes it' retries_run_out \
    $CL_OUT_OF_RESOURCES 3
check 'with no retries, it does so at once' retries_run_out $CL_OUT_OF_RESOURCES 0
check 'and after aborts too' retries_run_out abort 2
check 'a restart does not go back to --from' rewinding_is_not_repeated
check 'a restart keeps the process id, the name, the lock and the signals' the_process_stays_the_same
check 'SIGABRT from another process is not taken for a lost device' an_abort_from_outside_ends_it
check 'a GPU that does not come back is not replaced by the CPU' no_other_device_is_taken
