#!/bin/sh
# How much of a device's memory is found to be free, on machines that a mock driver makes up.
# shellcheck source=tests/device/mock.sh
. "$MOTE_SOURCE_DIR/tests/device/mock.sh"

GIB=1073741824

# put FILE LINE..., below the made-up root
put() {
    export MOTE_SYSROOT="$PWD/root"
    file=root/$1
    shift
    mkdir -p "${file%/*}"
    printf '%s\n' "$@" >"$file"
}

has_free() {
    mote devices --json
    json ".[0].free_memory == $1"
}

nvidia_is_asked() {
    machine "$geforce"
    has_free null
    ln -s "$MOTE_BUILD_DIR/tests/device/.libs/mock_icd.so" libnvidia-ml.so.1
    export LD_LIBRARY_PATH="$PWD"
    has_free null
    for queries in 410f '4008 4009' '4008 4009 400a'; do
        export MOCK_QUERIES="$queries"
        has_free "5 * $GIB"
    done
    mote devices
    prints '5.0 GiB of that memory is free'
}

amd_is_asked() {
    machine "$radeon"
    put empty
    export MOCK_QUERIES='4037 4039'
    has_free "3 * $GIB"
    put sys/bus/pci/devices/0000:2a:00.0/mem_info_vram_total $((16 * GIB))
    put sys/bus/pci/devices/0000:2a:00.0/mem_info_vram_used $((14 * GIB))
    has_free "2 * $GIB"
    machine "$mesa_radeon"
    MOCK_QUERIES=410f
    has_free "2 * $GIB"
    machine "$arc"
    has_free null
}

shared_memory_is_the_hosts() {
    machine "$iris"
    put empty
    has_free null
    put proc/meminfo 'MemTotal: 67108864 kB' 'MemFree: 1024 kB' 'MemAvailable:   41943040 kB'
    has_free "40 * $GIB"
    put proc/self/status 'VmSize:	 2097152 kB' 'VmData:	 1048576 kB'
    # ASan cannot start under a limit.
    # shellcheck disable=SC3045
    (ulimit -d 8388608 && "$program" --version) || return 0
    # shellcheck disable=SC3045
    (ulimit -d 8388608 && has_free "7 * $GIB")
    # shellcheck disable=SC3045
    (ulimit -v 8388608 && has_free "6 * $GIB")
}

# The limit is the job's, and the process is in one of the job's steps.
version_2_groups_count() {
    machine "$iris"
    put proc/meminfo 'MemAvailable:   41943040 kB'
    put proc/self/cgroup '0::/slurm/job 7/step'
    put 'sys/fs/cgroup/slurm/job 7/step/memory.max' max
    put 'sys/fs/cgroup/slurm/job 7/memory.max' $((8 * GIB))
    put 'sys/fs/cgroup/slurm/job 7/memory.current' $((7 * GIB))
    put 'sys/fs/cgroup/slurm/job 7/memory.stat' "anon $((4 * GIB))" "inactive_file $((2 * GIB))" \
        "active_file $GIB"
    has_free "4 * $GIB and .[0].memory == 8 * $GIB"
    put sys/fs/cgroup/slurm/memory.high $((3 * GIB))
    has_free "3 * $GIB"
}

# As in Docker, where the group's own folder is mounted at the top.
version_1_groups_count() {
    machine "$pocl"
    put proc/self/cgroup '5:cpu,cpuacct:/other' '4:memory:/docker/0123' '0::/' damaged
    put sys/fs/cgroup/memory/memory.limit_in_bytes $((2 * GIB))
    put sys/fs/cgroup/memory/memory.usage_in_bytes $((2 * GIB))
    put sys/fs/cgroup/memory/memory.stat 'inactive_file 5' "total_inactive_file $GIB"
    has_free "$GIB and .[0].memory == 2 * $GIB"
    put sys/fs/cgroup/memory/memory.limit_in_bytes 9223372036854771712
    has_free "16 * $GIB"
}

check "NVIDIA's library is asked, if it is there" nvidia_is_asked
check "AMD's kernel driver is asked, or else ROCm" amd_is_asked
check "shared memory is as free as the host's, within ulimit" shared_memory_is_the_hosts
check 'control groups of version 2 count' version_2_groups_count
check 'so do those of version 1' version_1_groups_count
