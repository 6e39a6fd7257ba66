#!/bin/sh
# splat-transform reads each format that mote writes, and mote reads each that it writes.
# SPLAT_TRANSFORM names the program; without it, npx fetches the version below. It needs Node 22.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
version=3.13.1
tool=$MOTE_BUILD_DIR/tests/formats/splats/tool
original=$work/original.ply

# shellcheck disable=SC2086 # the variable may hold a command with arguments
theirs() { ${SPLAT_TRANSFORM:-npx --yes @playcanvas/splat-transform@$version} -g cpu "$@"; }

has_version() { theirs --version 2>&1 | grep -F "v$version"; }

# within FORMAT COPY [AXES]: the errors of position, scale, rotation, alpha, colour and SH, as root
# mean squares, are at most about a third of the format's steps, and the SH degree is right.
within() {
    case $1 in
    *.compressed.ply) limits='0.03 0.002 0.11 0.0014 0.0012 0.011 3' ;;
    *.ply | *.glb) limits='0 0.00001 0.001 0.00001 0 0 3' ;;
    # It takes 127.5 for a rotation's zero, where the format has 128.
    *.splat) limits='0 0.00001 1 0.0014 0.006 0 0' ;;
    2.spz) limits='0.0001 0.023 2 0.0014 0.003 0.037 3' ;;
    *.spz) limits='0.0001 0.023 0.11 0.0014 0.003 0.037 3' ;;
    *) limits='0.0005 0.015 0.7 0.002 0.003 0.045 3' ;;
    esac
    shift
    errors=$("$tool" compare "$original" "$@")
    echo "$errors $limits" | awk '/nan/ || NF != 14 || $7 != $14 { exit 1 }
        { for (i = 1; i < 7; i++) if ($i > $(i + 7)) exit 1 }'
}

they_read() {
    file=$1
    shift
    mote convert "$original" -o "$file" "$@"
    theirs "$file" back.ply
    within "$file" back.ply
}

we_read() {
    file=$1
    shift
    theirs "$@" "$original" "$file"
    case $file in
    *.spz) within "$file" "$file" rdf ;;
    *) within "$file" "$file" ;;
    esac
}

# Its SOG 2 loses the colour of invisible splats, so the measure is its own reading of the file.
we_read_as_they_do() {
    theirs --sh-palette-size 64 --sog-version 2 "$original" meta.json
    theirs meta.json back.ply
    original=back.ply
    within back.ply meta.json
}

# This version leaves an SPZ's numbers as they are, so a usual one arrives half a turn about x.
they_read_usual_spz() {
    mote convert "$original" -o usual.spz
    theirs usual.spz back.ply
    within usual.spz back.ply rub
}

they_read_streamed_sog() {
    mote convert "$original" -o lod-meta.json --lod-chunk 1024
    theirs lod-meta.json --select-lod 0 back.ply
    within lod-meta.json back.ply
    theirs lod-meta.json --select-lod 3 coarse.ply
    info_is coarse.ply ".splats == $(jq '.counts[3]' lod-meta.json)"
}

prepare has_version
prepare "$tool" make 2000 3 "$original"
for name in a.ply a.compressed.ply a.splat a.sog meta.json a.glb; do
    check "splat-transform reads $name" they_read "$name"
done
for number in 2 3 4; do
    check "splat-transform reads SPZ $number" they_read "$number.spz" --spz-version "$number" \
        --output-axes rdf
done
check 'splat-transform reads streamed SOG' they_read_streamed_sog
check 'splat-transform reads SPZ in its usual axes' they_read_usual_spz
for name in a.ply a.compressed.ply a.glb a.spz; do
    check "mote reads $name" we_read "$name"
done
check 'mote reads SPZ 3' we_read a.spz --spz-version 3
check 'mote reads SOG 3' we_read a.sog --sh-palette-size 128
check 'mote reads loose SOG 2' we_read_as_they_do
