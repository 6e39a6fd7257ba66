#!/bin/sh
# The edits that clean a model by its photos.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

# write_splats FILE 'X Y Z LOG-SIZE LOG-HEIGHT'...: opaque ones.
write_splats() {
    file=$1
    shift
    {
        printf 'ply\nformat ascii 1.0\nelement vertex %s\n' $#
        printf 'property float %s\n' x y z scale_0 scale_1 scale_2 opacity f_dc_0 f_dc_1 f_dc_2 \
            rot_0 rot_1 rot_2 rot_3
        echo end_header
        printf '%s\n' "$@" | awk '{ print $1, $2, $3, $4, $4, $5, "9 0 0 0 1 0 0 0" }'
    } >"$file"
}

# The cameras stand in rings, and look down at 0,0,0.3. The floater is close before one.
too_few_photos_see() {
    write_splats floor.ply '0 0 0 3 -5' '0 0 -0.01 3 -5' '0 0 -0.02 3 -5'
    write_splats rest.ply '0 0 0.5 -3 -3' '0 0 -1 -3 -3' '3.4 -0.69 2.29 -4 -4' '0 0 50 -3 -3'
    mote convert floor.ply rest.ply -o one.ply --min-views 1 --data "$scene" --max-size 1
    says 'min-views 1 dropped'
    info_is one.ply '.splats == 2 and .bounds.min[2] == 0.5 and .bounds.max[0] == 3.4'
    mote convert floor.ply rest.ply -o nine.ply --max-size 1 --scale 2 --min-views 9 --data "$scene"
    info_is nine.ply '.splats == 1 and .bounds.min[2] == 1'
    attempt convert rest.ply -o none.ply --min-views 10 --data "$scene"
    says 'would drop all 4'
}

a_run_brings_its_photos() {
    train run --steps 2
    mote export run -o run.ply --min-views 7
    says 'min-views 7 dropped [1-9]'
    attempt export run -o none.ply --min-views 8
    says 'would drop all'
}

masks_cut_out_the_subject() {
    cp -R "$scene" data
    write_splats ball.ply '0 0 0.5 -1.2 -1.2'
    mote render ball.ply --views all --data data --channels alpha -o ball
    mkdir data/masks
    for mask in ball/alpha/*; do cp "$mask" "data/masks/view-${mask##*/}"; done
    write_splats all.ply '0 0 0.5 -3 -3' '0.1 0 0.6 -3 -3' '0.9 0 0 -3 -3' '0 0 50 -3 -3'
    OCL_ICD_VENDORS=/nowhere mote convert all.ply -o subject.ply --within-masks --data data
    info_is subject.ply '.splats == 2 and .bounds.max == [0.1, 0, 0.6]'
}

they_need_their_photos() {
    write_splats a.ply '0 0 0 -3 -3'
    refuses 2 'name their dataset' convert a.ply -o b.ply --min-views 2
    refuses 2 'data applies only' convert a.ply -o b.ply --data "$scene"
    refuses 1 'no masks' convert a.ply -o b.ply --within-masks --data "$scene" -q
}

start_quickly
prepare make_scene "$scene"
check 'what is hidden, or in few photos, is dropped' too_few_photos_see
check "a run's training photos are counted" a_run_brings_its_photos
check 'masks cut out a subject' masks_cut_out_the_subject
check 'these edits need photos and masks' they_need_their_photos
