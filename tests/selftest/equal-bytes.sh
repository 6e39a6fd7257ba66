#!/bin/sh
# The recorded trainings, and what "mote selftest" makes of them.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
# shellcheck source=tests/selftest/recorded.sh
. "$MOTE_SOURCE_DIR/tests/selftest/recorded.sh"
export MOTE_SELFTEST=0

says_yes() {
    mkdir temporary
    TMPDIR=$PWD/temporary mote selftest recorded -q --json
    json '.equal_bytes.answer == "yes"' || {
        echo 'If a change was meant to alter models, run "make record-hashes".' >>"$err"
        false
    }
    [ -z "$(ls temporary)" ]
    for file in "$recorded_dir"/*.ini; do
        name=recorded-$(basename "$file" .ini)
        json "any(.equal_bytes.trainings[]; .name == \"$name\" and .actual == .expected)"
        grep -qw -e "$name" "$MOTE_SOURCE_DIR/man/mote-selftest.1"
    done
}

# libjpeg-turbo has vector code for each kind of processor, and plain C for the rest.
decodes_alike() {
    export JSIMD_FORCENONE=1
    trains_as_recorded ngp
}

# says_no CONDITION REASON: under that condition, one program's roots are a little too large.
says_no() {
    own_kernels
    edit kernels/ops/hash_grid_update.cl \
        "s/^KERNEL /$1\\n#undef sqrt\\n#define sqrt(x) (pow(x, 0.5f) * 1.000001f)\\n#endif\\n&/"
    mote selftest recorded-ngp -q
    prints '^  OTHER +recorded-ngp +[0-9a-f]{16}, not [0-9a-f]{16}$'
    prints "^Equal bytes: no\\. $2"
}

says_what_is_not_promised() {
    mote selftest adam -q -s device.kernels=cpu
    prints '^Equal bytes: untried\. Only the gpu kernels'
    mote selftest adam -q -s device.kernels=gpu -s device.arithmetic=fast
    prints '^Equal bytes: no\. With fast arithmetic'
    refuses 2 'no check has "recorded-nothing"' selftest recorded-nothing -q
}

refuses_damaged_hashes() {
    own_kernels
    edit kernels/recorded/hashes '2s/ .*//'
    attempt selftest recorded -q
    [ "$status" -eq 1 ]
    says 'recorded/hashes is damaged; reinstall'
}

for recipe in $recipes; do
    check "$recipe trains to the recorded bytes" trains_as_recorded "$recipe"
done
check 'the self-test says so, and leaves nothing behind' says_yes
check "mote's own division, root and product give the same bytes" \
    trains_as_recorded clblast -s device.own_routines=true
for recipe in ${MOTE_TEST_EXHAUSTIVE:+$recipes}; do
    check "and so for $recipe" trains_as_recorded "$recipe" -s device.own_routines=true
done
check 'so does a JPEG decoder without vector code' decodes_alike
check 'a device with other bytes is told so, and passes' says_no '#if 1' 'This device trains'
check_on_pocl 'and is told if its own routines cure that' says_no '#ifndef OWN_DIVISION' \
    'Pass -s device.own_routines=true'
check 'what lies outside the promise is named' says_what_is_not_promised
check 'damaged hashes are refused' refuses_damaged_hashes
