#!/bin/sh
# The length of mote's own presets, and going on from a finished run.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly

drafted() { cp -R "$work/draft" run; }

replays() {
    mote train -c run/config.ini -o replay
    same_model replay run
    cmp replay/config.ini run/config.ini
}

size_of() { jq -s 'last.size' "$1/metrics.jsonl"; }

the_length_is_fitted_and_recorded() {
    make_scene many --views 300 --size 8x6
    mote train many -o run -p draft --stop-at 0 -s data.check=false
    info_is run '.steps > 4 * 262'
    grep -x "steps = $(jq .steps "$out")" run/config.ini
    mote config run --changed
    not prints steps
    mote resume run -p default --stop-at 0
    info_is run '.preset == "default" and .steps > 16 * 262'
    attempt train "$scene" -o other -p splatfacto --steps auto
    [ "$status" -eq 2 ]
    says 'cannot be auto under the preset splatfacto'
}

more_steps_grow_a_finished_run() {
    drafted
    mote resume run --steps 90 -o stretched -s train.reopen_schedule=false
    [ "$(size_of stretched)" -eq "$(size_of run)" ]
    mote resume run --steps 90
    [ "$(size_of run)" -gt "$(size_of stretched)" ]
    replays
}

a_draft_is_finished_on_all_photos() {
    drafted
    set -- -p default -s data.holdout=none --steps 90 -s splat.refine_every=7
    mote resume run "$@" -o parts --stop-at 30
    mote resume parts --stop-at 41
    mote resume parts "$@"
    mote resume run "$@"
    says 'photos: 9 .* 0 held out'
    not prints PSNR
    recorded run 30 'train.preset = default'
    recorded run 30 'splat.refine_every = 7'
    mote config
    recorded run 30 "splat.$(grep '^densify_grad_thresh' "$out")"
    same_model parts run
    replays
    refuses 2 'holdout can change from none only' resume run -s 'data.holdout=every 8' --steps 99
    mote eval run -s 'data.holdout=every 8' --json
    json '.views | length == 2'
    says 'train'
}

a_preset_changes_alike_by_a_schedule_and_an_edit() {
    drafted
    mote resume run -p best -o typed --stop-at 35
    edit run/config.ini 's/^preset = draft/preset = best/'
    mote resume run --stop-at 35
    same_model run typed
    printf '[at 30]\ntrain.preset = best\n' | cat "$work/brief.ini" - >schedule.ini
    mote train "$scene" -c schedule.ini -o scheduled --stop-at 35
    same_model scheduled typed
}

what_cannot_help_is_refused() {
    drafted
    refuses 2 'no steps left' resume run -s data.holdout=none
    refuses 2 'preset default would end at step 30' resume run -p default --steps 30
    refuses 2 'cannot change from draft to inria' resume run -p inria
    mote resume run -p draft
    cmp run/config.ini "$work/draft/config.ini"
}

cat >"$work/brief.ini" <<END
[train]
preset = draft
steps = 30
[splat]
refine_every = 5
camera_optimizer = SO3xR3
END
prepare make_scene "$scene"
prepare mote train "$scene" -c "$work/brief.ini" -o "$work/draft"
check 'the length is fitted to the capture, and recorded' the_length_is_fitted_and_recorded
check 'more steps grow a finished run' more_steps_grow_a_finished_run
check 'a draft is finished on all photos, and replays' a_draft_is_finished_on_all_photos
check 'a preset changes alike by -p, a schedule and an edit' a_preset_changes_alike_by_a_schedule_and_an_edit
check 'what cannot help is refused' what_cannot_help_is_refused
