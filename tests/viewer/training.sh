#!/bin/sh
# train --view: nothing that a client does may change a run, or stop it.
# shellcheck source=tests/viewer/lib.sh
. "$MOTE_SOURCE_DIR/tests/viewer/lib.sh"

CL_MEM_OBJECT_ALLOCATION_FAILURE=-4
CL_INVALID_CONTEXT=-34
BUDGET=700000

# The model grows until it fills its budget, which leaves large frames no room.
sed "s/^\[splat\]/[memory]\nbudget = $BUDGET\n&\ndensify_grad_thresh = 0/" "$small" >"$work/tight.ini"
small=$work/tight.ini

is_as_unwatched() {
    same_model "$1" "$straight"
    cmp "$1/config.ini" "$straight/config.ini"
    same_metrics "$1" "$straight"
}

has_score_at() { get scores && json "any(.step == $1)"; }

look_around() {
    for query in width=1\&height=1 width=48\&height=36\&fov=1 width=60\&height=50\&mode=depth \
        width=4096\&height=1 width=500\&height=400\&crop=-1,-1,-1,1,1,1; do
        get "frame.png?$query"
    done
    [ "$(png_size "$out")" = 500x400 ]
    get model
}

watching_changes_nothing() {
    serve_training run --keep-viewing
    for step in 0 10 11 16 20 31; do
        train_until "$step"
        look_around
    done
    get 'model?format=stl'
    await has_score_at 31
    psnr=$(jq last.psnr "$out")
    post checkpoint
    await status_is '.checkpoint == 31 and .step == 31'
    mote eval run --json
    json ".psnr - $psnr | fabs < 1e-6"
    post continue
    await status_is '.state == "finished"'
    get model
    cmp "$out" "$straight/model.ply"
    end_by_signal
    is_as_unwatched run
    metrics_are run "all(.peak_memory <= $BUDGET)"
    [ "$(grep -c 'growth stops' "$err")" -eq 1 ]
}

send_nonsense() {
    # Versions of libmicrohttpd differ in how they refuse these two.
    not get status -X 'NOT A METHOD'
    not get status -H 'Host:'
    answers 414 "$(printf '%050000d' 0)"
    answers 431 status -H "Filler: $(printf '%050000d' 0)"
    answers 413 stop -d "$(printf '%02000d' 0)"
    answers 413 stop -d x -H 'Transfer-Encoding: chunked'
    answers 400 "frame.jpg?$(printf 'width=1&%.0s' $(seq 40))"
    answers 400 'frame.jpg?pose=%ff%00,nan&=&&'
    answers 400 'continue?until=-1' -X POST
    # A body that never comes, and a client that leaves before its answer.
    not http --max-time 0.1 -X POST -H 'Content-Length: 500' "${url}stop"
    http --max-time 0.02 -o /dev/null "${url}frame.png?width=1000&height=1000" || true
}

# crowd COUNT: so many requests for frames, 50 at a time.
crowd() {
    http --parallel --parallel-immediate --parallel-max 50 --fail-early \
        -o 'frame-#1.jpg' -w '%{http_code}\n' "${url}frame.jpg?width=64&height=40&client=[1-$1]"
}

clients_never_stop_it() {
    serve_training run
    train second --steps 2 --view --port "$(port)"
    says "port $(port) is taken"
    send_nonsense
    [ "$(crowd 50 | grep -c 200)" -eq 50 ]
    crowd 100000 >codes 2>/dev/null &
    await test -e frame-60.jpg
    post continue
    ends_with 0
    wait
    # The crowd was still asking when the run ended.
    [ ! -e frame-100000.jpg ]
    not grep -q '^[45]' codes
    is_as_unwatched run
}

# Also counts the buffers that are made before the first frame.
signal_ends_a_pause() {
    export SHIM_MATCH=clCreateBuffer SHIM_LOG="$work/buffers"
    serve_training run
    train_until 7
    wc -l <"$SHIM_LOG" >"$work/buffer-count"
    kill -s USR1 "$pid"
    await status_is '.checkpoint == 7 and .state == "paused"'
    train_until 9
    end_by_signal
    info_is run '.state == "paused" and .step == 9'
    serve resume run --view
    ends_with 0
    is_as_unwatched run
}

# frame_fails OPENCL_STATUS ANSWER_TO_THE_NEXT_FRAME
frame_fails() {
    export SHIM_MATCH=clCreateBuffer SHIM_AT=$(($(cat "$work/buffer-count") + 2)) SHIM_FAULT="$1"
    serve_training run -s device.retries=0
    train_until 7
    answers 500 'frame.jpg?width=60&height=50'
    answers "$2" 'frame.jpg?width=60&height=50'
    post continue
    ends_with 0
    same_model run "$straight"
}

# The page keeps its address, and the pause that it asked for.
frame_aborts() {
    export SHIM_MATCH=clCreateBuffer SHIM_AT=$(($(cat "$work/buffer-count") + 2)) SHIM_FAULT=abort
    serve_training run -s device.retries=0
    train_until 7
    not get 'frame.jpg?width=60&height=50'
    await status_is '.state == "paused" and .step == 7'
    answers 503 'frame.jpg?width=60&height=50'
    post continue
    ends_with 0
    says 'restarting .* new process'
    same_model run "$straight"
}

failed_save_keeps_it_paused() {
    export SHIM_MATCH='create *safetensors*' SHIM_AT=2 SHIM_FAULT=28
    serve_training run
    train_until 7
    post "$1"
    await status_is '.failure | test("No space")?'
    status_is '.state == "paused" and .step == 7 and .checkpoint == 0'
    post checkpoint
    await status_is '.checkpoint == 7 and .failure == null'
    post continue
    ends_with 0
    same_model run "$straight"
}

prepare make_scene "$scene"
prepare train "$straight"
check 'a watched and paused run equals an unwatched one, within its budget' watching_changes_nothing
check 'a busy port, nonsense, closed connections and 50 clients do not stop it' clients_never_stop_it
check 'signals reach a paused run' signal_ends_a_pause
check 'a frame without memory fails alone' frame_fails $CL_MEM_OBJECT_ALLOCATION_FAILURE 200
check 'a frame that fails the device costs no retry' frame_fails $CL_INVALID_CONTEXT 503
check 'nor does one in which the driver aborts' frame_aborts
check 'a checkpoint that cannot be written leaves it paused' failed_save_keeps_it_paused checkpoint
check 'so does a stop' failed_save_keeps_it_paused stop
