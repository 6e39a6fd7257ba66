#!/bin/sh
# The built-in solver, on generated photos whose cameras are known.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

start_quickly
export PATH="$MOTE_SOURCE_DIR/tests/prepare/mocks:$PATH" MOCK_CALLS="$work/calls"
room=$work/room

photograph() { "$MOTE_BUILD_DIR/tests/sfm/photograph-site" "$@"; }
solve() { mote prepare --solver builtin --json "$@"; }
ran() { [ "$(jq -r '.stages | with_entries(select(.value.ran)) | keys_unsorted | join(" ")' "$out")" = "$1" ]; }

# cameras_are DATASET TRUTH EXPRESSION
cameras_are() { "$MOTE_BUILD_DIR/tests/sfm/compare-cameras" "$1" "$2" >"$out" && json "$3"; }

# is_placed KIND COUNT WIDTH [OPTION]...
is_placed() {
    kind=$1 count=$2 width=$3
    shift 3
    photograph "$kind" site "$count" "$width"
    solve site/images -o set "$@"
    json ".placed == $count and .solver == \"builtin\" and (.metric | not)"
    cameras_are set site '.worst_position < 0.015 * .radius and .direction < 1.5'
}

a_room_is_placed_and_levelled() {
    cameras_are "$room.set" "$room" '.photos == 8 and .worst_position < 0.01 and .focal < 0.03 and .tilt < 2'
    info_is "$room.set" '.poses == "agree" and .suspect == [] and .stated_up == [0, 0, 1] and .points > 500'
}

a_fisheye_is_recognised() {
    is_placed fisheye 8 200
    info_is set '.views > .images'
}

the_bytes_repeat() {
    POCL_MAX_PTHREAD_COUNT=1 solve "$room/images" -o one --threads 1
    diff -r one/sparse "$room.set/sparse"
    start prepare "$room/images" -o killed
    await test -f killed/.prepare/builtin/features
    kill -s KILL "$pid" || true
    reap
    solve "$room/images" -o killed --threads 3
    json '.stages.features.ran | not'
    diff -r killed/sparse "$room.set/sparse"
}

finished_stages_are_kept() {
    copy "$room.set" set
    solve "$room/images" -o set
    ran ''
    solve "$room/images" -o set --seed 1
    ran poses
    overwrite set/.prepare/builtin/matches 100 damage
    solve "$room/images" -o set
    ran 'matches poses'
    diff -r set/sparse "$room.set/sparse"
}

a_distance_gives_the_scale() {
    copy "$room.set" set
    apart=$(awk '/0-000[07].png/ { w = $2; x = $3; y = $4; z = $5; sign = sign ? -1 : 1
        a += sign * ((1 - 2 * (y * y + z * z)) * $6 + 2 * (x * y + w * z) * $7 + 2 * (x * z - w * y) * $8)
        b += sign * (2 * (x * y - w * z) * $6 + (1 - 2 * (x * x + z * z)) * $7 + 2 * (y * z + w * x) * $8)
        c += sign * (2 * (x * z + w * y) * $6 + 2 * (y * z - w * x) * $7 + (1 - 2 * (x * x + y * y)) * $8)
    } END { print sqrt(a * a + b * b + c * c) }' "$room/sparse/0/images.txt")
    solve "$room/images" -o set --distance "$apart" --between 0-0000.png --and 0-0007.png
    ran ''
    json .metric
    cameras_are set "$room" '(.scale - 1 | fabs) < 0.01'
    solve "$room/images" -o set --distance 3 --between 0,0,1 --and 0,2,1
    cameras_are "$room.set" set '(.scale - 1.5 | fabs) < 1e-4'
    refuses 2 'neither a point nor one of' prepare "$room/images" -o set --distance 1 --between a.png --and 0,0,0
    refuses 2 'go together' prepare "$room/images" -o set --distance 1
}

a_turntable_is_placed() {
    is_placed turntable 24 200 -q
    not says 'give the photos masks'
    info_is set '.masks == 24'
    rm -r site/masks
    solve site/images -o bare
    says 'stays where it is.*give the photos masks'
    cameras_are bare site '.photos == 24 and .worst_position < 0.015 * .radius and .tilt < 1'
}

# zoom_is_found KIND COUNT WIDTH CAMERAS
zoom_is_found() {
    is_placed "$1" "$2" "$3"
    json '.worst_focal < 0.03'
    solve site/images -o set
    json ".cameras >= $4"
}

a_lens_that_stays_is_shared() {
    solve "$room/images" -o "$room.set"
    json '.cameras == 1'
    solve "$room/images" -o set --separate-cameras
    json '.cameras == 8'
    cameras_are set "$room" '.worst_position < 0.015 * .radius'
}

two_motions_are_refused() {
    photograph dolly site 20 200
    attempt prepare site/images -o set --solver builtin
    [ "$status" -eq 1 ]
    says 'move in two ways.*give masks'
    [ ! -e set/sparse ]
}

boards_lie_on_the_floor() {
    mkdir photos
    cp "$MOTE_TEST_DATA"/boards/images/*[02468].jpg photos
    solve photos -o set --feature-size 480
    says 'a floor or a wall.*data.up='
    cameras_are set "$MOTE_TEST_DATA/boards" '.tilt < 5'
}

masks_reach_colmap() {
    photograph turntable site 3 64
    rm site/masks/0-0001.png
    mote prepare site/images -o set --solver colmap
    grep -q 'ImageReader.mask_path' "$MOCK_CALLS"
    [ "$(grep -c '^mask ' "$MOCK_CALLS")" -eq 3 ]
    mote prepare site/images -o set --colmap-option ImageReader.mask_path=site/masks
}

# is_refused KIND PATTERN
is_refused() {
    photograph "$1" site 6 160
    attempt prepare site/images -o set --solver builtin
    [ "$status" -eq 1 ]
    says "$2"
    [ ! -e set/sparse ]
}

unrelated_photos_are_refused() {
    for seed in 1 2 3 4 5; do photograph survey site 1 160 $seed; done
    attempt prepare site/images -o set --solver builtin
    [ "$status" -eq 1 ]
    says 'the photos are unrelated'
}

separate_places_are_told() {
    photograph circuit site 5 160 1
    photograph circuit site 4 160 2
    solve site/images -o set
    json '.placed == 5 and .models == 2'
    says '2 separate places, and only the largest is used'
    attempt prepare site/images -o set --solver builtin --min-placed 0.9
    [ "$status" -eq 1 ]
    says '2 separate places, the largest in 5 of 9'
}

colmap_is_tried_next() {
    photograph blank site 4 48
    : >"$MOCK_CALLS"
    mote prepare "$room/images" -o good
    [ ! -s "$MOCK_CALLS" ]
    mote prepare site/images -o set --json
    json '.solver == "colmap" and .placed == 4'
    says 'show no detail.*Trying COLMAP'
    mote prepare site/images -o set --json
    ran ''
    MOCK_MODELS=0 attempt prepare site/images -o none
    [ "$status" -eq 1 ]
    says 'show no detail.*COLMAP did no better'
}

a_model_of_colmaps_stays() {
    mote prepare "$room/images" -o set --colmap colmap
    before=$(snapshot set/sparse)
    mote prepare "$room/images" -o set --json
    json '.solver == "colmap"'
    [ "$before" = "$(snapshot set/sparse)" ]
    refuses 2 'is for COLMAP' prepare "$room/images" -o set --solver builtin --gpu
    refuses 2 'no camera model FOV' prepare "$room/images" -o set --solver builtin --camera-model FOV
}

stretched_pixels_are_refused() {
    export MOCK_CAMERA='PINHOLE 160 120 150 200 80 60'
    attempt prepare "$room/images" -o set --solver colmap
    [ "$status" -eq 1 ]
    says 'far from square'
    mote prepare "$room/images" -o set --solver colmap --camera-model PINHOLE
    info_is set '.suspect | any(.kind == "odd_intrinsics")'
}

photos_train_in_one_command() {
    cp -R "$room/images" photos
    set -- -c "$small" --steps 3 --downscale 4
    mote train photos -o whole "$@"
    diff -r whole/dataset/sparse "$room.set/sparse"
    [ ! -e whole/request.ini ]
    mote train photos -o whole "$@" --continue

    start train photos -o cut "$@"
    await test -d cut/dataset/.prepare/builtin
    kill -s KILL "$pid"
    reap
    mote resume cut
    same_model whole cut
    mv cut moved
    mote resume moved --steps 4
    refuses 1 'try the folder above it' train "$room/images" -o other

    refuses 2 'no.*setting' train photos -o other -s train.typo=1
    refuses 2 'holds a run' train photos -o whole
}

prepare photograph room "$room" 8 160
prepare solve "$room/images" -o "$room.set"

check 'a room is placed and levelled' a_room_is_placed_and_levelled
check 'a fisheye is recognised' a_fisheye_is_recognised
check 'panoramas are recognised' is_placed panorama 5 320
check 'a zoom is found' zoom_is_found zoom 8 160 8
check 'a zoom that EXIF tells of is followed' zoom_is_found tagged 8 160 6
check 'a strong zoom, to and fro, is found' zoom_is_found jumpy 12 200 12
check 'a lens that does not zoom is shared, unless asked' a_lens_that_stays_is_shared
check 'a flight is placed from a few pairs a photo' is_placed survey 32 112
check 'a turntable is placed, with masks or without' a_turntable_is_placed
check 'so are two rounds of one, from a tripod that wobbles' is_placed rounds 32 180
check 'a turntable before a moving camera is refused' two_motions_are_refused
check 'masks reach COLMAP' masks_reach_colmap
check 'the bytes repeat, on any threads and after a kill' the_bytes_repeat
check 'finished stages are kept, and damaged ones redone' finished_stages_are_kept
check 'a known distance gives the scale' a_distance_gives_the_scale
check 'a pure rotation is refused' is_refused turn 'only turned'
check 'one view is refused' is_refused still 'from one spot'
check 'blank frames are refused' is_refused blank '6 of 6 photos show no detail'
check 'unrelated photos are refused' unrelated_photos_are_refused
check 'separate places are told' separate_places_are_told
check 'COLMAP is tried when the built-in solver fails' colmap_is_tried_next
check "a model of COLMAP's stays" a_model_of_colmaps_stays
check 'stretched pixels are refused' stretched_pixels_are_refused
check 'photos train in one command, which resumes' photos_train_in_one_command
if [ "${MOTE_TEST_DATA:-}" ]; then
    check 'boards on a floor come out level' boards_lie_on_the_floor
else
    skip 'boards on a floor come out level' 'MOTE_TEST_DATA is not set'
fi
