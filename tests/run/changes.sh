#!/bin/sh
# Changing a run as it goes, replaying its history, and branching from it.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

paused() { cp -R "$work/paused" "$1"; }

replays() {
    mote train -c "$1/config.ini" -o replay
    same_model replay "$1"
    cmp replay/config.ini "$1/config.ini"
}

two_changes_replay() {
    paused run
    mote resume run -s splat.scales_lr=0.02 --stop-at 25
    says 'step 12: splat.scales_lr changes from 0.005 to 0.02'
    printf '[train]\nseed = 7\n' >more.ini
    mote resume run -c more.ini --steps 45
    says 'step 25: train.seed changes from 0 to 7'
    says 'step 25: train.steps changes from 40 to 45'
    recorded run 12 'splat.scales_lr = 0.02'
    recorded run 25 'train.seed = 7'
    recorded run 25 'train.steps = 45'
    head -c "$(wc -c <"$work/paused/config.ini")" run/config.ini | cmp - "$work/paused/config.ini"
    info_is run '.step == 45 and .history[0] ==
        {step: 12, setting: "splat.scales_lr", old: "0.005", new: "0.02"}'
    mote info run
    prints 'at 25: train.seed from 0 to 7'
    replays run
}

# Three ways to make one change, which must each have an effect.
ways_agree() {
    paused typed
    mote resume typed -s "$1=$2"
    other_model typed "$straight"
    replays typed

    printf '[at 12]\n%s = %s\n' "$1" "$2" | cat "$small" - >schedule.ini
    mote train "$scene" -c schedule.ini -o scheduled
    says "step 12: $1 changes from .* to $2"
    same_model scheduled typed

    paused edited
    edit edited/config.ini "s/^${1#*.} = .*/${1#*.} = $2/"
    mote resume edited
    says "was edited: $1 now goes under \[at 12\]"
    cmp edited/config.ini typed/config.ini
    same_model edited typed
}

schedule_can_be_added_later() {
    paused run
    printf '[at 20]\nsplat.quats_lr = 0.1\n' >>run/config.ini
    mote resume run --stop-at 20
    mote export "$straight" --from 20 -o model.ply
    same_model run .
    mote resume run
    other_model run "$straight"
    replays run
}

past_cannot_be_rewritten() {
    paused run
    printf '[at 5]\nsplat.quats_lr = 0.1\n' >>run/config.ini
    mote resume run
    recorded run 12 'splat.quats_lr = 0.1'
    not grep -F '[at 5]' run/config.ini
    replays run
}

same_value_is_no_change() {
    paused run
    mote config run
    cp "$out" same.ini
    mote resume run -c same.ini -s splat.scales_lr=5e-3 -m splat -p splatfacto
    cmp run/config.ini "$work/paused/config.ini"
    same_model run "$straight"
}

fixed_settings_are_refused() {
    paused run
    refuses 2 'splat.sh_degree is fixed at 3' resume run -s splat.sh_degree=1
    refuses 2 'train.method is fixed' resume run -m ngp
    refuses 2 'train.preset cannot change' resume run -p default
    refuses 2 'data.holdout can change .* only to none' resume run -s 'data.holdout=every 3'
    refuses 2 'train.steps cannot be 5.*--from' resume run --steps 5
    printf '[at 30]\nsplat.sh_degree = 1\n' >late.ini
    refuses 2 'late.ini:2: splat.sh_degree is fixed' train "$scene" -c late.ini -o new
    edit run/config.ini 's/^sh_degree = 3/sh_degree = 2/'
    refuses 2 'splat.sh_degree is fixed.*undo the edit' resume run
}

stretching_replays() {
    set -- -s splat.scale_schedule=true -s splat.schedule_steps=40
    train run "$@" --stop-at 12
    mote resume run --steps 60
    replays run
    train long "$@" --steps 60
    other_model run long
    # Had the schedule kept its pace, it would be the one that counts plain steps.
    train plain -s splat.schedule_steps=40 --steps 60
    other_model run plain
}

shortened_run_is_scored() {
    paused run
    mote resume run --steps 12
    prints 'finished at step 12.*PSNR'
    info_is run '.state == "finished" and .psnr > 11'
    metrics_are run 'map(.step) == [range(1; 13)] and all(.loss > 0)'
}

branch_leaves_run_alone() {
    before=$(snapshot "$straight")
    mote resume "$straight" --from 20 -o same
    same_model same "$straight"
    same_metrics same "$straight"
    mote resume "$straight" --from 20 -o other -s splat.scales_lr=0.02
    other_model other "$straight"
    replays other
    refuses 2 'other already exists' resume "$straight" -o other
    refuses 2 'no checkpoint at step 7; choose from: 0, 10, 20, 30, 40' \
        resume "$straight" --from 7 -o new
    [ "$before" = "$(snapshot "$straight")" ]
}

rewinding_drops_later_changes() {
    mote resume "$straight" --from 10 -o run --stop-at 20
    mote resume run -s splat.scales_lr=0.02
    cp -R run changed
    mote resume run --from 10
    says 'dropping the later change \[at 20\] splat.scales_lr'
    same_model run "$straight"
    same_metrics run "$straight"
    same_model run/set-aside/1 changed
    info_is run/set-aside/1 '.step == 40 and (.history | length) == 1'
}

# Growth ends at step 20, so 14 is the last that lies within three quarters of it.
early_checkpoint_is_kept() {
    set -- -s checkpoint.keep_early=true -s splat.stop_split_at=20 -s checkpoint.every=8 \
        -s checkpoint.keep=2
    train run "$@" --stop-at 10
    mote resume run --stop-at 25
    mote resume run
    info_is run '[.checkpoints[].step] == [14, 32, 40]'
    mote resume run --from 14 -o branch -s splat.stop_split_at=0
    other_model run branch
    train rigid "$@" -s splat.stop_split_at=0 -s train.log_every=4
    info_is rigid '[.checkpoints[].step] == [28, 32, 40]'
}

checkpoints_follow_settings() {
    train run -s checkpoint.every=7 --stop-at 30
    info_is run '[.checkpoints[].step] == [21, 28, 30]'
    mote resume run -s checkpoint.every=4 -s checkpoint.keep=4
    info_is run '[.checkpoints[].step] == [30, 32, 36, 40]'
}

sweep_prints_scores() {
    export PATH="$MOTE_BUILD_DIR:$PATH"
    set -- "$MOTE_SOURCE_DIR/examples/lr-sweep" "$straight" 30 'my sweep' splat.scales_lr
    "$@" 0.005 0.1 >table
    mote eval "$straight"
    [ "$(sed -n 2p table)" = "$(awk '$1 == "mean" { print "0.005\t" $2 "\t" $3 }' "$out")" ]
    [ "$(cut -f 2 table | sort -u | wc -l)" -eq 3 ]
    recorded 'my sweep/splat.scales_lr=0.1' 30 'splat.scales_lr = 0.1'
    "$@" 0.005 0.1 | cmp - table
    not "$@" fast
}

idle_settings_are_pointed_out() {
    printf '[at 5000]\nsplat.scales_lr = 0.001\n' >late.ini
    mote train "$scene" -o late --steps 10 --stop-at 0 -q -c late.ini -s splat.cull_scale_thresh=0.5 \
        -s splat.correction_eps=0.1 -s splat.scales_lr=0.02
    says 'splat.cull_scale_thresh has no effect, because splat.reset_alpha_every is 0$'
    says 'correction_eps has no effect, because .*camera_optimizer is off and .*grid is false$'
    says '\[at 5000\] splat.scales_lr has no effect, because the run ends at step 10$'
    [ "$(grep -c 'no effect' "$err")" -eq 3 ]
    # A later change can give either an effect, and a preset's own values are nobody's choice.
    mote config -s train.steps=10 -s splat.cull_scale_thresh=0.2 -c late.ini
    printf '[at 10]\ntrain.steps = 6000\nsplat.reset_alpha_every = 3\n' | cat "$out" - >whole.ini
    mote train "$scene" -o whole --stop-at 0 -c whole.ini
    not says 'no effect'
}

start_quickly
make_straight_run
prepare train "$work/paused" --stop-at 12
check 'a run with two later changes records, shows and replays them' two_changes_replay
check 'a rate changes alike by -s, a schedule and an edit' ways_agree splat.scales_lr 0.02
check 'so does the downscale' ways_agree data.downscale 2
check 'a schedule can be added to config.ini' schedule_can_be_added_later
check 'a change written into the past takes effect now' past_cannot_be_rewritten
check 'repeating the present values records nothing' same_value_is_no_change
check 'fixed settings are refused by name' fixed_settings_are_refused
check 'a stretched recipe equals its replay' stretching_replays
check 'a run that is ended where it paused gets its scores' shortened_run_is_scored
check 'a branch leaves its run alone' branch_leaves_run_alone
check '--from in place drops later changes, and sets later files aside' rewinding_drops_later_changes
check 'a checkpoint from before growth ends is kept' early_checkpoint_is_kept
check 'checkpoint.every and checkpoint.keep' checkpoints_follow_settings
check 'examples/lr-sweep prints a table of scores' sweep_prints_scores
check 'a setting that can have no effect is pointed out' idle_settings_are_pointed_out
