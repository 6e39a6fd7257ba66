#!/bin/sh
# Bad input gets one message with a remedy, the right status, and changes no file.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

bad_usage() {
    refuses 2 'unknown command "trian"' trian
    refuses 2 'unknown option --fast; see' train "$scene" -o run --fast
    refuses 2 'option --step=5 \(did you mean --steps\?\)' train "$scene" -o run --step=5
    refuses 2 'option --step \(did you mean --steps\?\)' train "$scene" -o run --step 5
    refuses 2 'option -quiet \(did you mean --quiet\?\)' train "$scene" -o run -quiet
    refuses 2 '--quiet takes no value' train "$scene" -o run --quiet=yes
    refuses 2 '-qo needs a value' train "$scene" -qo
    refuses 2 '--output= needs a value' train "$scene" --output=
    refuses 2 'unexpected argument "-q" after "-o"' train -qqqqqqqqqqqqqqqq -- -o -q
    refuses 2 'give a file of settings with -c' config "$small"
    # There is no such device, so these show what is checked before one is sought.
    refuses 2 'keep cannot be' export "$straight" -o a.ply --keep some -d none-such
    refuses 2 'names no format' export "$straight" -o a.fbx -d none-such
    refuses 2 'points does not apply to splats' export "$straight" -o a.ply --points 5 -d none-such
    refuses 2 '--steps needs a value' train "$scene" -o run --steps
    refuses 2 'train.steps cannot be "many"' train "$scene" -o run --steps many
    refuses 2 'data.downscale cannot be "0"' train "$scene" -o run --downscale 0
    refuses 2 '--stop-at cannot be "-1"' train "$scene" -o run --stop-at -1
    refuses 2 '--max-time cannot be "1h"' train "$scene" -o run --max-time 1h
    refuses 2 'unexpected argument "run"' train "$scene" run
    refuses 2 'name one with -o' train "$scene"
    refuses 2 'no dataset is named' train -o run
    refuses 2 'absent.png' train "$scene" -o run -s data.holdout=absent.png
    refuses 2 'an argument is missing' resume
    refuses 2 '--json takes no value' devices --json=yes
    refuses 2 'give one with --data' eval "$straight/model.ply"
    refuses 2 'leave out --from' export "$straight/model.ply" --from 10 -o model.ply
    refuses 2 'name one with -o' export "$straight"
    refuses 2 'ply' export "$straight" -o model.fbx
    refuses 2 'either --cameras FILE or --orbit' render "$straight" -o frames
    refuses 2 '--orbit cannot be "0"' render "$straight" -o frames --orbit 0
    for size in 10 0x10 10x-1 10x10x10 99999999999x99999999999; do
        refuses 2 '--size cannot be' render "$straight" -o frames --orbit 1 --size "$size"
    done
    for colour in pink '#12345' 255,0,0 1,1; do
        refuses 2 '--background cannot be' render "$straight" -o x --orbit 1 --background "$colour"
    done
}

missing_things() {
    mkdir empty
    refuses 1 absent train absent -o run
    refuses 1 empty train empty -o run
    refuses 1 empty info empty
    refuses 1 absent info absent
    refuses 1 'absent does not exist' resume absent
    refuses 1 'empty is not a run' resume empty
    refuses 1 'empty is not a run' eval empty
    refuses 1 absent eval "$straight" --data absent
    refuses 1 absent.json render "$straight" --cameras absent.json -o frames
    refuses 1 absent/model.ply export "$straight" -o absent/model.ply
}

# broken FILE COMMAND...: the command gets that file of a copy of the dataset.
broken() {
    file=$1
    shift
    rm -rf data
    cp -R "$scene" data
    "$@" "data/$file"
    refuses 1 "$(basename "$file" .txt)" train data -q -o run
}

scribble() { echo '1 not what was expected' >"$1"; }
rewrite() { edit "$2" "$1"; }

broken_colmap() {
    for name in cameras images; do
        broken "sparse/0/$name.txt" rm
        broken "sparse/0/$name.txt" truncate -s 0
    done
    for name in cameras images points3D; do
        broken "sparse/0/$name.txt" scribble
    done
    broken sparse/0/cameras.txt truncate -s 58
    broken sparse/0/images.txt truncate -s 100
    broken sparse/0/points3D.txt truncate -s 50
    broken sparse/0/cameras.txt rewrite 's/ 60 60 / nan 60 /'
}

# The first photo is held out, and the second is not.
broken_photos() {
    make_scene other --size 20x30
    for photo in images/view-00000.png images/view-00001.png; do
        broken "$photo" truncate -s 0
        broken "$photo" truncate -s 200
        broken "$photo" scribble
        broken "$photo" cp other/images/view-00000.png
    done
}

broken_transforms() {
    mkdir data
    for text in '' '{"frames": [' '[]' '{"frames": []}' '{"frames": [{"file_path": 1}]}'; do
        printf %s "$text" >data/transforms.json
        refuses 1 transforms.json train data -o run
        refuses 1 transforms.json render "$straight" --cameras data/transforms.json -o frames
    done
}

broken_models() {
    : >empty.ply
    scribble text.ply
    head -c 100 "$straight/model.ply" >header.ply
    head -c 5000 "$straight/model.ply" >body.ply
    sed 's/^element vertex .*/element vertex 4000000000/' "$straight/model.ply" >count.ply
    sed 's/^property float opacity/property float other/' "$straight/model.ply" >field.ply
    for model in *.ply; do
        refuses 1 "$model" info "$model"
        refuses 1 "$model" eval "$model" --data "$scene"
        refuses 1 "$model" render "$model" --orbit 1 -o frames
    done
}

occupied_output() {
    cp -R "$straight" run
    mkdir notes logs
    scribble notes/mine
    scribble logs/metrics.jsonl
    scribble file
    refuses 2 'run already exists and holds a run.*--continue' train "$scene" -o run
    refuses 2 'run already exists' resume run -o run
    for place in notes logs file; do
        refuses 2 "$place already exists" train "$scene" -o "$place"
        refuses 2 "$place already exists" train "$scene" -o "$place" --continue
    done
    refuses 1 'cannot create the folder file' train "$scene" -q -o file/run
    refuses 1 'cannot create the folder file' render run --orbit 1 --size 8x8 -q -o file
}

# Neither a download in progress nor another program's checkpoints are mote's own debris.
foreign_files_are_not_debris() {
    mkdir -p downloads theirs/checkpoints
    scribble downloads/video.mp4.partial
    scribble theirs/checkpoints/epoch-3.pt
    refuses 2 'downloads already exists' train "$scene" -o downloads --steps 0
    refuses 2 'theirs already exists' train "$scene" -o theirs --steps 0
}

full_output() {
    status=0
    "$program" config >/dev/full 2>"$err" || status=$?
    [ "$status" -eq 1 ]
    says 'cannot write standard output'
    refuses 1 'cannot write /dev/full' export "$straight" --format ply -o /dev/full
}

no_driver() {
    refuses 3 'no OpenCL device matches "abacus"' train "$scene" -o run -d abacus
    mkdir none
    export OCL_ICD_VENDORS="$PWD/none"
    refuses 3 'no OpenCL driver.*pocl' devices
    refuses 3 'no OpenCL driver' train "$scene" -o run
    refuses 3 'no OpenCL driver' eval "$straight"
    cp -R "$straight" run
    refuses 3 'no OpenCL driver' resume run --steps 50
    info_is run '.state == "finished"'
}

no_kernels() {
    mkdir none
    export MOTE_KERNEL_DIR="$PWD/none"
    refuses 1 'kernel source.* missing.*MOTE_KERNEL_DIR' train "$scene" -q -o run
    refuses 1 'kernel source.* missing' render "$straight" --orbit 1 -o frames
}

start_quickly
make_straight_run
check 'bad commands and options' bad_usage
check 'paths that lead nowhere' missing_things
check 'missing, empty, truncated and malformed COLMAP files' broken_colmap
check 'empty, truncated, malformed and misshapen photos' broken_photos
check 'malformed transforms.json' broken_transforms
check 'empty, truncated and malformed models' broken_models
check 'an output that is taken' occupied_output
check 'a folder of files that only resemble those of a run' foreign_files_are_not_debris
check 'an output that is full' full_output
check 'no such device, and no driver' no_driver
check 'no kernel sources' no_kernels
