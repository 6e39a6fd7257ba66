#!/bin/sh
# The cache of compiled programs, under whole runs.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

CL_OUT_OF_RESOURCES=-5

# mote's cache starts empty in each test, while PoCL's stays warm.
export POCL_CACHE_DIR="${POCL_CACHE_DIR:-$XDG_CACHE_HOME/pocl/kcache}"
own_cache() { export XDG_CACHE_HOME="$PWD/cache"; }

step() { train "$@" -q --stop-at 1; }

# compiles COUNT-TEST RUN
compiles() {
    : >calls
    export SHIM_MATCH=clCreateProgramWithSource SHIM_LOG=calls
    step "$2"
    test "$(wc -l <calls)" "$1" 0
    same_model "$2" "$work/plain"
}

rivals_share_a_cache() {
    own_cache
    for rival in 1 2 3; do
        "$program" train "$scene" -c "$small" -q --stop-at 1 -o "rival$rival" >/dev/null &
    done
    wait
    for rival in 1 2 3; do
        same_model "rival$rival" "$work/plain"
    done
    [ -z "$(find cache -name '*.partial')" ]
    compiles -eq warm
}

damage_costs_time() {
    own_cache
    compiles -gt cold
    for entry in cache/mote/*/programs/*; do
        overwrite "$entry" 200 damage
    done
    compiles -gt damaged
    compiles -eq mended
}

failures_cost_time() {
    own_cache
    export SHIM_AT=1- SHIM_FAULT=28 SHIM_MATCH='write */programs/*'
    step full
    export SHIM_FAULT=$CL_OUT_OF_RESOURCES SHIM_MATCH=clGetProgramInfo
    step secretive
    same_model full "$work/plain"
    same_model secretive "$work/plain"
    [ -z "$(find cache/mote/*/programs -type f)" ]
}

# Left alone, PoCL would offer no device.
no_cache_at_all() {
    unset POCL_CACHE_DIR
    touch cache
    own_cache
    export TMPDIR="$PWD"
    mote devices --json
    json 'any(.default)'
    [ -d "mote-pocl-$(id -u)" ]
}

prepare make_scene "$scene"
prepare step "$work/plain"
start_quickly
# PoCL compiles for its first binary once here, not once in each rival.
prepare step "$work/first"
check 'processes that fill one cache at once leave it whole' rivals_share_a_cache
check 'a damaged cache is built again' damage_costs_time
check 'a full disk, or a driver that gives no binary, only costs time' failures_cost_time
check_on_pocl 'PoCL works without a writable cache' no_cache_at_all
