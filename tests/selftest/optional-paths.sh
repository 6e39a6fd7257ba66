#!/bin/sh
# The optional paths of the gpu family: used once checked, dropped if wrong, and never seen in a result.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

CHECKING='checking the optional paths'

export POCL_CACHE_DIR="${POCL_CACHE_DIR:-$XDG_CACHE_HOME/pocl/kcache}"
own_cache() { export XDG_CACHE_HOME="$PWD/cache"; }

steps() { train "$@" --stop-at 3 -s device.kernels=gpu; }

atomics_are_used() {
    mote selftest adam --json -s device.kernels=gpu
    json "any(.families[0].optional_paths[]; . == {name: \"long-atomics\", used: $1})"
}

pass_once_and_change_nothing() {
    own_cache
    steps first
    says "$CHECKING"
    not says 'doing without'
    steps second
    not says "$CHECKING"
    same_model first "$work/plain"
    same_model second "$work/plain"
    atomics_are_used true
    printf damage >"$(echo cache/mote/*/optional-paths.txt)"
    steps damaged
    says "$CHECKING"
}

# is_dropped SED-SCRIPT CAUSE
is_dropped() {
    own_cache
    own_kernels
    edit kernels/base/fixed_point.h "$1"
    MOTE_SELFTEST=0 steps unchecked
    not says "$CHECKING"
    same_model unchecked "$work/plain"
    steps first
    says "doing without the optional path long-atomics.*$2"
    same_model first "$work/plain"
    steps second
    not says "$CHECKING"
    same_model second "$work/plain"
    atomics_are_used false
}

a_crash_is_not_repeated() {
    own_cache
    own_kernels
    edit kernels/base/fixed_point.h 's/atom_add(.*;/__builtin_trap();/'
    not steps first
    steps second
    same_model second "$work/plain"
}

the_cpu_family_has_none() {
    own_cache
    train run --stop-at 1 -s device.kernels=cpu
    not says "$CHECKING"
}

train_plainly() { MOTE_SELFTEST=0 steps "$work/plain"; }

prepare make_scene "$scene"
prepare train_plainly
check_on_pocl 'paths are checked once, and change nothing' pass_once_and_change_nothing
check_on_pocl 'a path that is wrong in its last bit is dropped' is_dropped \
    's/cell, amount)/cell, amount | 1)/' 'results differ'
check_on_pocl 'a path that cannot be built is dropped' is_dropped 's/atom_add/unheard_of/' \
    'cannot build'
check_on_pocl 'a path that crashes is dropped from the next start on' a_crash_is_not_repeated
check 'the cpu family has none' the_cpu_family_has_none
