#!/bin/sh
# The page, in a real browser. The scripts work it as a user would.
# shellcheck source=tests/viewer/lib.sh
. "$MOTE_SOURCE_DIR/tests/viewer/lib.sh"

browser=$(command -v chromium || command -v chromium-browser) || skip_all 'chromium is not installed'
command -v node >/dev/null || skip_all 'node is not installed'

# Names that would be markup, or break a command, if they were not treated as text.
model="<img src=x> it's cropped.ply"
# For the commands that the page offers.
PATH=$MOTE_BUILD_DIR:$PATH

# drive SCRIPT ARGUMENT...
drive() {
    script=$1
    shift
    node "$MOTE_SOURCE_DIR/tests/viewer/$script" "$browser" "$@"
}

page_works() {
    cp "$work/first/model.ply" "$model"
    cp -R "$scene" 'the scene'
    serve view "$model" --data "$scene"
    model_pid=$pid model_url=$url
    serve train --data 'the scene' -c "$small" --view --paused -o run --steps 1000000 \
        -s splat.max_gs_num=300 -s train.log_every=5 -s checkpoint.every=1000000
    await status_is '.state == "paused"'
    trap 'kill -s KILL "$pid" "$model_pid"' EXIT
    drive page.mjs "$model" "$model_url" "$url"
    kill "$model_pid"
    ends_with 0
    wait
    info_is run '.state == "paused" and .step > 0'
    cmp ./*-copy.ply "$work/first/model.ply"
    cmp "$model" "$work/first/model.ply"
    cmp run.ply shown.ply
    mote info "$model" --json
    info_is ./*-cropped.ply ".splats > 0 and .splats < $(jq .splats "$out")"
}

# The second model has the first one's name. It has been levelled, and its photos turn it back.
what_leaves_is_what_is_shown() {
    mkdir one other
    cp -R "$work/first" one/scene
    mote export "$work/first" -o other/scene --format ply --level
    cd other
    make_scene photos --views 14
    serve view scene --data photos
    other_pid=$pid other_url=$url
    cd ../one
    serve view scene
    trap 'kill -s KILL "$pid" "$other_pid"' EXIT
    drive handing-over.mjs "$url" "$pid" "$other_url"
    kill "$other_pid"
    end_by_signal
}

prepare make_scene "$scene"
prepare train "$work/first" --steps 40
check 'the page shows a model and steers a training, and its commands work' page_works
check 'what is downloaded, copied or filmed is what the page shows' what_leaves_is_what_is_shown
