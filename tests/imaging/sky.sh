#!/bin/sh
# The sky, exposure and vignetting, in whole runs of mote's own presets.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly

yard=$work/yard
open=$work/open

holds() { [ "$(jq -n "$1")" = true ]; }
psnr() { mote eval "$@" --json && jq .psnr "$out"; }

# learn VARIANT RUN [OPTION]...
learn() {
    data=$yard/$1.json
    shift
    mote train "$data" -p draft --steps 200 -s data.up=z -o "$@"
}

# rows first|last RUN|MODEL CHANNEL [OPTION]...: the mean byte of eight rows of a held-out view.
rows() {
    end=$1 model=$2 channel=$3
    shift 3
    mote render "$model" --data "$yard/open.json" --views held-out --channels "$channel" \
        --format ppm -o - "$@" || return
    if [ "$channel" = colour ]; then row=192; else row=64; fi
    if [ "$end" = first ]; then back=64; else back=8; fi
    tail -c $((back * row)) "$out" | head -c $((8 * row)) | od -An -v -t u1 |
        awk '{ for (i = 1; i <= NF; i++) { s += $i; n++ } } END { print s / n }'
}

# ends_at_the_skyline RUN|MODEL
ends_at_the_skyline() {
    holds "$(rows first "$1" alpha) < 8"
    holds "$(rows last "$1" alpha) > 235"
    holds "$(rows first "$1" colour) > 140"
    holds "$(rows first "$1" colour --no-sky) < 8"
}

is_found() {
    grep -x 'sky = on' "$open/config.ini"
    holds "$(psnr "$open") > 26"
    ends_at_the_skyline "$open"
}

is_not_imagined() {
    learn room room --steps 1
    grep -x 'sky = off' room/config.ini
    info_is room/model.ply '.sky_splats == 0'
    learn open published -p splatfacto --steps 1
    grep -x 'sky = off' published/config.ini
    grep -x 'learn_exposure = false' published/config.ini
}

files_show_it() {
    wanted=$(psnr "$open")
    for file in model.ply model.spz model.glb model.compressed.ply; do
        mote export "$open" -o "$file"
        info_is "$file" '.sky_splats > 3000 and .radius < 5 and (.bounds | flatten | max) < 50'
        holds "$(psnr "$file" --data "$yard/open.json" -s data.up=z) > $wanted - 0.3"
    done
    ends_at_the_skyline model.ply
    # As another program would draw it.
    sed '/^comment Sky beyond/d' model.ply >plain.ply
    holds "$(psnr plain.ply --data "$yard/open.json") > $wanted - 0.3"
    holds "$(rows first plain.ply alpha) > 250"
}

can_be_left_out() {
    count=$(jq -s last.size "$open/metrics.jsonl")
    mote export "$open" --no-sky -o bare.ply
    mote convert "$open/model.ply" --scale 50 --translate 9000,0,0 --rotate 30,0,0 -o moved.spz
    mote convert moved.spz --no-sky -o moved.ply
    learn open started --steps 1 -s splat.init_file="$open/model.ply" -s splat.sky=off
    for file in bare.ply moved.ply started/model.ply; do
        info_is "$file" ".sky_splats == 0 and .splats == $count"
    done
}

# stops_change_nothing [OPTION]...: the sky is fitted again after 64 views.
stops_change_nothing() {
    learn uneven whole "$@"
    learn uneven parts "$@" --stop-at 13
    mote resume parts
    cmp whole/model.* parts/model.*
}

exposure_is_kept_out() {
    learn uneven learnt
    learn uneven baked -s splat.learn_exposure=false -s splat.learn_vignetting=false
    score=$(psnr learnt)
    holds "$score > $(psnr baked) + 1"
    holds "$score > $(psnr "$open") - 1"
    grep -a '^comment Vignetting' learnt/model.ply | awk '{ exit !($4 + $5 < -0.1) }'
    holds "$(psnr learnt/model.ply --data "$yard/uneven.json") > $score - 0.1"
}

# serves METHOD [OPTION]...
serves() {
    small=$MOTE_SOURCE_DIR/tests/cli/small-$1.ini model=whole/model.safetensors
    stops_change_nothing -m "$@" -c "$small" --steps 150
    grep -x 'sky = on' whole/config.ini
    holds "$(rows first "$model" colour) > 130"
    holds "$(rows first "$model" colour --no-sky --background black) < 20"
    holds "$(rows last "$model" colour --no-sky --background black) > 40"
    holds "$(psnr "$model" --data "$yard/uneven.json") == $(psnr whole)"
}

ranks_agree() {
    learn uneven alone --steps 40 -s train.batch=2
    timeout 600 "$launcher" -n 2 "$program" train -c alone/config.ini -o shared </dev/null
    same_model alone shared
}

prepare "$MOTE_BUILD_DIR/tests/imaging/photograph-yard" "$yard"
prepare learn open "$open"
check 'an open sky is found, and the scene ends below it' is_found
check "a white ceiling is no sky, and the authors' presets have none" is_not_imagined
check 'files show the same sky, as ordinary splats' files_show_it
check 'it can be left out, after any edit and in a start from a file' can_be_left_out
check 'stops change nothing' stops_change_nothing --steps 70
check 'nor in batches' stops_change_nothing --steps 25 -s train.batch=3
check 'uneven exposure and vignetting stay out of the scene' exposure_is_kept_out
check 'Octree-GS has both' serves octree
check 'Instant-NGP has both' serves ngp
check 'Plenoxels has both' serves voxel -s voxel.fill_gaps=true
check 'and a plain background does not hide its sky' serves voxel -s voxel.background_color=grey
if use_mpi; then check 'ranks give the same bytes' ranks_agree; else skip ranks 'no MPI'; fi
