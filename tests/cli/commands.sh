#!/bin/sh
# What each command prints and writes when all is well.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

commands='bench config convert devices eval export info prepare render resume selftest train tune view'

help_is_given() {
    for command in $commands; do
        mote --help
        prints "^  $command "
        mote "$command" --help
        prints "^usage: mote $command "
        [ ! -s "$err" ]
        ln -s "$program" "mote-$command"
        "./mote-$command" --help | cmp - "$out"
    done
    mote --version
    prints '^mote [0-9]+\.[0-9]+\.[0-9]+$'
}

hyphenated_name_runs() {
    ln -s "$program" mote-export
    ./mote-export "$straight" -o model.ply
    same_model . "$straight"
}

devices_are_listed() {
    mote devices --json
    json 'map(select(.default)) | length == 1 and .[0].usable and .[0].memory > 0'
    index=$(jq '.[] | select(.default).index' "$out")
    name=$(jq -r '.[] | select(.default).name' "$out")
    mote devices
    grep -xF "$index: $name (the default)" "$out"
    train by-index -d "$index" --stop-at 0
    train by-name -d "$name" --stop-at 0
    grep -xF "device = $name" by-index/config.ini
    cmp by-index/config.ini by-name/config.ini
}

info_describes() {
    info_is "$scene" '.images == 9 and .points == 100 and .held_out == 2 and .width == 48'
    splats=$(grep -a '^element vertex' "$straight/model.ply" | cut -d ' ' -f 3)
    info_is "$straight" ".step == 40 and .state == \"finished\" and .splats == $splats"
    info_is "$straight/model.ply" ".splats == $splats and .sh_degree == 3"
    mote info "$straight" --from 10 --json
    json '.step == 10 and .splats == 100'
    mote info "$scene"
    prints '^images +9'
    mote info "$straight"
    prints '^state +finished'
    prints 'step 10: 100 splats'
    mote info "$straight/model.ply"
    prints "^splats +$splats\$"
}

run_files_are_sound() {
    metrics_are "$straight" 'map(.step) == [range(1; 41)] and map(.seconds) == (map(.seconds) | sort)
        and all(.loss > 0 and .size > 0 and .memory > 0 and .peak_memory >= .memory)'
    [ "$(wc -l <"$straight/metrics.jsonl")" -eq 40 ]
    [ "$(grep -E '= *(auto)?$' "$straight/config.ini" | xargs)" = \
        'fitted_steps = depth_fingerprint = georeference = up = cache_size = auto init_file = init_file_hash =' ]
    not grep -aF "$work" "$straight/model.ply"
    [ "$(cd "$straight" && echo *)" = 'checkpoints config.ini metrics.jsonl model.ply' ]
}

scores_agree() {
    mote eval "$straight" --json
    json '[.views[].name] == ["view-00000.png", "view-00008.png"] and
        (.psnr - ([.views[].psnr] | add / 2) | fabs) < 1e-6'
    scores=$(jq -c '{psnr, ssim, views}' "$out")
    metrics_are "$straight" "$scores as \$eval | last |
        (.psnr - \$eval.psnr | fabs) < 1e-5 and (.ssim - \$eval.ssim | fabs) < 1e-6"
    mote eval "$straight/model.ply" --data "$scene" --json
    json "{psnr, ssim, views} == $scores"
}

eval_takes_options() {
    train short --steps 20
    mote eval short
    mv "$out" table
    mote eval "$straight" --from 20 --images pictures
    cmp "$out" table
    [ "$(cd pictures && echo *)" = 'view-00000.png view-00008.png' ]
    [ "$(png_size pictures/view-00000.png)" = 144x36 ]
    mote eval "$straight" --downscale 2 --images halved
    [ "$(png_size halved/view-00000.png)" = 72x18 ]
}

holdout_can_be_chosen() {
    train listed --steps 1 -s data.holdout=view-00005.png,view-00002.png
    mote eval listed --json
    json '[.views[].name] == ["view-00002.png", "view-00005.png"]'
    train none --steps 1 -s data.holdout=none
    says '9 of up to 48x36 for training, 0 held out'
    metrics_are none 'last | has("psnr") | not'
}

cameras_are_rendered() {
    mote render "$straight" --cameras "$scene" -o run
    [ "$(cd run && echo *)" = "$(seq -f '%05g.png' 0 8 | xargs)" ]
    [ "$(png_size run/00008.png)" = 48x36 ]
    mote render "$straight/model.ply" --cameras "$scene" -o model
    diff -r run model
    mote render "$straight" --cameras "$scene" --size 31x17 -o resized
    [ "$(png_size resized/00000.png)" = 31x17 ]
}

orbit_is_rendered() {
    mote render "$straight" --orbit 3 --size 20x10 -o frames
    [ "$(cksum frames/* | cut -d ' ' -f 1 | sort -u | wc -l)" -eq 3 ]
    [ "$(png_size frames/00002.png)" = 20x10 ]
    mote render "$straight/model.ply" --orbit 3 --size 20x10 -o -
    [ "$(head -n 3 "$out" | xargs)" = 'P6 20 10 255' ]
    [ "$(wc -c <"$out")" -eq $((3 * (13 + 20 * 10 * 3))) ]
}

# background_is BYTES ARGUMENT...: as seen by a camera that is far from every splat.
background_is() {
    bytes=$1
    shift
    echo '{"w": 4, "h": 4, "fl_x": 4, "frames": [{"file_path": "none", "transform_matrix":
        [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -1000], [0, 0, 0, 1]]}]}' >away.json
    mote render "$@" --cameras away.json -o -
    [ "$(tail -c 3 "$out" | od -An -t u1 | xargs)" = "$bytes" ]
}

backgrounds_are_drawn() {
    background_is '0 0 0' "$straight"
    background_is '16 128 255' "$straight" --background '#1080ff'
    background_is '255 0 51' "$straight" --background 1,0,0.2
    train white --steps 1 -s splat.background_color=white
    background_is '255 255 255' white
    background_is '0 0 0' white --background black
}

export_equals_model() {
    mote export "$straight" -o model.ply
    same_model . "$straight"
    mote export "$straight" --format ply -o unnamed
    cmp unnamed model.ply
    "$program" export "$straight" --format ply -o /dev/stdout | cmp - model.ply
    mote export "$straight" --from 10 -o early.ply
    info_is early.ply '.splats == 100'
}

quiet_is_quiet() {
    train loud --steps 1
    says '2 held out \(every 8\)'
    not grep "$(printf '\r')." "$err"
    train quiet --steps 1 -q
    [ ! -s "$err" ]
    prints '^quiet: finished at step 1 '
}

terminal_gets_bar() {
    export program scene small
    # shellcheck disable=SC2016 # the terminal's shell expands these
    script -qec '"$program" train "$scene" -c "$small" -o run --steps 999999999 \
        -s splat.stop_split_at=0 & echo $! >pid; wait' /dev/null >screen &
    pid=$!
    trap 'kill -s KILL "$(cat pid)"' EXIT
    await grep -aqE '\[[#-]+\] step [0-9]+/999999999  [0-9:]+ left' screen
    kill -s TERM "$(cat pid)"
    reap
    grep -a 'paused at step' screen
}

start_quickly
make_straight_run
check 'every command has help, also as mote-COMMAND' help_is_given
check 'mote-COMMAND runs its command' hyphenated_name_runs
check 'devices lists what -d takes' devices_are_listed
check 'info describes a dataset, a run and a model' info_describes
check 'metrics.jsonl has each step once, and config.ini is resolved' run_files_are_sound
check 'a run, its model and its metrics agree on the scores' scores_agree
check 'eval --from, --images and --downscale' eval_takes_options
check 'data.holdout takes a list, or none' holdout_can_be_chosen
check 'render --cameras' cameras_are_rendered
check 'render --orbit, to a folder and to a stream' orbit_is_rendered
check 'render --background' backgrounds_are_drawn
check 'export equals model.ply' export_equals_model
check '-q silences progress, but not the result' quiet_is_quiet
if command -v script >/dev/null; then
    check 'a terminal gets a progress bar' terminal_gets_bar
else
    skip 'a terminal gets a progress bar' 'script is not installed'
fi
