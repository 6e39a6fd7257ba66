#!/bin/sh
# The settings for masks, alpha and large photos, in runs old and new.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly


# Each photo serves as its own mask.
masks_count_unless_ignored() {
    cp -R "$scene" masked
    cp -R masked/images masked/masks
    rm masked/masks/view-00001.png
    train plain --steps 3
    mote train masked -c "$small" --steps 3 -o ignored -s data.masks=ignore
    same_model plain ignored
    mote train masked -c "$small" --steps 3 -o used
    says 'using masks for 8 of 9 photos'
    other_model plain used
    mote eval used -s data.masks=ignore
    not says 'using masks'
}

# The mask is a render from where nothing is seen, on a background that is all but white.
an_even_mask_scores_like_none() {
    train run --steps 3
    echo '{"w": 48, "h": 36, "fl_x": 48, "frames": [{"file_path": "none", "transform_matrix":
        [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, -1000], [0, 0, 0, 1]]}]}' >away.json
    mote render run --cameras away.json --background '#fefefe' -o grey
    cp -R "$scene" masked
    mkdir masked/masks
    for photo in masked/images/*; do
        cp grey/00000.png "masked/masks/${photo##*/}"
    done
    for padding in none zeros; do
        mote eval run/model.ply --data "$scene" -s eval.ssim_padding=$padding --json
        plain=$(jq -c . "$out")
        mote eval run/model.ply --data masked -s eval.ssim_padding=$padding --json
        says 'using masks'
        json "$plain as \$plain | [.psnr - \$plain.psnr, .ssim - \$plain.ssim] | all(fabs < 1e-3)"
    done
}

# What lies in a crop about the middle is the subject.
a_cut_out_is_recognised_and_recorded() {
    train first --steps 0 -s data.holdout=none
    mote convert first/model.ply -o subject.ply --crop-sphere 0,0,0,0.6
    mote render subject.ply --cameras "$scene" --channels alpha -o drawn
    cp -R "$scene" masked
    mkdir masked/masks
    for mask in drawn/alpha/*; do
        cp "$mask" "masked/masks/view-${mask##*/}"
    done
    mote train masked -o own --steps 2
    says 'taking the masks to cut out a subject'
    grep -x 'masks = empty' own/config.ini
    mote resume own --steps 3
    not says 'taking the masks'
    mote train masked -c "$small" -o theirs --steps 0
    grep -x 'masks = use' theirs/config.ini
}

a_later_split_is_a_change_of_data() {
    cp -R "$scene" listed
    mote train listed -c "$small" -o run --steps 2 --stop-at 1
    echo view-00003.png >listed/sparse/0/test.txt
    refuses 1 'accept-changed-data' resume run
    mote resume run --accept-changed-data
    says '2 held out .every 8'
}

the_cap_is_resolved_and_recorded() {
    train usual --steps 0
    grep -x 'max_size = 2048' usual/config.ini
    train halved --steps 2 --downscale 2
    grep -x 'max_size = 0' halved/config.ini
    train capped --steps 2 -s data.max_size=47
    says 'reducing 9 of 9 photos.* from 48x36 to 24x18'
    same_model halved capped
    train scored --steps 0 -s data.max_size=47 --protocol inria
    says 'data.max_size = 47 departs from the inria protocol'
    mote eval capped --protocol inria --pairs pairs
    [ "$(png_size pairs/gt/view-00000.png)" = 48x36 ]
    make_scene long --size 4100x16 --views 2
    mote train long -c "$small" -o lifted --steps 0 --downscale 2
    says 'lifts the usual cap.* is 2050x8'
}

panoramas_train_and_resume() {
    cp -R "$scene" round
    jq -n '{latlong: true, frames: [range(3) | {file_path: "images/view-0000\(.).png",
        transform_matrix: [[1, 0, 0, .], [0, 1, 0, 0], [0, 0, 1, 0]]}]}' >round/transforms.json
    set -- round/transforms.json -c "$small" --steps 4 -s splat.num_random=50
    mote train "$@" -o whole
    mote train "$@" -o parts --stop-at 2
    mote resume parts
    same_model whole parts
    mote eval whole --json
    json '.views | length == 6 and .[0].name == "images/view-00000.back.png"'
}

prepare make_scene "$scene"
check 'masks count, unless they are ignored' masks_count_unless_ignored
check 'an even mask scores like none' an_even_mask_scores_like_none
check 'a cut-out is recognised and recorded' a_cut_out_is_recognised_and_recorded
check 'a split that comes later is a change of data, and the run keeps its own' a_later_split_is_a_change_of_data
check 'the cap on photos is resolved and recorded' the_cap_is_resolved_and_recorded
check 'panoramas train, resume and are scored' panoramas_train_and_resume
