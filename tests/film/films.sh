#!/bin/sh
# Films, scored pictures and TensorBoard events, as a user asks for them.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

start_quickly
prepare make_scene "$scene"
prepare train "$straight" --steps 4 -s checkpoint.every=2

# far_path [MEMBER,]...: two seconds that look at the scene from 1000 and then 2000 away.
far_path() {
    echo "{$*" '"render_width": 9, "render_height": 7, "fps": 1, "default_fov": 0.05, "keyframes": [
        {"matrix": [1,0,0,0, 0,1,0,0, 0,0,1,1000, 0,0,0,1]},
        {"matrix": [1,0,0,0, 0,1,0,0, 0,0,1,2000, 0,0,0,1]}]}' >path.json
}

# The 16-bit value in the middle of a 9x7 PGM.
middle_of() { tail -c 64 "$1" | od -An -N 2 -t u2 --endian=big; }

views_are_those_scored() {
    mote eval "$straight" --pairs pairs --images panels
    [ "$(cd pairs && echo ./*/*)" = \
        './gt/view-00000.png ./gt/view-00008.png ./renders/view-00000.png ./renders/view-00008.png' ]
    [ "$(png_size panels/view-00008.png)" = 144x36 ]
    not cmp pairs/gt/view-00008.png pairs/renders/view-00008.png
    mote render "$straight" --views held-out -o held-out
    cmp held-out/00001.png pairs/renders/view-00008.png
    mote render "$straight" --views training --format jpeg --downscale 2 -o training
    [ "$(cd training && echo *)" = "$(seq -f '%05g.jpg' 0 6 | xargs)" ]
}

# The alpha of an empty crop masks all of the first photo.
write_black_mask() {
    far_path '"crop": {"crop_center": [99, 0, 0], "crop_scale": [1, 1, 1]},'
    mote render "$straight" --cameras path.json --size 48x36 --channels alpha -o nothing
    mkdir data/masks
    cp nothing/alpha/00000.png data/masks/view-00000.png
}

masked_views_are_left_out() {
    cp -R "$scene" data
    write_black_mask
    mote train data -c "$small" --steps 1 -o run
    mote eval run -s data.masks=ignore --pairs pairs
    [ -e pairs/gt/view-00000.png ]
    mote eval run --pairs pairs
    says '1 of the photos are wholly masked'
    [ "$(echo pairs/*/*)" = 'pairs/gt/view-00008.png pairs/renders/view-00008.png' ]
    not mote eval run -s data.holdout=view-00000.png
    says 'no pixel of the photos'
}

stream_is_in_order() {
    mote render "$straight" --tour 40 --size 15x9 --format ppm -o frames
    [ "$(cksum frames/* | cut -d ' ' -f 1 | sort -u | wc -l)" -eq 40 ]
    mote render "$straight" --tour 40 --size 15x9 -o -
    cat frames/* | cmp - "$out"
    status=0
    "$program" render "$straight" --orbit 40 --size 99x99 -o - >/dev/full 2>"$err" || status=$?
    [ "$status" -eq 1 ]
    says 'cannot write standard output: No space'
}

# orbit_fits EXPRESSION OPTION...: of each of an orbit's positions, as x, y and z.
orbit_fits() {
    expression=$1
    shift
    mote render "$@" --orbit 6 --size 4x4 --channels depth -o film
    [ "$(jq "[.frames[].transform_matrix | {x: .[0][3], y: .[1][3], z: .[2][3]} | $expression] | all" \
        film/depth/transforms.json)" = true ]
}

orbit_is_placed() {
    orbit_fits '(.z - 5 | fabs) < 1e-3 and (hypot(.x - 1; .y - 2) - 3.464 | fabs) < 1e-3' \
        "$straight" --centre 1,2,3 --radius 4 --elevation 30
    refuses 2 'elevation' render "$straight" --orbit 1 --elevation 90 -o frames
    refuses 2 'only with --orbit' render "$straight" --tour 2 --radius 1 -o frames
}

# A wall at x = 7 and a ground at z = -1, each 40 wide.
write_yard() {
    {
        printf 'ply\nformat ascii 1.0\nelement vertex 3362\n'
        printf 'property float %s\n' x y z opacity f_dc_0 f_dc_1 f_dc_2 scale_0 scale_1 scale_2 \
            rot_0 rot_1 rot_2 rot_3
        echo end_header
        awk 'BEGIN { for (u = -20; u <= 20; u++) for (v = -20; v <= 20; v++) {
            print 7, u, v, "3 1 1 1 -4 -0.5 -0.5 1 0 0 0"
            print u, v, -1, "3 0 0 0 -0.5 -0.5 -4 1 0 0 0" } }'
    } | "$program" convert - -o yard.ply --up z
}

orbit_stays_clear() {
    write_yard
    orbit_fits '.x < 7 and .z > 0' yard.ply --centre 0,0,0 --radius 9
    says 'to stay clear'
    mote convert yard.ply -o small.ply --crop-box -9,-9,-9,9,9,9
    orbit_fits '.z < -1' small.ply --centre 0,0,0 --radius 9 --elevation -10
    mote convert yard.ply -o ground.ply --cut-box 6.5,-inf,-0.5,7.5,inf,inf --rotate 0,25,0 --up z
    orbit_fits '.z > -1.1 - 0.466 * .x' ground.ply --centre 0,0,0 --radius 9
    says 'to stay clear'
}

arc_is_obeyed() {
    mote render "$straight" --orbit 2 --size 15x9 --format ppm -o turn
    not cmp turn/00000.ppm turn/00001.ppm
    # Half way through, a sway is back where it began.
    mote render "$straight" --orbit 2 --arc 40 --size 15x9 --format ppm -o sway
    cmp turn/00000.ppm sway/00001.ppm
    mote render "$straight" --orbit 2 --arc 360 --size 15x9 -o -
    cat turn/* | cmp - "$out"
}

leftovers_are_named() {
    mote render "$straight" --orbit 3 --size 4x4 --channels colour,alpha -o film
    not says 'earlier film'
    mote render "$straight" --orbit 2 --size 4x4 -q -o film
    says 'earlier film, from 00002.png, alpha/00000.png on'
}

interruption_leaves_whole_frames() {
    start render "$straight" --orbit 100000 --size 64x64 -o film
    await [ -e film/00001.png ]
    kill -s TERM "$pid"
    reap
    [ "$status" -eq 143 ]
    grep -q "stopped after $(find film -type f | wc -l) of" "$work/started"
}

distant_model_is_pointed_out() {
    mote eval "$straight/model.ply" --data "$scene"
    not says 'far from'
    "$MOTE_SOURCE_DIR/tests/cli/move-scene" "$scene" survey 1 431250 5412000 312
    mote eval "$straight/model.ply" --data survey
    says 'far from'
}

depth_has_its_scale() {
    far_path
    mote render "$straight" --cameras path.json --channels colour,alpha,depth,float-depth \
        --format ppm -o film
    [ "$(cd film && echo 00001* ./*/00001*)" = \
        '00001.ppm ./alpha/00001.pgm ./depth/00001.pfm ./depth/00001.pgm' ]
    [ "$(jq .integer_depth_scale film/depth/transforms.json)" = 1 ]
    [ $((($(middle_of film/depth/00001.pgm) + 10) / 20)) -eq 100 ]
    # The record's cameras draw the same pictures.
    mote render "$straight" --cameras film/depth/transforms.json --channels colour,depth \
        --depth-scale 0.02 --format ppm -o again
    says 'depths beyond 65535 times 0.02'
    cmp film/00001.ppm again/00001.ppm
    [ $((($(middle_of again/depth/00000.pgm) + 500) / 1000)) -eq 50 ]
}

crop_is_drawn() {
    far_path '"crop": {"crop_center": [99, 0, 0], "crop_scale": [20, 20, 20],
        "crop_bg_color": {"r": 65, "g": 65, "b": 65}},'
    mote render "$straight" --cameras path.json -o -
    [ "$(tail -c 189 "$out" | tr -d A | wc -c)" -eq 0 ]
    # In this frame the scene is in the box, and so is the first camera's aim.
    echo '{"transform": [[1,0,0,99], [0,1,0,0], [0,0,1,0]], "scale": 1}' >frame.json
    edit path.json 's/\[1,0,0,0,/[1,0,0,99,/'
    mote render "$straight" --cameras path.json --dataparser frame.json -o -
    [ "$(tail -c 189 "$out" | tr -d A | wc -c)" -gt 0 ]
}

misuse_is_refused() {
    set -- render "$straight" --orbit 2
    refuses 2 'one source' "$@" --tour 2 -o frames
    refuses 2 'ffmpeg -i - turn.mp4' "$@" -o turn.mp4
    refuses 2 'cannot be "normals"' "$@" --channels depth,normals -o frames
    refuses 2 'several for a folder' "$@" --channels colour,depth -o -
    refuses 2 'only the channel colour' "$@" --channels rgba --format jpeg -o frames
    refuses 2 'only with --format jpeg' "$@" --quality 80 -o frames
    refuses 2 'only with --orbit' render "$straight" --tour 2 --arc 90 -o frames
    refuses 2 '--fps cannot be "0"' "$@" --fps 0 -o -
}

# Whether the run's events have a loss for each line of its metrics.
events_match() {
    [ "$(cat "$1"/tensorboard/* | grep -aoF train/loss | wc -l)" -eq "$(wc -l <"$1/metrics.jsonl")" ]
}

events_hold_the_whole_history_once() {
    [ ! -e "$straight/tensorboard" ]
    cp -R "$straight" run
    mote resume run --tensorboard
    events_match run
    mote resume run --from 2 --tensorboard --stop-at 3
    events_match run
    # This scores step 3, and so writes its line again.
    mote resume run --steps 3
    events_match run
    grep -aqF eval/psnr run/tensorboard/*
    mote resume run --from 2 --steps 4 --tensorboard
    metrics_are run 'length == 4'
    events_match run
    # Step 0 is from before the events were asked for.
    mote resume run --from 0 --stop-at 1
    [ "$(cat run/tensorboard/* | grep -aoF train/loss | wc -l)" -le 1 ]
}

check 'render --views draws what eval --pairs scored' views_are_those_scored
check 'wholly masked photos are neither scored nor paired' masked_views_are_left_out
check 'a stream holds the frames in order, and reports a full disk' stream_is_in_order
check 'an orbit is placed as it is told' orbit_is_placed
check 'an orbit stays clear of walls and ground' orbit_stays_clear
check 'an orbit turns or sways as it is told' arc_is_obeyed
check "an earlier film's frames are pointed out" leftovers_are_named
check 'a signal leaves no half-written frame' interruption_leaves_whole_frames
check 'a model in other coordinates than the dataset' distant_model_is_pointed_out
check 'depth comes with its scale and cameras' depth_has_its_scale
check "a path's crop, background and frame" crop_is_drawn
check 'options that do not fit together' misuse_is_refused
check 'TensorBoard events' events_hold_the_whole_history_once
