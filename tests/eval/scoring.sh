#!/bin/sh
# Protocols, their ingredients, and colour correction.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly

# score ARGUMENT...: prints the scores, and leaves the whole JSON for "json".
score() { mote eval "$@" --json && jq -c '{psnr, ssim, views}' "$out"; }

# same A B, differ A B: for scores, which must exist.
same() { [ -n "$1" ] && [ "$1" = "$2" ]; }
differ() { [ -n "$1" ] && [ -n "$2" ] && [ "$1" != "$2" ]; }

# A copy of the scene in "data", with photos of 25x19 in images_2.
supply_photos() {
    cp -R "$scene" data
    make_scene smaller --size 25x19
    mv smaller/images data/images_2
}

the_default_is_echoed() {
    mote eval "$straight" --json
    json '.held_out and .trained_on == 0 and (has("cc_psnr") | not) and .protocol == {name: "mote",
        holdout: "every 8", reduction: "box", background: "black", ssim_padding: "none",
        rounding: "none", departures: []}'
}

inria_is_its_ingredients() {
    plain=$(score "$straight")
    inria=$(score "$straight" --protocol inria)
    json '.protocol | .name == "inria" and .ssim_padding == "zeros" and .rounding == "8-bit" and
        .departures == []'
    same "$inria" "$(score "$straight/model.ply" --data "$scene" --protocol inria)"
    same "$inria" "$(score "$straight" -s eval.ssim_padding=zeros -s eval.rounding=8-bit)"
    same "$plain" "$(score "$straight" -s eval.ssim_padding=none --protocol inria -s eval.rounding=none)"
    json '.protocol.departures == ["ssim_padding", "rounding"]'
    says 'eval.rounding = none departs from the inria protocol'
    mote eval "$straight" --json -s eval.ssim_padding=zeros
    json "$plain as \$plain | .psnr == \$plain.psnr and .ssim != \$plain.ssim"
    mote eval "$straight" --json -s eval.rounding=8-bit
    json "$plain as \$plain | .psnr - \$plain.psnr | fabs | . > 0 and . < 0.05"
}

backgrounds_can_be_chosen() {
    blue=$(score "$straight" --protocol nerfstudio)
    json '.background == "splatfacto" and .protocol.departures == []'
    same "$blue" "$(score "$straight" -s eval.background=0.1490,0.1647,0.2157)"
    differ "$blue" "$(score "$straight")"
    train run --steps 1 -s 'eval.background=#ff0033'
    same "$(score run)" "$(score run -s eval.background=1,0,0.2)"
    refuses 2 'eval.background cannot be "puce"' eval run -s eval.background=puce
    refuses 2 'eval.background cannot be' resume run -s eval.background=1,2,3
    refuses 2 'eval.background cannot be' train "$scene" -o other -s eval.background=
}

supplied_photos_are_used() {
    supply_photos
    set -- data -c "$small" --protocol inria --downscale 2 --steps 4
    mote train "$@" -o run
    says 'up to 25x19'
    mote eval run --json --images pictures
    json '.protocol | .name == "inria" and .reduction == "supplied" and .departures == []'
    metrics_are run "last.ssim - $(jq .ssim "$out") | fabs < 1e-6"
    [ "$(png_size pictures/view-00000.png)" = 75x19 ]
    mote train "$@" -o paused --stop-at 2
    refuses 2 'eval.protocol is fixed' resume paused --protocol mote
    mote resume paused
    same_model run paused
    mote eval run --protocol mote --images boxed
    [ "$(png_size boxed/view-00000.png)" = 72x18 ]
    mote eval "$straight" --data data --protocol inria --downscale 2 --json
    json '.protocol.reduction == "supplied"'
    mote eval run --downscale 3 --json
    says 'no folder images_3'
    json '.protocol | .reduction == "box" and .departures == ["reduction"]'
}

training_photos_are_owned_up_to() {
    train run --steps 1 -s data.holdout=view-00000,view-00003
    mote eval run --protocol inria --json
    says 'trained on 1 of the 2 photos'
    json '(.held_out | not) and .trained_on == 1 and .views[1].name == "view-00008.png"'
    mote eval run --protocol inria -s data.holdout=view-00003 --json
    not says 'trained on'
    json '.held_out and .protocol.departures == ["holdout"]'
}

runs_are_compared() {
    train first --steps 2
    mote resume first -o 'sécond' --steps 4 -s splat.scales_lr=0.01
    score 'sécond' >alone
    mote eval first 'sécond' first/model.ply --data "$scene" --json
    json '.settings == {"train.steps": ["2", "4", null], "splat.scales_lr": ["0.005", "0.01", null]}'
    json "(.runs[1] | {psnr, ssim, views}) == $(cat alone) and .runs[2].seconds == null and
        .runs[0].bytes == $(wc -c <first/model.ply)"
    mote eval first 'sécond'
    not says 'other photos'
    prints '^2  sécond     4  [0-9]+ splats +[0-9.]+ KiB +[0-9:]+ +[0-9.]+ +0[.][0-9]+$'
    prints '^1  first      2  '
    prints '^splat.scales_lr  0.005  0.01$'
    train all --steps 1 -s data.holdout=all
    mote eval first all
    says 'all is scored on other photos than first'
    mote info first all
    prints '^2  all +finished +1 .* [*][0-9.]+ '
    prints '^data.holdout +every 8 +all$'
    train named --steps 1 -s data.holdout=view-00001.png,view-00002.png,view-00003.png
    mote info first named
    prints '^data.holdout +every 8  [.]{3}view-00002.png,view-00003.png$'
    refuses 2 'only runs are compared' info first first/model.ply
    refuses 2 'one model' eval first all --images pictures
}

all_trains_and_scores() {
    train run --steps 1 -s data.holdout=all
    says '9 of up to 48x36 for training, 0 held out'
    prints 'on the training photos, not held out'
    metrics_are run 'last | .psnr > 13 and .held_out == false'
    info_is run '.held_out == false'
    mote resume run
    prints 'not held out'
    mote eval run --json
    says 'scores are for the training photos'
    json '(.held_out | not) and .trained_on == 9 and (.views | length) == 9'
}

nerfstudio_splits_by_layout() {
    jq -n '{fl_x: 48, frames: [range(11) | {file_path: "\(10 + .).png",
        transform_matrix: [[1, 0, 0, .], [0, 1, 0, 0], [0, 0, 1, 5]]}]}' >transforms.json
    for name in $(seq 10 20); do cp "$scene/images/view-00000.png" "$name.png"; done
    mote eval "$straight/model.ply" --data . --protocol nerfstudio --json
    json '.protocol.holdout == "fraction 0.9" and [.views[].name] == ["19.png"]'
}

colours_are_corrected() {
    plain=$(score "$straight")
    corrected=$(score "$straight" --color-corrected)
    json "{psnr, ssim} == ($plain | {psnr, ssim}) and all(.views[]; .cc_psnr > .psnr and .cc_ssim > .ssim)
        and (.cc_psnr - ([.views[].cc_psnr] | add / 2) | fabs) < 1e-6"
    means=$(jq -c '{cc_psnr, cc_ssim}' "$out")
    same "$corrected" "$(score "$straight" --color-corrected)"
    mote eval "$straight" --color-corrected
    prints 'CC PSNR +CC SSIM'
    train run -s eval.color_corrected_metrics=true -s eval.every=7
    prints 'colour-corrected [0-9.]+ dB'
    same_model run "$straight"
    metrics_are run "$means as \$eval | last |
        (.cc_psnr - \$eval.cc_psnr | fabs) < 1e-5 and (.cc_ssim - \$eval.cc_ssim | fabs) < 1e-6"
    info_is run '.cc_psnr > .psnr'
}

make_straight_run
check 'eval --json echoes the default protocol' the_default_is_echoed
check 'a protocol is its ingredients, and each can be overruled' inria_is_its_ingredients
check 'eval.background takes any colour' backgrounds_can_be_chosen
check 'a protocol takes the photos in images_N' supplied_photos_are_used
check 'scoring photos that a run trained on is reported' training_photos_are_owned_up_to
check 'several runs are compared' runs_are_compared
check 'data.holdout = all' all_trains_and_scores
check 'the nerfstudio protocol splits a transforms.json by fraction' nerfstudio_splits_by_layout
check 'colour-corrected scores repeat, and leave training alone' colours_are_corrected
