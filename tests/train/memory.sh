#!/bin/sh
# The memory budget, and devices that run out.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

CL_MEM_OBJECT_ALLOCATION_FAILURE=-4
CL_OUT_OF_RESOURCES=-5

grow() { train "$@" -s splat.densify_grad_thresh=0 -s splat.reset_alpha_every=0 --steps 30; }
peak_of() { jq -s 'map(.peak_memory) | max' "$1/metrics.jsonl"; }

# A splat that is both split and duplicated needs two rows, so one may stay empty.
reaches_cap() { metrics_are "$1" "$2 - (map(.size) | max) | . == 0 or . == 1"; }

budget_holds() {
    budget=$(($(peak_of "$work/free") * $1 / 100))
    grow run --max-memory "$budget" -s eval.every=4
    says 'memory: expected peak'
    [ "$(grep -c 'growth stops at .*memory budget' "$err")" -eq 1 ]
    cap=$(sed -n 's/^model_cap = //p' run/config.ini)
    metrics_are run "all(.peak_memory <= $budget) and last.step == 30"
    reaches_cap run "$cap"
    mote train -c run/config.ini -o replay
    same_model replay run
    grow capped -s splat.max_gs_num="$cap"
    same_model capped run
}

budget_changes_on_resume() {
    budget=$(($(peak_of "$work/free") / 2))
    grow run --max-memory "$budget" --stop-at 22
    mote resume run --max-memory 1G
    info_is run 'any(.history[]; .setting == "memory.model_cap" and .step == 22)'
    metrics_are run "last.peak_memory > $budget"
    mote train -c run/config.ini -o replay
    same_model replay run
    refuses 2 'splats need a memory budget of .*raise --max-memory' \
        resume run --steps 40 --max-memory "$budget"
}

# The schedule's author cannot know how large the model will be by then.
scheduled_budget_is_too_small() {
    printf '[at 28]\nmemory.budget = %s\n' $(($(peak_of "$work/free") / 3)) >late.ini
    grow run --stop-at 1
    attempt resume run -c late.ini
    [ "$status" -eq 2 ]
    says 'splats need a memory budget of .*raise --max-memory'
    info_is run '.step == 28'
    mote resume run --max-memory 1G
    same_model run "$work/free"
}

# Its config.ini records the cap of a far larger budget.
recorded_cap_gives_way() {
    budget=$(($(peak_of "$work/free") / 2))
    set -- train -c "$work/free/config.ini" --max-memory "$budget" --continue -o
    mote "$@" whole
    says 'growth stops'
    mote "$@" parts --stop-at 5
    mote "$@" parts
    same_model parts whole
    sed "s/^budget = .*/budget = $budget/" "$work/free/config.ini" >edited.ini
    mote train -c edited.ini -o edited
    same_model edited whole
    refuses 2 'memory.model_cap is worked out by mote' resume whole -s memory.model_cap=150
}

later_caps_follow_the_budget() {
    budget=$(($(peak_of "$work/free") / 2))
    printf '[at 8]\ndata.downscale = 1\n' >schedule.ini
    grow run --downscale 5 --stop-at 1
    mote resume run -c schedule.ini --stop-at 4
    mote resume run --max-memory "$budget"
    says 'growth stops'
    mote train -c run/config.ini -o replay
    same_model replay run
    cmp replay/config.ini run/config.ini
}

smaller_device_lowers_cap() {
    train run --stop-at 3
    export POCL_MEMORY_LIMIT=1
    mote resume run
    says 'the budget of 512 MiB holds [0-9]{6}$'
}

small_device_sets_budget() {
    export POCL_MEMORY_LIMIT=1
    train run
    grep -x 'budget = 512MiB' run/config.ini
    train greedy --max-memory 100G --stop-at 0
    # A splat's widest array, of 48 floats, must fit in one buffer of 256 MiB.
    [ "$(sed -n 's/^model_cap = //p' greedy/config.ini)" -le $((256 * 1024 * 1024 / 192)) ]
    refuses 3 'is needed, but' render run --orbit 1 --size 8000x8000 -q -o frames
}

memory_in_use_is_left_alone() {
    train earlier --stop-at 1 --max-memory 1500M
    mkdir -p root/proc
    echo 'MemAvailable: 1048576 kB' >root/proc/meminfo
    export MOTE_SYSROOT="$PWD/root"
    train run --stop-at 1
    says "only 1.0 GiB of the device's .* is free"
    grep -x 'budget = 512MiB' run/config.ini
    mote resume earlier --stop-at 2
    says 'only 1.0 GiB .* less than the budget.*--max-memory auto'
}

# uploads_photos RUN [OPTION]...: leaves in $uploads how often a step waited for its photo.
uploads_photos() {
    rm -f calls
    SHIM_MATCH=clWaitForEvents SHIM_LOG=calls grow "$@" -s data.holdout=none -s data.cache_size=0
    # Each of the 30 steps also waits for its count of pairs.
    uploads=$(($(wc -l <calls) - 30))
}

photos_stay_on_a_gpu() {
    uploads_photos streamed
    [ "$uploads" -eq 30 ]
    export SHIM_DISCRETE=1
    uploads_photos resident
    [ "$uploads" -eq 9 ]
    same_model resident streamed
    same_metrics resident streamed
}

photos_give_way_to_the_model() {
    budget=$(($(peak_of "$work/free") * 60 / 100))
    uploads_photos streamed --max-memory "$budget"
    export SHIM_DISCRETE=1
    uploads_photos resident --max-memory "$budget"
    [ "$uploads" -gt 9 ]
    [ "$uploads" -lt 30 ]
    metrics_are resident "all(.peak_memory <= $budget)"
    same_model resident streamed
}

# The device refuses one buffer, although the budget allows it.
photos_give_way_to_other_programs() {
    export SHIM_DISCRETE=1 SHIM_MATCH="$1" SHIM_AT=150 SHIM_FAULT="$2"
    grow run
    not says restarting
    same_model run "$work/free"
}

masks_stay_with_their_photos() {
    make_scene masked
    make_scene other --views 18
    mv other/images masked/masks
    set -- train masked -c "$small" --steps 16 -s train.batch=2
    mote "$@" -o streamed
    says 'masks for 9 of 9'
    SHIM_DISCRETE=1 mote "$@" -o resident
    same_model resident streamed
}

# Whatever reads a photo on the host must still get it.
default_recipe_is_the_same() {
    set -- train "$scene" --steps 20 -s splat.sky=on -s data.cache_size=0
    mote "$@" -o streamed
    SHIM_DISCRETE=1 mote "$@" -o resident
    same_model resident streamed
}

# exhaustion_is_not_retried CALL [STATUS]
exhaustion_is_not_retried() {
    export SHIM_MATCH="$1" SHIM_AT=150 SHIM_FAULT="${2:-$CL_MEM_OBJECT_ALLOCATION_FAILURE}"
    attempt train "$scene" -c "$small" -o run
    [ "$status" -eq 3 ]
    says 'ran out of memory.*--max-memory [0-9]+M.*mote resume run$'
    not says restarting
}

start_quickly
# A splat's widest array has 48 floats.
replay_keeps_buffer_limit() {
    train small -s memory.max_buffer=$((150 * 192)) --stop-at 0
    mote train -c small/config.ini -o replay --stop-at 0
    says 'memory.max_buffer=auto suits this device'
    grep -x 'model_cap = 150' replay/config.ini
    mote train -c small/config.ini -o free --stop-at 0 -s memory.max_buffer=auto
    not grep -xE 'model_cap = 150|max_buffer = auto' free/config.ini
}

prepare make_scene "$scene"
prepare grow "$work/free"
check 'at 60% of the peak, growth stops, the budget holds and the run replays' budget_holds 60
check 'likewise at 20%' budget_holds 20
check 'a budget can be raised on resuming, but not put below the model' budget_changes_on_resume
check 'a scheduled budget below the model stops the run, saved' scheduled_budget_is_too_small
check 'a recorded cap gives way to a new budget' recorded_cap_gives_way
check 'so do the caps of later steps' later_caps_follow_the_budget
check "a replay keeps the first device's limit on one buffer" replay_keeps_buffer_limit
check_on_pocl 'and a move to a smaller device lowers it' smaller_device_lowers_cap
check 'a budget too small for the photos is refused' \
    refuses 2 'budget of .* is too small.*--downscale' train "$scene" -o run --max-memory 50K
check_on_pocl 'a small device sets the budget and the cap' small_device_sets_budget
check 'a failed allocation exits at once, and suggests a budget' exhaustion_is_not_retried clCreateBuffer
check 'so does one that shows at a launch' exhaustion_is_not_retried clEnqueueNDRangeKernel
check "and one that Mesa reports" exhaustion_is_not_retried clCreateBuffer $CL_OUT_OF_RESOURCES
check 'memory that is in use lowers a new budget, and not a recorded one' memory_in_use_is_left_alone
check_on_pocl "photos stay in a GPU's memory, and change nothing" photos_stay_on_a_gpu
check 'so do their masks' masks_stay_with_their_photos
check 'the default recipe and its sky are not affected' default_recipe_is_the_same
check_on_pocl 'they give way to a growing model' photos_give_way_to_the_model
check 'and when a buffer is refused' photos_give_way_to_other_programs clCreateBuffer $CL_OUT_OF_RESOURCES
check 'also at its first use' photos_give_way_to_other_programs clEnqueueFillBuffer \
    $CL_MEM_OBJECT_ALLOCATION_FAILURE
