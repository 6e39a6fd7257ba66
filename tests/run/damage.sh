#!/bin/sh
# Damaged files, full disks and diverging runs.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

ENOSPC=28

cut_in_half() { truncate -s $(($(wc -c <"$1") / 2)) "$1"; }
alter_array() { overwrite "$1" $(($(wc -c <"$1") / 2)) mote; }
lengthen() { echo >>"$1"; }
swap() { cp "$(checkpoint run 10)" "$1"; }

# set_note KEY DIGIT FILE: changes the first character of a note in a checkpoint's header.
set_note() {
    overwrite "$3" "$(grep -abo "\"$1\":\"" "$3" | head -n 1 | cut -d : -f 1)" "\"$1\":\"$2"
}

# previous_is_used PATTERN COMMAND...
previous_is_used() {
    cause=$1
    shift
    cp -R "$straight" run
    "$@" "$(checkpoint run 40)"
    info_is run '.step == 30 and [.checkpoints[] | select(.damaged).step] == [40]'
    refuses 1 "step-000000040.safetensors .*$cause.*--from" resume run --from 40
    mote resume run
    says "step-000000040.safetensors .*$cause.*going back"
    same_model run "$straight"
    same_metrics run "$straight"
    info_is run '.step == 40 and all(.checkpoints[]; .damaged | not)'
}

recovery_keeps_changes() {
    mote resume "$straight" --from 10 -o run --stop-at 15
    mote resume run -s splat.scales_lr=0.02 --stop-at 18
    cp -R run whole
    mote resume whole
    cut_in_half "$(checkpoint run 15)"
    cut_in_half "$(checkpoint run 18)"
    mote resume run
    same_model run whole
}

last_checkpoint_is_damaged() {
    train run --stop-at 0
    cut_in_half "$(checkpoint run 0)"
    refuses 1 'no earlier checkpoint; "mote train -c run/config.ini' resume run
}

newer_format_is_refused() {
    cp -R "$straight" run
    set_note format_version 9 "$(checkpoint run 40)"
    refuses 1 'format version 9.*use a newer mote' resume run
    refuses 1 'format version 9' export run -o model.ply
    refuses 1 'format version 9' info run
}

side_files_are_damaged() {
    train run --stop-at 12
    printf '{"step": 13, "sec' >>run/metrics.jsonl
    : >run/config.ini
    refuses 1 'config.ini is empty or cut short; remove it' resume run
    rm run/config.ini
    mote resume run
    says 'config.ini is missing'
    same_model run "$straight"
    same_metrics run "$straight"
}

# Read as edits, the lines that a short file has lost would undo the changes that they record.
short_config_undoes_nothing() {
    train run --stop-at 12
    mote resume run -s splat.scales_lr=0.02 --stop-at 20
    edit run/config.ini "/^\[eval\]/,\$d"
    refuses 1 'config.ini is empty or cut short' resume run
}

full_disk() {
    train run --stop-at 12
    before=$(cksum run/checkpoints/*)
    export SHIM_MATCH='write */run/*' SHIM_AT=40- SHIM_FAULT=$ENOSPC
    attempt resume run
    [ "$status" -eq 1 ]
    says 'cannot write run/checkpoints/.*make room.*mote resume run$'
    [ "$before" = "$(cksum run/checkpoints/*)" ]
    unset SHIM_AT
    info_is run '.state == "failed" and .step == 12'
    mote resume run
    same_model run "$straight"
}

photo_breaks_midway() {
    cp -R "$scene" data
    start train data -c "$small" -o run --steps 999999999 -s data.cache_size=0 \
        -s splat.stop_split_at=20 -s checkpoint.every=0
    await test -s run/metrics.jsonl
    mv data/images gone
    reap
    [ "$status" -eq 1 ]
    info_is run '.state == "failed" and .step > 0 and (.failure | test("view-0000"))'
    next=$(jq '.step + 5' "$out")
    mv gone data/images
    mote resume run --stop-at "$next"
    mote train -c run/config.ini -o clean --stop-at "$next"
    same_model run clean
}

# diverges PATTERN [OPTION]...: "run" is at step 12, and stays there.
diverges() {
    symptom=$1
    shift
    before=$(cksum run/checkpoints/* run/model.ply)
    attempt resume run "$@"
    [ "$status" -eq 1 ]
    says "diverged: ($symptom).*lower the learning rates"
    [ "$before" = "$(cksum run/checkpoints/* run/model.ply)" ]
}

infinite_array_is_not_saved() {
    train run --stop-at 12 -s checkpoint.keep=1
    diverges 'means holds' -s splat.means_lr=1e38 -s splat.means_lr_final=1e38 --stop-at 13
    mote resume run -s splat.means_lr=0.00016 -s splat.means_lr_final=1.6e-06
    same_model run "$straight"
}

# Colours overflow as they are summed, while every stored number is still finite.
infinite_loss_is_not_saved() {
    train run --stop-at 12 -s checkpoint.keep=1 -s splat.stop_split_at=0
    diverges 'the loss' -s splat.features_rest_lr=1e38 --steps 1000
    last=$(sed -n 's/.*not finite by step \([0-9]*\).*/\1/p' "$err")
    diverges 'the loss' --steps "$last"
    diverges 'a render|the loss' -s eval.every=1
}

start_quickly
make_straight_run
check 'a truncated checkpoint is named and passed over' previous_is_used truncated cut_in_half
check 'so is an empty one' previous_is_used truncated truncate -s 0
check 'so is one with an altered array' previous_is_used 'checksum does not match' alter_array
check 'so is one with an altered header' previous_is_used 'its header' set_note step 5
check 'so is one that has grown' previous_is_used longer lengthen
check 'so is one under the wrong name' previous_is_used 'its name says' swap
check 'going back to an earlier checkpoint keeps later changes' recovery_keeps_changes
check 'with no sound checkpoint, the remedy is a replay' last_checkpoint_is_damaged
check 'a newer format is refused, not passed over' newer_format_is_refused
check 'a run outlives its config.ini and a torn line of metrics' side_files_are_damaged
check 'a config.ini that is cut short is not taken for an edit' short_config_undoes_nothing
check 'a full disk leaves the last checkpoint intact' full_disk
check 'photos that vanish stop the run, with its work saved' photo_breaks_midway
check 'an array that is not finite replaces no checkpoint' infinite_array_is_not_saved
check 'nor does such a loss, even on a step that is scored' infinite_loss_is_not_saved
