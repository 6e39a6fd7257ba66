# shellcheck shell=sh
# What the tests of mote prepare share. COLMAP has a stand-in.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

export PATH="$MOTE_SOURCE_DIR/tests/prepare/mocks:$PATH" MOCK_CALLS="$work/calls"
program=$MOTE_SOURCE_DIR/tests/prepare/mocks/mote-with-colmap
prepare make_scene "$scene"
photos=$scene/images
set -- "$photos"/*
# shellcheck disable=SC2034 # for the scripts that read this
first=$1 second=$2 third=$3 cases=$MOTE_SOURCE_DIR/tests/prepare/cases

# runs STAGES ARGUMENT...: prepares the folder "set", which must take just those stages.
runs() {
    stages=$1
    shift
    : >"$MOCK_CALLS"
    mote prepare -o set --json "$@"
    [ "$(jq -r '.stages | with_entries(select(.value.ran)) | keys_unsorted | join(" ")' "$out")" = "$stages" ]
}
called() { grep -qE -e "$1" "$MOCK_CALLS"; }
holds() { [ "$(cd "$1" && find . -type f | sort | cut -c 3- | tr '\n' ' ')" = "$2 " ]; }

# fails STATUS PATTERN ARGUMENT...
fails() {
    wanted=$1 pattern=$2
    shift 2
    attempt prepare -o set -q "$@"
    [ "$status" -eq "$wanted" ]
    says "$pattern"
}

# substance DATASET: its photos and its model, wherever it lies.
substance() { (cd "$1" && snapshot images && snapshot sparse); }

check_with_ffmpeg() {
    if command -v ffmpeg >/dev/null; then check "$@"; else skip "$1" 'ffmpeg is not installed'; fi
}
