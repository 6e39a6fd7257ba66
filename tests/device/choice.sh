#!/bin/sh
# Which device is taken, on machines that a mock driver makes up.
# shellcheck source=tests/device/mock.sh
. "$MOTE_SOURCE_DIR/tests/device/mock.sh"

# takes PATTERN [OPTION]...
takes() {
    name=$1
    shift
    mote devices --json "$@"
    json 'map(select(.default)) | length == 1'
    jq -r '.[] | select(.default).name' "$out" | grep -qE "$name"
}

# prefers PATTERN BETTER WORSE, whichever is listed first
prefers() {
    machine "$2" "$3"
    takes "$1"
    machine "$3" "$2"
    takes "$1"
}

best_is_taken() {
    prefers GeForce "$geforce" "$arc"
    prefers Arc "$arc" "$iris"
    prefers gfx1030 "$radeon" "$mesa_radeon"
    prefers Iris "$iris" "$pocl"
    prefers pthread "$pocl" "$clover"
    prefers pthread "$pocl" "$intel_cpu"
    prefers pthread "$pocl" "$llvmpipe"
    prefers Xeon "$intel_cpu" "$llvmpipe"
    prefers Xeon "$intel_cpu" "$fpga"
    prefers large 'P|large|discrete|10de|20|16' 'P|small|discrete|10de|20|8'
}

selectors_are_followed() {
    machine "$iris" "$pocl" "$radeon" "$geforce"
    takes pthread -d CPU
    takes GeForce -d gpu
    takes GeForce -d 4090
    takes '^AMD Radeon Mock \(gfx1030\)$' -d radeon
    takes Iris -d 'opencl graphics'
    takes Iris -d "$(jq '.[] | select(.name == "Iris Xe").index' "$out")"
    export MOTE_DEVICE=iris
    takes Iris
    takes pthread -d cpu
}

absent_devices_are_refused() {
    machine "$pocl" "$llvmpipe"
    refuses 3 'no OpenCL device matches "gpu"' train "$scene" -o run -d gpu
    refuses 3 'no OpenCL device matches "2"' train "$scene" -o run -d 2
    attempt devices -d gpu
    [ "$status" -eq 3 ]
    export MOTE_DEVICE=abacus
    refuses 3 '"abacus" \(from MOTE_DEVICE\)' train "$scene" -o run
    mote devices
    says MOTE_DEVICE
}

unusable_devices_say_why() {
    machine "$clover" 'P|Q|mute|0|1|1' "$pocl"
    mote devices
    prints 'unusable: its driver is older than OpenCL C 1.2'
    prints 'unusable: its driver does not answer'
    mote devices --json
    json 'map(select(.usable)) | length == 1'
    refuses 3 'cannot use Tahiti: its driver is older' train "$scene" -o run -d tahiti
}

llvmpipe_is_only_taken_by_name() {
    machine "$llvmpipe"
    refuses 3 'llvmpipe.*cuts long loops short.*PoCL' train "$scene" -o run
    refuses 3 'no OpenCL device matches' train "$scene" -o run -d cpu
    takes llvmpipe -d 0
    takes llvmpipe -d llvmpipe
    json '.[0].loop_limit == 65535'
}

broken_platforms_hide_nothing() {
    machine 'Wreck|-|broken|0|0|0' 'Idle|-|absent|0|0|0' "$geforce"
    echo /nowhere/libgone.so >vendors/gone.icd
    takes GeForce
    says 'platform "Wreck" does not answer \(CL_OUT_OF_HOST_MEMORY\); reinstall'
    not says Idle
    machine 'Wreck|-|broken|0|0|0'
    refuses 3 Wreck devices
    machine 'Idle|-|absent|0|0|0'
    refuses 3 'offer no device' devices
}

apple_buffers_are_capped() {
    machine 'Apple|M1|integrated|106b|8|16'
    mote devices --json
    json '.[0].max_buffer == 2147483648'
}

# The mock's device cannot be opened, so a real one has to be the CPU.
fallback_is_announced() {
    train plain --stop-at 0
    says '^mote: no usable GPU was found, so this runs on the CPU$'
    train chosen --stop-at 0 -d cpu
    not says 'no usable GPU'
}

# The names are those that Mesa and AMD's own driver give.
software_fma_is_known() {
    machine "$geforce" "$intel_cpu" 'AMD Accelerated Parallel Processing|gfx1010|discrete|1002|20|8' \
        'rusticl|AMD Radeon RX 6700 XT (radeonsi, navi22)|discrete|1002|40|12' \
        'rusticl|AMD Radeon RX 5700 (radeonsi, navi10)|discrete|1002|36|8' \
        'rusticl|AMD Radeon RX 580 (POLARIS10)|discrete|1002|36|8' "$llvmpipe"
    mote devices --json
    json '[.[] | select(.arithmetic == "fast").name | test("5700|580|llvmpipe")] == [true, true, true]'
}

prepare make_scene "$scene"
check 'the strongest discrete GPU is taken, and PoCL among CPUs' best_is_taken
check '-d and MOTE_DEVICE take an index, a type or part of a name' selectors_are_followed
check 'a device that is not there gives status 3' absent_devices_are_refused
check 'an unusable device is listed with the reason' unusable_devices_say_why
check 'llvmpipe is taken only by its index or name' llvmpipe_is_only_taken_by_name
check 'only Mesa on llvmpipe and older Radeons takes fast arithmetic' software_fma_is_known
check 'a broken platform is named, and hides no other' broken_platforms_hide_nothing
check "a vendor's known limit overrides its driver's" apple_buffers_are_capped
check_on_pocl 'falling back to the CPU is announced' fallback_is_announced
