# shellcheck shell=sh
# For tests of the recorded trainings, after tests/cli/lib.sh.
recorded_dir=$MOTE_SOURCE_DIR/cl/recorded
# shellcheck disable=SC2034 # for the scripts that read this
recipes=$(sed '/^#/d; s/ .*//' "$recorded_dir/hashes")

# train_recipe RUN RECIPE [OPTION]...
train_recipe() {
    run=$1 recipe=$2
    shift 2
    mote train "$recorded_dir/scene" -q -o "$run" -c "$recorded_dir/$recipe.ini" "$@"
}

# trains_as_recorded RECIPE [OPTION]..., to its last step
trains_as_recorded() {
    rm -rf run
    train_recipe run "$@"
    read -r hash step <run/.model-hash
    grep "^$1 .* $step $hash\$" "$recorded_dir/hashes" && return
    # shellcheck disable=SC2154 # lib.sh sets it
    echo "$1 gave $hash, which cl/recorded/hashes lacks. If a change was meant to alter models," \
        'run "make record-hashes" and commit cl/recorded.' >>"$err"
    false
}
