#!/bin/sh
# mote render --ortho, read back by GDAL.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

site=$work/site.ply

# A grey ground at z = 2, from -20 to 20 on x and y; and over 10,5 a red roof at z = 30, 6 wide.
# It is written with any comments that are given.
write_site() {
    printf 'ply\nformat ascii 1.0\n'
    printf 'comment %s\n' 'Vertical axis: 0 0 1' "$@"
    echo 'element vertex 1730'
    printf 'property float %s\n' x y z opacity f_dc_0 f_dc_1 f_dc_2 scale_0 scale_1 scale_2 \
        rot_0 rot_1 rot_2 rot_3
    echo end_header
    awk 'BEGIN { for (x = -20; x <= 20; x++) for (y = -20; y <= 20; y++) {
        print x, y, 2, "9 0 0 0 -0.3 -0.3 -1.5 1 0 0 0"
        if ((x - 10) ^ 2 < 10 && (y - 5) ^ 2 < 10) print x, y, 30, "9 1.7725 -2 -2 -0.3 -0.3 -1.5 1 0 0 0" } }'
}

# value_at FILE X Y: of each band, on one line
value_at() { gdallocationinfo -valonly -geoloc "$@" | xargs; }
height_is() { value_at "$1" "$2" "$3" | awk -v wanted="$4" '{ exit !(($1 - wanted) ^ 2 < 0.1) }'; }
map_is() { gdalinfo -json "$1" >"$out" && json "$2"; }

shows_the_site_from_above() {
    mote render "$site" --ortho -o map.tif
    says 'no place on the Earth'
    map_is map.tif '.geoTransform[1] == 0.2 and .cornerCoordinates.upperLeft[0] < -20'
    value_at map.tif 10 5 | grep -E '^25. [0-2] [0-2] 255$'
    height_is map-height.tif 10 5 30
    # In perspective, so tall a roof would hide the ground beside it.
    for place in '10 -5' '-10 5' '16 5' '10 11'; do
        # shellcheck disable=SC2086 # two words
        height_is map-height.tif $place 2
    done
    mote render "$site" --ortho --area 0,0,40,10 --pixel 2 -o map.tif
    map_is map-height.tif '.size == [20, 5] and .geoTransform == [0, 2, 0, 10, 0, -2]'
    height_is map-height.tif 10.5 5 30
    [ "$(value_at map-height.tif 35 5) $(value_at map.tif 35 5)" = 'nan 0 0 0 0' ]
}

tiles_have_no_seams() {
    mote render "$site" --ortho --area 0,0,16.25,6.25 --pixel 0.03125 -o wide.tif
    mote render "$site" --ortho --area 12,0,16.25,6.25 --pixel 0.03125 -o part.tif
    gdal_translate -q -of ENVI -srcwin 384 0 136 200 wide.tif wide.raw
    gdal_translate -q -of ENVI part.tif part.raw
    [ "$(cmp -l wide.raw part.raw | wc -l)" -lt 100 ]
}

shows_any_side_and_part() {
    mote render "$site" --ortho --seen-from south -o south.tif
    height_is south-height.tif 10 30 -2
    mote render "$site" --ortho --seen-from -y -o axis.tif
    cmp south.tif axis.tif
    mote render "$site" --ortho --crop-box -inf,-3,0,inf,3,9,0,0,45 -o plan.tif
    height_is plan-height.tif 9 8 2
    [ "$(value_at plan-height.tif 9 -8)" = nan ]
    mote convert "$site" -o levelled.ply --level
    mote render levelled.ply --ortho -o levelled.tif
    height_is levelled-height.tif 10 5 30
}

# A degree of latitude is 111 km here, and one of longitude 92. North is askew on the zone's grid.
is_placed_on_the_earth() {
    write_site 'Georeference: WGS84 -34 150.1 100' >placed.ply
    mote convert placed.ply -o moved.ply --rotate 20,30,40 --scale 3 --translate 5,6,7
    mote render moved.ply --ortho -o map.tif
    map_is map.tif '.stac."proj:epsg" == 32756'
    for inside in '150.1001415 -33.9999279' '150.1000758 -33.9999820'; do
        # shellcheck disable=SC2086 # two words
        gdallocationinfo -valonly -wgs84 map-height.tif $inside | grep -E '^1(29|30)'
    done
    write_site 'Origin: 412000 5500000 300' 'epsg 25832' >survey.ply
    mote render survey.ply --ortho -o survey.tif
    map_is survey.tif '.stac."proj:epsg" == 25832'
    height_is survey-height.tif 412010 5500005 330
}

an_octree_is_baked() {
    make_scene scene
    mote train scene -c "$MOTE_SOURCE_DIR/tests/cli/small-octree.ini" -o run
    mote render run --ortho --area -1,-1,1,1 --pixel 0.1 -o run.tif
    mote export run -o baked.ply
    mote render baked.ply --ortho --area -1,-1,1,1 --pixel 0.1 -o baked.tif
    cmp run.tif baked.tif
}

refuses_what_cannot_be() {
    set -- render "$site" --ortho
    refuses 2 'is a GeoTIFF' "$@" -o frames
    refuses 2 'size does not apply to a map' "$@" -o a.tif --size 9x9
    refuses 2 'only with --ortho' render "$site" --orbit 1 --pixel 1 -o frames
    refuses 2 'west, south, east and north' "$@" -o a.tif --area 1,0,0,1
    refuses 2 'above, below' "$@" -o a.tif --seen-from aloft
    refuses 2 'too large' "$@" -o a.tif --pixel 1e-6
    refuses 1 'no visible splat in the box' "$@" -o a.tif --crop-box 50,50,50,60,60,60
    mote "$@" --pixel 4 -o own.tif
    gdal_translate -q own.tif photo.tif
    refuses 2 'is a photo' "$@" -o photo.tif
    mote "$@" --pixel 4 -o own.tif
    echo notes >a-height.tif
    refuses 2 'a-height.tif is not from an earlier map' "$@" -o a.tif
    [ "$(cat a-height.tif)" = notes ] && [ ! -e a.tif ]
}

start_quickly
write_site >"$site"
attempt render "$site" --ortho --pixel 9 -o "$work/try.tif"
if says 'need libtiff' || ! command -v gdalinfo >/dev/null; then
    skip 'maps' 'libgeotiff or GDAL is not installed'
    exit
fi
check 'a map shows colours and heights from above' shows_the_site_from_above
check 'its tiles have no seams' tiles_have_no_seams
check 'it shows any side, and any part' shows_any_side_and_part
check 'it is placed on the Earth as its model is' is_placed_on_the_earth
check 'an octree is baked for it' an_octree_is_baked
check 'what cannot be mapped is refused' refuses_what_cannot_be
