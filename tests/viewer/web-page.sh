#!/bin/sh
# The page that "mote export" and "mote convert" write.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

run=$work/run
start_quickly

# Leaves the page's description of its scene in $out.
describe() { sed -n "s/^<data id=scene .* value='\(.*\)'.*/\1/p" "$1" >"$out"; }
# embedded PAGE FILE
embedded() { sed -n "s/^<data data-file=$2 value='\(.*\)'.*/\1/p" "$1" | base64 -d; }

a_page_holds_the_sog() {
    mote export "$run" -o 'My site.html'
    mote export "$run" -o loose/meta.json
    for picture in loose/*.webp; do
        embedded 'My site.html' "${picture#*/}" | cmp - "$picture"
    done
    grep -q '<title>My site</title>' 'My site.html'
    [ "$(wc -c <'My site.html')" -le $(($(cat loose/* | wc -c) * 14 / 10 + 150000)) ]
    describe 'My site.html'
    json '.up == [0, -1, 0] and .path == null'

    mote export "$run" -o - --format html --title 'My site'
    cmp "$out" 'My site.html'
}

the_view_follows_the_edits() {
    mote convert "$run/model.ply" -o moved.html --viewpoint '1, 2, 3, 1, 2, 4, 60' --up z \
        --scale 2 --translate 10,0,0 --background '#ff0000'
    describe moved.html
    json '.eye == [12, 4, 6] and .focus == [12, 4, 8] and .fov == 60 and .up == [0, 0, 1]'
    json '.background == [1, 0, 0]'

    mote convert "$run/model.ply" -o part.ply --crop-box 0.2,0.2,-9,9,9,9
    mote convert part.ply -o part.html
    describe part.html
    focus=$(jq -c .focus "$out")
    mote export "$run" -o cropped.html --keep-coordinates --crop-box 0.2,0.2,-9,9,9,9
    describe cropped.html
    json ".focus == $focus"
}

a_page_does_not_say_where_it_is() {
    mote convert "$run/model.ply" -o placed.html --translate 412345,5512345,0 --epsg 32633
    embedded placed.html meta.json >held.json
    describe placed.html
    not grep -E '"(origin|epsg)"' held.json
    json '[.eye[], .focus[] | fabs] | max < 1000'
}

a_path_brings_its_crop() {
    jq -n '{render_width: 4, render_height: 3, fps: 2, camera_path: [0, 1, 2] | map({fov: 40,
        camera_to_world: [1, 0, 0, ., 0, 1, 0, 0, 0, 0, 1, 5, 0, 0, 0, 1]}),
        crop: {crop_center: [0.5, 0, 0], crop_scale: [1, 2, 3], crop_rot: [0.5, -0.25, 1]}}' >path.json
    mote convert "$run/model.ply" -o path.html --cameras path.json
    describe path.html
    json '.eye == [0, 0, 5] and .path.seconds == 1.5 and .path.keyframes[2][0] == [2, 0, 5]'
    mote convert "$run/model.ply" -o box.html --crop-box 0,-1,-1.5,1,1,1.5,28.64789,-14.32394,57.29578
    not says 'dropped 0 '
    [ "$(embedded path.html meta.json)" = "$(embedded box.html meta.json)" ]
}

mistakes_are_explained() {
    set -- convert "$run/model.ply" -o
    refuses 2 '--title is for a web page' "$@" a.spz --title A
    refuses 2 '--viewpoint cannot be' "$@" a.html --viewpoint 1,2,3,1,2,3,50
    refuses 2 '--viewpoint cannot be' "$@" a.html --viewpoint 1,2,3
    refuses 2 '--background cannot be' "$@" a.html --background teal
    refuses 2 '--output-axes does not apply' "$@" a.html --output-axes rub
    refuses 1 'none.json' "$@" a.html --cameras none.json
}

in_browser() {
    PATH=$MOTE_BUILD_DIR:$PATH node "$MOTE_SOURCE_DIR/tests/viewer/web-page.mjs" "$browser"
}

prepare make_scene "$scene"
prepare train "$run" --steps 12
attempt convert "$run/model.ply" -o "$work/probe.html"
if says 'needs libwebp'; then
    skip 'web pages' 'mote was built without libwebp'
    exit 0
fi
check 'a page holds the SOG, and little more' a_page_holds_the_sog
check 'its view follows the edits' the_view_follows_the_edits
check 'it does not say where on Earth its scene is' a_page_does_not_say_where_it_is
check 'a camera path brings its crop' a_path_brings_its_crop
check 'mistakes are explained' mistakes_are_explained
if browser=$(command -v chromium || command -v chromium-browser) && command -v node >/dev/null; then
    check 'in a browser it draws what mote render does, and asks for nothing' in_browser
else
    skip 'the page in a browser' 'chromium or node is not installed'
fi
