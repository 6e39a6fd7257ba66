#!/bin/sh
# mote-device-report, over a stand-in for mote.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
unset MOTE_DEVICE MOTE_KERNEL_DIR
real=$program
program="$work/a prefix/bin/mote-device-report"
mkdir -p "$work/a prefix/bin" "$work/a prefix/libexec/mote"
cp "$MOTE_SOURCE_DIR/tools/mote-device-report" "$program"
for name in bin/mote libexec/mote/demo-scene; do
    cp "$MOTE_SOURCE_DIR/tests/device/report-stand-in" "$work/a prefix/$name"
done
recorded="$work/a prefix/share/mote/cl/recorded"
mkdir -p "$recorded"
sed -E '/^#/!s/ .*/ 3 early 40 whole/' "$MOTE_SOURCE_DIR/cl/recorded/hashes" >"$recorded/hashes"

passes() {
    mkdir 'my capture'
    XDG_CACHE_HOME=$PWD/own mote 'my capture' -d radeon -o 'my report'
    [ "$(ls)" = "$(printf 'my capture\nmy report')" ]
    [ "$(grep -c ' recorded whole$' "$out")" -eq "$(grep -vc '^#' "$recorded/hashes")" ]
    prints '^equal-bytes +ok'
    prints '^hashes +ok'
    prints '^dataset-bench +ok'
    cd 'my report'
    grep 'called with selftest -s device.kernels=gpu on radeon' log.txt
    grep 'called with train my capture -o' log.txt
    sed '1,/^== summary/d' log.txt | diff - summary.txt
    # The last stage has all the time that is left, so the shares add up.
    grep -E '^== dataset-bench, within 5[0-7][0-9] s' log.txt
}

# The stand-in would accept anything.
gives_real_options() {
    mote -q -k cpu -o report .
    sed -n 's/^called with \(.* -s device.kernels=cpu\) on any$/\1/p' report/log.txt >calls
    [ "$(wc -l <calls)" -eq 23 ]
    while read -r command arguments; do
        "$real" "$command" --help >usage
        for option in $(echo " $arguments" | grep -oE -e ' --?[a-z-]+'); do
            grep -E -e " ${option}[, ]" usage
        done
    done <calls
    grep -oE -e '-s [^ ]+' calls | sort -u | xargs "$real" config
}

goes_on_after_a_failure() {
    FAIL_ON='resume*' attempt -o report
    [ "$status" -eq 1 ]
    prints '^train-resumed +FAILED .*exit status 3'
    prints '^hashes +incomplete'
    prints '^voxel +ok'
    not prints '^dataset'
    grep 'the device failed' report/log.txt
}

goes_on_after_a_hang() {
    HANG_ON='*/scene --size*' attempt -o report -t 60
    [ "$status" -eq 1 ]
    prints '^scene +out of time'
    prints '^voxel +ok'
}

notices_other_bytes() {
    DIFFER_ON='*max_launch_groups*' attempt -o report
    [ "$status" -eq 1 ]
    prints '^hashes +FAILED +the models differ'
}

notices_other_bytes_than_recorded() {
    export DIFFER_ON='*recorded-*'
    attempt -o report
    [ "$status" -eq 1 ]
    prints '^hashes +ok'
    prints '^equal-bytes +FAILED'
    ARITHMETIC=fast mote -o fast
    prints 'promised only for'
}

sums_up_when_stopped() {
    export HANG_ON='tune*'
    start -o report
    await grep -s 'called with tune' report/log.txt
    kill "$pid"
    reap
    [ "$status" -eq 1 ]
    grep -E '^tune +interrupted' report/summary.txt
    grep -E '^voxel +not run' report/summary.txt
}

refuses_bad_usage() {
    mkdir report
    echo mine >report/log.txt
    files=$(snapshot .)
    for arguments in '-o report' '-o report/log.txt' '-o no/such' -o '-t 0' '-t 5m' '-k fpga' -x \
        absent '. .'; do
        # shellcheck disable=SC2086 # a list of words
        attempt $arguments
        [ "$status" -eq 2 ]
        says '^mote-device-report: .*; .'
    done
    [ "$files" = "$(snapshot .)" ]
}

check 'the report runs every stage, and writes only in its folder' passes
check 'it gives options and settings that mote has' gives_real_options
check 'it goes on after a stage fails' goes_on_after_a_failure
check 'and after one runs out of time' goes_on_after_a_hang
check 'it notices a model that differs' notices_other_bytes
check 'and models that are not as recorded, where that is promised' notices_other_bytes_than_recorded
check 'it logs as it goes, and sums up when it is stopped' sums_up_when_stopped
check "it refuses bad usage and a user's files" refuses_bad_usage
