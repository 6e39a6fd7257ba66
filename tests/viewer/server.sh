#!/bin/sh
# mote view: its routes, and what it refuses.
# shellcheck source=tests/viewer/lib.sh
. "$MOTE_SOURCE_DIR/tests/viewer/lib.sh"

run=$work/run

differs() { not cmp -s "$1" "$2"; }

# The pictures of both programs come from the same encoder, so equal pixels are equal files.
frames_are_those_of_render() {
    mote render "$run" --cameras "$scene" -o drawn
    get scene
    json '.is_run and (.photos | length == 9) and .photos[0].held_out'
    camera=$(jq -r '.photos[2] | "width=\(.width)&height=\(.height)&pose=\(.pose | join(","))" +
        "&lens=\(.lens | join(","))"' "$out")
    get "frame.png?$camera"
    cmp "$out" drawn/00002.png
    for change in mode=depth mode=alpha mode=normal background=white crop=0,0,0,9,9,9; do
        get "frame.png?$camera&$change"
        differs "$out" drawn/00002.png
    done
}

opening_view_shows_the_subject() {
    get 'frame.jpg?width=70&height=30'
    [ "$(od -An -N 2 -t x1 "$out")" = ' ff d8' ]
    get 'frame.png?width=70&height=30'
    [ "$(png_size "$out")" = 70x30 ]
    get 'depth?width=9&height=9'
    json '.depth > 0'
    get 'depth?width=9&height=9&crop=1e6,1e6,1e6,2e6,2e6,2e6'
    json '.depth == null'
}

files_are_served() {
    get metrics
    cmp "$out" "$run/metrics.jsonl"
    get "metrics?offset=$(head -n 1 "$run/metrics.jsonl" | wc -c)"
    sed 1d "$run/metrics.jsonl" | cmp - "$out"
    get 'photo.jpg?index=8&reduce=2'
    get model
    cmp "$out" "$run/model.ply"
    get scene
    for format in $(jq -r '.format_kinds | map_values(select(. == "splats")) | keys[]' "$out"); do
        get "model?format=$format"
        cp "$out" "model.$format"
        info_is "model.$format" '.splats > 0'
    done
    [ -z "$(ls -A "$work/tmp")" ]
}

downloads_take_the_edits() {
    box=-1,-1,-1,0.5,0.5,0.5,10,20,30
    for format in ply spz; do
        get "model?format=$format&crop=$box&up=1,2,3&scale=2"
        mv "$out" "shown.$format"
        mote export "$run" -o "exported.$format" --crop-box "$box" --up 1,2,3 --level --scale 2
        cmp "shown.$format" "exported.$format"
    done
    mote info "$run/model.ply" --json
    info_is shown.ply ".splats < $(jq .splats "$out")"
    not get 'model?crop=1e6,1e6,1e6,2e6,2e6,2e6'
    prints 'would drop all'
    answers 400 'model?scale=0'
    prints '^scale cannot be "0"; '
}

strangers_are_refused() {
    get status -H 'Host: localhost:9000' -H 'Origin: http://localhost:9000'
    answers 403 status -H 'Host: example.test'
    answers 403 pause -X POST -H 'Origin: http://example.test'
    answers 403 frame.jpg -H 'Sec-Fetch-Site: cross-site'
    get '' -D headers
    grep -q "^Content-Security-Policy: default-src 'self'" headers
}

# All that another user of the machine can find out is the port.
the_port_alone_gives_nothing() {
    whole=$url
    url=http://127.0.0.1:$(port)/
    for route in '' 'photo.jpg?index=0' model status; do
        answers 403 "$route"
    done
    answers 403 stop -X POST
    url=$whole
}

mistakes_are_explained() {
    answers 405 pause
    answers 405 status -X POST
    answers 409 pause -X POST
    answers 400 'frame.jpg?width=4096&height=4096'
    prints 'too large; '
    answers 400 'frame.jpg?widht=5'
    answers 400 'photo.jpg?index=9'
    answers 400 'model?format=../config.ini'
    for path in config.ini ../config.ini %2e%2e/config.ini "$run/config.ini"; do
        answers 404 "$path" --path-as-is
    done
    refuses 1 'cannot listen on port' view "$run" --port "$(port)"
    refuses 2 '--port cannot be' view "$run" --port 65536
    refuses 2 '--listen cannot be' view "$run" --listen anywhere
    refuses 2 '--port is for the viewer' train "$scene" -o new --port 0
}

# One server answers them all, which spares the driver's start-up.
serves_a_run() {
    mkdir "$work/tmp"
    TMPDIR=$work/tmp serve view "$run"
    await status_is '.state == "viewing" and .step == 12'
    frames_are_those_of_render
    opening_view_shows_the_subject
    files_are_served
    downloads_take_the_edits
    strangers_are_refused
    the_port_alone_gives_nothing
    mistakes_are_explained
    end_by_signal
}

another_address_needs_its_token() {
    cp -R "$run" "it's"
    mv "$scene" "$work/away"
    serve view "it's" --listen 127.0.0.2
    mv "$work/away" "$scene"
    echo "$url" | grep -qE '^http://127\.0\.0\.2:[0-9]+/[0-9a-f]{32}/$'
    get scene
    json '.photos == []'
    [ "$(jq -r .words.view "$out")" = "view 'it'\\''s' --port $(port) --listen 127.0.0.2" ]
    url=${url%/*/}/
    answers 403 ''
    answers 403 scene
    answers 403 00000000000000000000000000000000/scene
    end_by_signal
    says 'the photos are left out'
}

an_octree_is_watched_by_level() {
    small=$MOTE_SOURCE_DIR/tests/cli/small-octree.ini
    train unwatched
    serve_training watched
    train_until 15
    get scene
    json '.levels == 4 and .formats[0:2] == ["safetensors", "ply"]'
    for query in mode=colour mode=level mode=depth max_level=0; do
        get "frame.png?width=64&height=48&$query"
        cksum <"$out"
    done >sums
    [ "$(sort -u sums | wc -l)" -eq 4 ]
    get 'model?format=ply'
    mv "$out" baked.ply
    get 'model?format=ply&max_level=0'
    mv "$out" coarse.ply
    for part in crop=0,0,0,9,9,9 max_level=0; do
        answers 400 "model?$part"
        prints 'holds the whole model'
    done
    answers 400 'model?format=obj&max_level=0'
    get 'model?format=points.ply'
    post continue
    ends_with 0
    cmp watched/model.safetensors unwatched/model.safetensors
    mote info baked.ply --json
    info_is coarse.ply ".splats > 0 and .splats < $(jq .splats "$out")"
}

a_field_is_watched_and_served() {
    small=$MOTE_SOURCE_DIR/tests/cli/small-ngp.ini
    train unwatched
    serve_training watched
    train_until 30
    get scene
    json '.formats == ["safetensors", "glb", "ply", "obj", "stl", "points.ply"]'
    for query in mode=colour mode=alpha mode=depth mode=normal crop=0,0,0,9,9,9; do
        get "frame.png?width=100&height=60&$query"
        cksum <"$out"
    done >sums
    [ "$(sort -u sums | wc -l)" -eq 5 ]
    post continue
    ends_with 0
    cmp watched/model.safetensors unwatched/model.safetensors
    serve view watched/model.safetensors
    opening_view_shows_the_subject
    get model
    cmp "$out" watched/model.safetensors
    end_by_signal
}

# A large frame comes just before an upsampling that the budget cuts short.
a_grid_is_watched_and_served() {
    small=$MOTE_SOURCE_DIR/tests/cli/small-voxel.ini
    set -- --steps 42 -s voxel.last_resolution=64 --max-memory 9M
    train unwatched "$@"
    says 'does not fit'
    serve_training watched "$@"
    train_until 39
    get scene
    json '.formats == ["safetensors", "npz", "glb", "ply", "obj", "stl", "points.ply"]'
    get 'model?format=npz'
    grep -aq sh_data.npy "$out"
    for query in mode=colour mode=depth crop=0,0,0,9,9,9; do
        get "frame.png?width=200&height=150&$query"
        cksum <"$out"
    done >sums
    [ "$(sort -u sums | wc -l)" -eq 3 ]
    post continue
    ends_with 0
    cmp watched/model.safetensors unwatched/model.safetensors
    serve view watched/model.safetensors
    opening_view_shows_the_subject
    end_by_signal
}

# A ball hangs just before the eye that was fitted to the photos.
first_views_are_clear() {
    serve view "$run"
    get scene
    {
        printf 'ply\nformat ascii 1.0\nelement vertex 1\n'
        printf 'property float %s\n' x y z scale_0 scale_1 scale_2 opacity f_dc_0 f_dc_1 f_dc_2 \
            rot_0 rot_1 rot_2 rot_3
        echo end_header
        jq -r '[.fitted_eye, .focus] | transpose |
            (map(pow(.[0] - .[1]; 2)) | add | sqrt / 20 | log) as $size |
            map(0.8 * .[0] + 0.2 * .[1]) + [$size, $size, $size, 5, 0, 0, 0, 1, 0, 0, 0] | join(" ")' "$out"
    } >ball.ply
    end_by_signal
    train blocked --steps 1 -s splat.init_file=ball.ply
    mote render blocked --orbit 1 --size 4x4 --channels depth -o film
    says 'to stay clear'
    is_at_orbit="[.eye, $(jq -c '[.frames[0].transform_matrix[:3][][3]]' film/depth/transforms.json)] |
        transpose | all(.[0] - .[1] | fabs < 1e-4)"
    serve view blocked
    get scene
    json "$is_at_orbit"
    get 'depth?width=9&height=9'
    json '.depth == null'
    end_by_signal
    attempt export blocked -o page.html --keep-coordinates
    ! says 'needs libwebp' || return 0
    sed -n "s/^<data id=scene .* value='\(.*\)'.*/\1/p" page.html >"$out"
    json "$is_at_orbit"
}

prepare make_scene "$scene"
prepare train "$run" --steps 12
check 'a run is served, and strangers and mistakes are refused' serves_a_run
check 'another address needs its token, and a run can do without its photos' \
    another_address_needs_its_token
check 'the viewer and a page open clear of the scene, where an orbit starts' first_views_are_clear
check 'an octree is watched by level and baked, and trains to the same bytes' \
    an_octree_is_watched_by_level
check 'so is a radiance field, whose file is served too' a_field_is_watched_and_served
check 'and a grid, whose resolution no frame changes' a_grid_is_watched_and_served
