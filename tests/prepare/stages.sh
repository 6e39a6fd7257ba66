#!/bin/sh
# mote prepare, stage by stage.
# shellcheck source=tests/prepare/lib.sh
. "$MOTE_SOURCE_DIR/tests/prepare/lib.sh"

photos_become_a_dataset() {
    before=$(snapshot "$photos")
    runs 'photos features matches poses' "$photos"
    json '.photos == 9 and .placed == 9 and .unplaced == [] and .cameras == 1 and .colmap == "3.8"'
    called '^feature_extractor .*single_camera 1 --SiftExtraction.use_gpu 0'
    called '^exhaustive_matcher .*--SiftMatching.use_gpu 0'
    info_is set '.images == 9 and .points == 1'
    [ "$before" = "$(snapshot "$photos")" ]
    mote prepare "$photos" -o set
    prints '^placed +9 of 9 photos'
}

changes_redo_their_stages() {
    cp -R "$photos" in
    runs 'photos features matches poses' in
    runs '' in --threads 1
    [ ! -s "$MOCK_CALLS" ]
    runs poses in --colmap-option Mapper.min_num_matches=30
    runs 'matches poses' in --matcher sequential --threads 1
    called '^mapper .*--Mapper.num_threads 1'
    runs 'features matches poses' in --feature-size 800
    mv set moved
    mote prepare in -o moved --feature-size 800 --json
    json '.stages | all(.ran | not)'
    mv moved set
    rm -r set/sparse "set/images/${first##*/}"
    runs photos in --feature-size 800
    rm "in/${first##*/}"
    runs 'features matches poses' in --feature-size 800
    [ ! -e "set/images/${first##*/}" ]
}

renamed_options_are_learnt() {
    export MOCK_RENAMED=1
    runs 'photos features matches poses' "$photos" --seed 7 \
        --colmap-option SiftExtraction.max_image_size=900 --colmap-option=--SiftMatching.guided_matching=1
    json '.colmap == "4.0.0"'
    called '--FeatureExtraction.use_gpu 0 .*--FeatureExtraction.max_image_size 900'
    called '--FeatureMatching.use_gpu 0 --default_random_seed 7 --FeatureMatching.guided_matching 1'
}

# shellcheck disable=SC2016 # nothing may expand it
odd_names_stay_names() {
    mkdir -- '-in: 100%d é' && cd -- './-in: 100%d é'
    cp "$first" './#1 $(x).png'
    cp "$second" './#1_$(x).png'
    cp "$third" './-ü.jpg'
    cd ..
    mote prepare -o '-%d: o' -- '-in: 100%d é'
    holds './-%d: o/images' '-ü.jpg _1_$(x)-2.png _1_$(x).png'
    info_is './-%d: o' '.images == 3'
}

avif() { printf '\0\0\0\030ftypavif\0\0\0\0mif1avif' >"$1"; }

folders_are_taken_as_found() {
    mkdir -p in/a in/b in/masks
    cp "$first" in/a/1.jpg
    cp "$second" in/b/1.png
    cp "$third" in/b/2.png
    cp "$third" in/b/copy.png
    cp "$photos"/* in/masks
    avif in/a/1.avif
    avif in/b/3.avif
    cp "$photos/view-00004.png" in/a/1.THM
    echo junk | tee in/._1.png in/Thumbs.db in/a/1.MOV in/b/clip.mpeg
    ln -s .. in/a/loop
    ln -s nowhere in/a/notes
    for _ in first again; do
        mote prepare in -o in/set --json
        json '.cameras == 2'
        holds in/set/images 'a/1.jpg b/1.png b/2.png'
    done
    says 'leaving out 1 file: in/b/3.avif is in the AVIF'
    says 'leaving out 2 videos'
    says 'in/a/notes, which leads nowhere'
    says 'copy.png, a copy of in/b/2.png'
    ln -s nowhere in/b/lost.jpg
    attempt prepare in -o in/set
    [ "$status" -eq 1 ]
    says 'cannot open in/b/lost.jpg'
}

zips_are_read_in_place() {
    cp -R "$photos" in
    echo sharp >a.mp4
    zip -qr in.zip in
    zip -q video.zip a.mp4
    refuses 1 'a.mp4 is in a zip' prepare video.zip -o set
    runs 'photos features matches poses' in.zip
    cmp "$first" "set/images/in/${first##*/}"
    zip -qr set.zip set
    info_is set.zip '.kind == "dataset" and .images == 9'
}

# jpeg FILE FOCAL-LENGTH: the headers of a 48x36 photo, and its name to make it unique.
jpeg() {
    printf '\377\330\377\341\0\074Exif\0\0II*\0\010\0\0\0\1\0\151\207\4\0\1\0\0\0\032\0\0\0\0\0\0\0'
    printf '\1\0\012\222\5\0\1\0\0\0\054\0\0\0\0\0\0\0%b\0\0\0\1\0\0\0' "\\0$2"
    printf '\377\300\0\013\010\0\044\0\060\1\1\021\0\377\332\0\010\1\1\0\0\077\0%s' "$1"
} >"$1"

lenses_get_a_camera_each() {
    mkdir in
    for n in 1 3 4 5 6; do jpeg in/$n.jpg 6; done
    jpeg in/2.jpg 2
    runs 'photos features matches poses' in
    json '.cameras == 2'
    [ "$(grep -o 'camera_model [A-Z_]*' "$MOCK_CALLS" | cut -d ' ' -f 2 | xargs)" = 'OPENCV SIMPLE_RADIAL' ]
    runs 'features matches poses' in --separate-cameras --camera-model RADIAL
    json '.cameras == 6'
    called 'camera_model RADIAL --ImageReader.single_camera_per_image 1'
}

few_placed_is_a_failure() {
    export MOCK_MODELS='2 4 3'
    fails 1 'placed only 4 of 9 photos.*--min-placed.*log.txt' "$photos"
    [ ! -e set/sparse ]
    runs '' "$photos" --min-placed 0.4
    json '.placed == 4 and .models == 3 and (.unplaced | length) == 5'
    MOCK_MODELS=0
    fails 1 'placed only 0 of 9' "$photos" --seed 1 --min-placed 0
    info_is set '.images == 4'
    fails 1 'placed only 0 of 3' "$first" "$second" "$third" --replace
    info_is set '.images == 4 and .missing == 0'
}

wide_photos_count_once() {
    export MOCK_MODELS=4 MOCK_CAMERA='OPENCV_FISHEYE 48 36 18 18 24 18 0 0 0 0'
    fails 1 'placed only 4 of 9 photos' "$photos"
    runs '' "$photos" --min-placed 0.4
    json '.placed == 4 and (.unplaced | length) == 5'
    info_is set '.images == 4 and .views > 4'
}

failures_point_to_the_log() {
    export MOCK_FAIL=exhaustive_matcher
    fails 1 'exhaustive_matcher failed with status 1 \(ERROR: the mock was told to fail\); see .*log.txt' "$photos"
    grep 'told to fail' set/.prepare/log.txt
    MOCK_FAIL=
    runs 'matches poses' "$photos"
    echo text >notes.txt
    fails 1 'absent is needed to read notes.txt.*apt install ffmpeg' notes.txt --add --ffmpeg absent
    info_is set '.images == 9'
}

bad_requests_touch_nothing() {
    mkdir empty phone
    avif phone/1.avif
    refuses 1 'absent is needed.*apt install colmap' prepare "$photos" -o set --colmap absent
    refuses 1 'does not list COLMAP' prepare "$photos" -o set --colmap true
    refuses 1 '1.avif is in the AVIF format' prepare phone -o set
    refuses 1 'empty holds no photos' prepare empty -o set
    refuses 1 absent prepare absent -o set
    refuses 1 '2 photos cannot be placed' prepare "$first" "$second" -o set
    refuses 2 'name one with -o' prepare "$photos"
    refuses 2 'no option "Mapper.typo"' prepare "$photos" -o set --colmap-option Mapper.typo=1
    refuses 2 'set by mote' prepare "$photos" -o set --colmap-option output_path=x
    refuses 2 contradict prepare "$photos" -o set --add --replace
    refuses 2 'from 1 to 4000' prepare "$photos" -o set --frames 4001
}

has_ended() { not grep -qs '^State:.[^Z]' "/proc/$1/status"; }

a_signal_ends_the_children() {
    export MOCK_HANG=mapper
    start prepare "$photos" -o set
    await test -s "$MOCK_CALLS.pids"
    fails 1 'another process is preparing' "$photos"
    kill -s INT "$pid"
    reap
    [ "$status" -eq 130 ]
    read -r child helper <"$MOCK_CALLS.pids"
    has_ended "$child"
    soon has_ended "$helper"
    MOCK_HANG=
    runs poses "$photos"
}

check 'photos become a dataset' photos_become_a_dataset
check 'a change redoes just the stages that it affects' changes_redo_their_stages
check 'renamed options are learnt from the help' renamed_options_are_learnt
check 'odd names stay names' odd_names_stay_names
check 'folders are taken as people keep them' folders_are_taken_as_found
if command -v zip >/dev/null; then
    check 'zips are read in place' zips_are_read_in_place
else
    skip 'zips are read in place' 'zip is not installed'
fi
check 'each lens gets a camera' lenses_get_a_camera_each
check 'placing few photos is a failure' few_placed_is_a_failure
check 'a fisheye photo counts once, however many views it gives' wide_photos_count_once
check 'failures point to the log, and lose nothing' failures_point_to_the_log
check 'bad requests touch nothing' bad_requests_touch_nothing
check 'a signal ends the children, and keeps finished stages' a_signal_ends_the_children
