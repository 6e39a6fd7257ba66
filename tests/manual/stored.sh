#!/bin/sh
# The tables of mote-run(5) against the files of runs that have every optional array.
# shellcheck source=tests/manual/lib.sh
. "$MOTE_SOURCE_DIR/tests/manual/lib.sh"
export MOTE_SELFTEST=0

header() { tail -c +9 "$1" | head -c "$(od -An -N8 -tu8 --endian=little "$1" | tr -d ' ')"; }

# Prints the name, type, rows and columns of each array.
stored_arrays() {
    header "$1" | jq -r 'del(.__metadata__) | to_entries[] |
        "\(.key) \(.value.dtype) \(.value.shape | join(" "))"' | sort
}

# paged_arrays HEADINGS checkpoint|model: the same, with - for a size that the page gives a letter.
paged_arrays() {
    awk -v headings="^[.]Ss (Every method|$1)\$" -v file="$2" -v rows="$rows" '
        function size(text) { return text == "rows" ? rows : text ~ /^[0-9]+$/ ? text : "-" }
        /^\.S[hs] / { is_in = $0 ~ headings; is_ngp = /NGP/ }
        is_in && /^\.It [a-z]/ {
            count = split($0, cells, / Ta/)
            split(cells[3], shape, " ")
            facts = " " $4 " " size(shape[1]) " " size(shape[3])
            if (file == "checkpoint" || cells[4] ~ /M/) print $2 facts
            if (file == "checkpoint" && cells[4] ~ /A/) {
                print $2 ".first_moments" facts
                print $2 ".second_moments" facts
                if (is_ngp) print $2 ".trained" facts
            }
        }' "$man/mote-run.5" | sort
}

# arrays_agree FILE HEADINGS checkpoint|model
arrays_agree() {
    stored_arrays "$1" >stored
    paged_arrays "$2" "$3" >paged
    awk 'NR == FNR { rows[$1] = $3; columns[$1] = $4; next }
        { print $1, $2, rows[$1] == "-" ? "-" : $3, columns[$1] == "-" ? "-" : $4 }' paged stored |
        diff paged -
}

# files_agree METHOD HEADINGS KEY=VALUE...
files_agree() {
    method=$1 headings=$2
    shift 2
    { cat "$(small_settings "$method")"; echo "[$method]"; printf '%s\n' "$@"; } >settings.ini
    printf '%s\n' sky=on learn_exposure=true predict_exposure=true learn_vignetting=true >>settings.ini
    mote train "$scene" -c settings.ini -o run --stop-at 0
    header "$(checkpoint run 0)" >"$out"
    json '.__metadata__ | .format == "mote checkpoint" and .format_version == "1" and .step == "0"'
    rows=$(jq -r .__metadata__.rows "$out")
    arrays_agree "$(checkpoint run 0)" "$headings" checkpoint
    [ "$method" != splat ] || return 0
    arrays_agree run/model.safetensors "$headings" model
    header run/model.safetensors >"$out"
    json '.__metadata__.format_version == "1"'
    grep -E "^\\.Ql $(jq -r .__metadata__.format "$out")( |\$)" "$man/mote-run.5"
}

start_quickly
prepare make_scene "$scene"
set -- camera_optimizer=SO3xR3 use_bilateral_grid=true sparse_corrections=true
check 'mote-run(5) describes the files of splats' files_agree splat 'Splats.*' "$@"
check 'those of an octree' files_agree octree '.*[Oo]ctrees' "$@" feature_bank=1 appearance_size=4
check 'those of Instant-NGP' files_agree ngp Instant-NGP "$1" appearance_size=4 robust_loss=true
check 'those of Plenoxels' files_agree voxel Plenoxels scene=360 "$1"
