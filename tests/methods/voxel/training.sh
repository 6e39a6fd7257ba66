#!/bin/sh
# Plenoxels, through every command. The viewer's own tests show it too.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly
# It has tests of its own, and would build more kernels.
export MOTE_SELFTEST=0
# PoCL then runs the binaries that are kept, and does not compile each again for its group size.
export POCL_WORK_GROUP_SPECIALIZATION=0

CL_OUT_OF_RESOURCES=-5
ENOSPC=28

small=$MOTE_SOURCE_DIR/tests/cli/small-voxel.ini
model=$straight/model.safetensors
balls=$work/balls
arc=$work/arc
# Runs on those two. The straight one is of a 360 scene.
object=$work/object
forward=$work/forward

same_model() { cmp "$1/model.safetensors" "$2/model.safetensors"; }
holds() { [ "$(jq -n "$1")" = true ]; }
last_of() { jq -s "last.$2" "$1/metrics.jsonl"; }
forge() { "$MOTE_BUILD_DIR/tests/cli/forge" "$@"; }

# learn DATASET RUN [OPTION]...
learn() {
    data=$1
    shift
    mote train "$data" -c "$small" -o "$@"
}

# The first few cameras of a ring, which all look much the same way.
make_arc() {
    make_scene "$arc" --size 24x18 --views 60 &&
        edit "$arc/sparse/0/images.txt" 19q
}

# doubles RUN STEP ARRAY WIDTH: prints the rows of a checkpoint's array, as JSON.
doubles() {
    file=$(checkpoint "$1" "$2")
    size=$(($(od -An -N 8 -t u8 "$file")))
    range=$(tail -c +9 "$file" | head -c "$size" |
        jq -r --arg name "$3" '.[$name].data_offsets | "\(.[0]) \(.[1] - .[0])"')
    od -An -v -j $((8 + size + ${range% *})) -N "${range#* }" -t f8 -w$((8 * $4)) "$file" |
        jq -R '[splits(" +") | select(. != "") | tonumber]' | jq -s .
}

# Of the 15 training photos, those with an odd number have 0.6 of their brightness, so the logarithms
# of the true gains lie 0.25 from their mean. Colour that changes with direction would explain a part.
exposures_are_recovered() {
    # shellcheck disable=SC2016 # jq's
    spoil dim 'if $i % 2 == 1 then .file_path |= .[:2] + "-dim.png" else . end'
    learn "$balls/dim.json" run --steps 150 -s voxel.learn_exposure=true -s voxel.exposure_lr=0.03 \
        -s voxel.harmonic_lr_share=0
    doubles run 150 photo_records 17 >"$out"
    # shellcheck disable=SC2016 # jq's
    json '[range(18) | select(. % 8 > 0) | if . % 2 == 1 then 0.6 | log else 0 end] as $true |
        ($true | add / 15) as $mean | [to_entries[] | .value[8:11][] - $true[.key] + $mean | . * .] |
        length == 45 and (add / 45 | sqrt) < 0.12'
}

# Each camera is moved sideways. What counts is how far its axis then misses the subject, which is
# six units away, since a translation and a rotation can both put that right.
poses_are_recovered() {
    # shellcheck disable=SC2016 # jq's
    error='0.2 * ((1.1 * $i | cos) * .[0] + (5.3 * $i | sin) * .[1])'
    spoil moved ".transform_matrix |= map(.[3] += $error)"
    set -- --steps 150 -s voxel.camera_optimizer=SO3xR3 -s voxel.camera_opt_lr=0.01 \
        -s voxel.camera_opt_from=10 -s voxel.camera_opt_every=2
    learn "$balls/moved.json" run "$@"
    mote info "$balls/moved.json" --json
    radius=$(jq .radius "$out")
    doubles run 150 poses 26 >"$out"
    json --slurpfile true "$balls/transforms.json" "
        def dot(a; b): [a, b] | transpose | map(.[0] * .[1]) | add;
        def rms: map(. * .) | add / length | sqrt;
        . as \$poses | [range(18) | select(. % 8 > 0)] | [to_entries[] | .value as \$i |
            \$poses[.key] as \$pose | \$true[0].frames[\$i].transform_matrix[:3] |
            map($error) as \$error | transpose as [\$right, \$up] |
            (dot(\$error; \$right) | [., . + $radius * dot(\$pose[:3]; \$right) - 6 * dot(\$pose[3:6]; \$up)]),
            (dot(\$error; \$up) | [., . + $radius * dot(\$pose[:3]; \$up) + 6 * dot(\$pose[3:6]; \$right)])] |
        transpose | map(rms) | .[1] < .[0] / 3"
    learn "$balls/moved.json" stopped "$@" --stop-at 33
    mote resume stopped
    same_model stopped run
}

it_learns() {
    holds "$(last_of "$object" psnr) > 24"
    holds "$(last_of "$straight" psnr) > 16.5"
    holds "$(last_of "$forward" psnr) > 17"
    metrics_are "$object" '[.[18, 19, 39].size] == (map(.size) | unique) and last.size < 24 * 24 * 24 / 2'
    info_is "$object" ".method == \"voxel\" and .voxels == $(last_of "$object" size)"
}

the_scene_is_chosen_or_stated() {
    grep -x 'scene = object' "$object/config.ini"
    learn "$arc" unaided --stop-at 0
    grep -x 'scene = forward' unaided/config.ini
    grep -x 'scene = 360' "$straight/config.ini"
    for kind in object forward; do
        train $kind --steps 21 -s voxel.scene=$kind
        info_is $kind/model.safetensors ".settings[\"voxel.scene\"] == \"$kind\""
        metrics_are $kind 'last.loss < first.loss'
    done
}

# stops_change_nothing DATASET WHOLE STOPS [OPTION]...
stops_change_nothing() {
    dataset=$1 whole=$2 stops=$3
    shift 3
    for step in $stops; do
        learn "$dataset" parts --continue --stop-at "$step" "$@"
    done
    same_model parts "$whole"
    same_metrics parts "$whole"
}

gpu_kernels_agree() {
    # Keeping their programs would cost more than these few starts save.
    MOTE_KERNEL_CACHE=0
    unset POCL_WORK_GROUP_SPECIALIZATION
    train whole --stop-at 23 -s device.kernels=gpu
    stops_change_nothing "$scene" whole '19 23' -s device.kernels=gpu
    holds "$(last_of whole loss) / $(jq -s '.[22].loss' "$straight/metrics.jsonl") - 1 | fabs < 0.02"
}

threads_and_scoring_change_nothing() {
    export POCL_MAX_PTHREAD_COUNT=1
    train run -s eval.every=19
    same_model run "$straight"
}

side_taken() { sed -n 's/.*step 40: .* so the grid is \([0-9]*\)x.*/\1/p' "$err"; }

the_largest_grid_that_fits_is_taken() {
    budget=$((9 * 1024 * 1024))
    train run --steps 42 -s voxel.last_resolution=64 --max-memory $budget -s eval.every=13
    says 'step 40: a resolution of 64 does not fit the memory budget of 9(\.0*)? MiB'
    side=$(side_taken)
    [ "$side" -gt 16 ]
    metrics_are run "last.peak_memory <= $budget"
    train exact --steps 42 -s voxel.last_resolution="$side"
    same_model exact run
    train finer --steps 42 -s voxel.last_resolution=$((side + 4))
    metrics_are finer "last.peak_memory > 0.95 * $budget"
    refuses 2 'need.* a memory budget of .*raise --max-memory' \
        resume finer --steps 43 --max-memory $((budget * 3 / 4))
    train capped --steps 42 -s voxel.last_resolution=64 -s voxel.max_voxels="$(last_of run size)"
    says 'does not fit voxel.max_voxels'
    same_model capped run
}

extremes_work_or_are_refused() {
    learn "$balls" blind --steps 21 -s voxel.near_plane=128
    [ "$(grep -c "none of a step's 600 rays meets the scene" "$err")" -eq 1 ]
    says 'step 20: pruning would leave no voxel'
    refuses 1 'shows no solid surface' export blind -o mesh.ply
    refuses 2 'too small.*lower voxel.batch_touches' train "$scene" -c "$small" -o run --max-memory 1M
    train cramped --stop-at 0 -s voxel.max_voxels=200
    says 'step 0: a resolution of 8 does not fit voxel.max_voxels .* 4x4x4'
}

# launch_fails KERNEL: the last time that a run which ends with its first upsampling launches it.
launch_fails() {
    set -- "$1" train "$scene" -c "$small" -s checkpoint.every=19 -s device.retries=0 --continue -o
    kernel=$1
    shift
    export SHIM_MATCH=clEnqueueNDRangeKernel SHIM_GROUPS=launches
    mote "$@" clean --stop-at 20
    number=$(grep -n "^$kernel " launches | sed -n '$s/:.*//p')
    export SHIM_AT="$number" SHIM_FAULT=$CL_OUT_OF_RESOURCES SHIM_GROUPS=fewer
    attempt "$@" run
    [ "$status" -eq 3 ]
    says "$kernel"
    [ "$(wc -l <fewer)" -eq $((number - 1)) ]
    metrics_are run 'last.step == 19'
    unset SHIM_AT
    mote "$@" run
    same_model run "$straight"
}

the_index_is_built_once_for_a_grid() {
    export SHIM_GROUPS=launches
    copy "$small" changing.ini
    printf '[at 1]\nvoxel.colour_lr = 0.1\n' >>changing.ini
    mote train "$scene" -c changing.ini -o run --stop-at 2
    [ "$(grep -c '^index_voxels ' launches)" -eq 1 ]
}

# Their grids and batches are for a GPU.
original_presets_are_accepted() {
    for preset in synthetic:object llff:forward tanks:360 custom:360; do
        mote train "$arc" -m voxel -p "${preset%:*}" -o "${preset%:*}" --stop-at 0 \
            -s voxel.first_resolution=8 -s voxel.sphere_resolution=4 -s voxel.batch_touches=65536
        grep -x "scene = ${preset#*:}" "${preset%:*}/config.ini"
    done
}

# Its fine grid would be far too large for a scene that fills the box.
best_is_finer_for_objects_alone() {
    set -- -m voxel -p best --stop-at 0 -s voxel.first_resolution=8
    mote train "$balls" -o fine "$@"
    grep -x 'last_resolution = 640' fine/config.ini
    mote train "$scene" -o usual "$@" -s voxel.sphere_resolution=4
    grep -x 'last_resolution = 384' usual/config.ini
    # So a run's recipe holds what was asked for, and nothing that suits only its kind of scene.
    mote config fine --changed
    prints '^first_resolution = 8$'
    not prints 'last_resolution|box_size'
}

# the_model_file_stands_alone RUN DATASET
the_model_file_stands_alone() {
    cp "$1/model.safetensors" alone
    mote eval alone --data "$2" --json
    json ".psnr - $(last_of "$1" psnr) | fabs < 1e-5"
    mote render alone --orbit 2 --size 33x23 --channels colour,depth -o of-file
    mote render "$1" --orbit 2 --size 33x23 --channels colour,depth -o of-run
    diff -r of-file of-run
    mote export alone -o model.safetensors
    same_model . "$1"
}

a_compact_file_is_small_and_draws_alike() {
    mote export "$object" -o compact.safetensors -s voxel.compact_model=true
    plain=$(wc -c <"$object/model.safetensors")
    [ "$(wc -c <compact.safetensors)" -lt $((plain / 3)) ]
    info_is compact.safetensors ".voxels < $(last_of "$object" size)"
    mote eval compact.safetensors --data "$balls" --json
    json ".psnr - $(last_of "$object" psnr) | fabs < 0.01"
    mote export compact.safetensors -o again.safetensors
    cmp again.safetensors compact.safetensors
    forge compact.safetensors forged cells 0 5
    refuses 1 'forged.*do not fit its lattice' render forged --orbit 1 -o frames
}

# The scene reaches well beyond the first box.
cascades_hold_the_surroundings() {
    set -- -s voxel.cascades=3 -s voxel.box_size=0.25 -s voxel.distortion_lambda=0.005 \
        -s voxel.scale_density_lr=true -s voxel.density_lr=60 -s voxel.density_lr_final=60 \
        -s voxel.compact_model=true
    train whole "$@"
    holds "$(last_of whole psnr) > 16.5"
    stops_change_nothing "$scene" whole '20 60' "$@"
    mote eval whole/model.safetensors --data "$scene" --json
    json ".psnr - $(last_of whole psnr) | fabs < 0.01"
    mote export whole -o grid.npz
    says 'svox2 has no cascades'
    {
        zipped grid.npz links d4 i4 24,24,24,
        zipped grid.npz outer_links d4 i4 48,24,24,
    } | awk '$1 != -1 { print $1 }' | sort -n >rows
    seq 0 $(($(last_of whole size) - 1)) | cmp - rows
}

# The box is 0.75 of the cameras' distance wide.
cells_are_no_finer_than_the_photos_allow() {
    train run --steps 42 -s voxel.last_resolution=64 -s voxel.cells_per_pixel=0.75
    side=$(stored run/model.safetensors lattice u4 | head -n 1)
    focal=$(awk '!/^#/ { print $5; exit }' "$scene/sparse/0/cameras.txt")
    holds "$side - 0.75 * 0.75 * $focal | . > -1 and . < 4"
}

# lie STATUS PATTERN NAME VALUE [INDEX]
lie() {
    forge "$model" forged "$3" "$4" ${5:+"$5"}
    refuses "$1" "forged.*$2" render forged --orbit 1 -o frames
}

bad_files_are_refused() {
    head -c 9000 "$model" >cut.safetensors
    refuses 1 'cut.safetensors is damaged.*copy the model again' info cut.safetensors
    lie 1 'use a newer mote' format_version 3
    lie 2 'voxel.step_size' voxel.step_size 0
    lie 1 'texels does not fit' voxel.sphere_resolution 1024
    lie 1 'no possible scene' voxel.scene forward
    lie 1 'no possible scene' cameras 1e9
    lie 1 'frame holds values that are not finite' frame nan 9
    # An axis, the unit, an NDC factor, the centre, the radius and the subject.
    for spoilt in 0:2 9:0 10:1 12:1e300 15:0 21:-1e9; do
        lie 1 'no possible scene' frame "${spoilt#*:}" "${spoilt%:*}"
    done
    for side in 0 4 25 4000000000; do
        lie 1 'do not fit its lattice' lattice $side 2
    done
    lie 1 'do not fit its lattice' cells 0 5
}

# depth_is RUN POSE TEST [MORE-JSON]: along the axis of a camera.
depth_is() {
    cat >path.json <<JSON
{"render_width": 1, "render_height": 1, "fps": 1, ${4:-} "camera_path":
    [{"fov": 1, "camera_to_world": [$2, 0, 0, 0, 1]}]}
JSON
    mote render "$1" --cameras path.json --channels float-depth -o -
    holds "$(tail -c 4 "$out" | od -An -t f4) | $3"
}

depth_and_crop_are_in_the_world() {
    # It is 6 from the large ball's centre.
    above='1, 0, 0, 3, 0, 1, 0, -1, 0, 0, 1, 6.5'
    depth_is "$object" "$above" '. > 4.8 and . < 5.3'
    depth_is "$object" "$above" '. > 6 and . < 7.2' \
        '"crop": {"crop_center": [3, -1, -1.5], "crop_scale": [4, 4, 4]},'
    depth_is "$object" "$above" '. == 0' '"crop": {"crop_center": [5, -1, 0], "crop_scale": [1, 9, 9]},'
    # These have axes of their own. The camera is in the arc, and its axis meets z = 0.3 at 5.
    aslant='0, -0.6, 0.8, 4, 1, 0, 0, 0, 0, 0.8, 0.6, 3.3'
    for run in "$straight" "$forward"; do
        depth_is "$run" "$aslant" '. > 3.5 and . < 6'
        depth_is "$run" "$aslant" '. > 3.5 and . < 5' \
            '"crop": {"crop_center": [0.6, 0, 0.75], "crop_scale": [1.2, 0.2, 0.9]},'
        depth_is "$run" "$aslant" '. == 0' '"crop": {"crop_center": [0, 1, 0], "crop_scale": [9, 1, 9]},'
    done
}

# Before any step, the large ball is where its points are, in the first box or in the next.
the_first_grid_follows_the_points() {
    set -- --stop-at 0 -s voxel.scene=360 -s voxel.cascades=3 -s voxel.first_resolution=32
    above='1, 0, 0, 3, 0, 1, 0, -1, 0, 0, 1, 6.5'
    for size in 0.75 0.2; do
        learn "$balls" $size "$@" -s voxel.box_size=$size -s voxel.start_points=20000
        depth_is $size "$above" '. > 4.6 and . < 5.6'
    done
    learn "$balls" fog "$@"
    depth_is fog "$above" '. < 4.6 or . > 5.6'
}

filled_gaps_are_in_the_model_file() {
    train run -s voxel.fill_gaps=true -s voxel.start_points=2000
    holds "$(last_of run psnr) > 16.5"
    stops_change_nothing "$scene" run '0 60' -s voxel.fill_gaps=true -s voxel.start_points=2000
    the_model_file_stands_alone run "$scene"
    info_is alone '.settings["voxel.fill_gaps"] == "true"'
    head -c 4096 alone | grep -aF '"format_version":"2"'
    # An object has none filled, so release 0.1.0 draws it alike.
    mote export "$object" -o object.safetensors -s voxel.fill_gaps=true
    head -c 4096 object.safetensors | grep -aF '"format_version":"1"'
}

meshes_and_points_are_exported() {
    mote export "$object" -o ball.obj --texture none --resolution 24 --crop-box -9,-9,-9,3.5,9,9
    # On the large ball, whose red rises along x.
    awk '$1 == "v" { n++; x = $2 - 3; r = sqrt(x ^ 2 + ($3 + 1) ^ 2 + ($4 - 0.5) ^ 2)
            off += (r - 1) ^ 2; tint += ($5 - 0.5 - 0.4 * x / r) ^ 2 }
        END { exit !(n > 500 && off / n < 0.15 ^ 2 && tint / n < 0.08 ^ 2) }' ball.obj
    mote export "$object/model.safetensors" -o balls.points.ply --points 300
    grep -ax 'element vertex 300' balls.points.ply
    mote export "$forward" -o forward.ply --resolution 16
    refuses 2 'has no splats; .* also writes .npz' export "$model" -o splats.spz
}

# stored FILE ARRAY TYPE: its numbers in a safetensors file, by od's name for their type.
stored() {
    length=$(od -An -N 8 -t u8 "$1")
    span=$(tail -c +9 "$1" | head -c $((length)) |
        jq -r ".$2.data_offsets | \"-j \(8 + $length + .[0]) -N \(.[1] - .[0])\"")
    # shellcheck disable=SC2086 # a list of words
    od -An -v $span -t "$3" -w"${3#?}" "$1"
}

# zipped FILE ARRAY TYPE DESCRIPTION SHAPE: likewise in an .npz, if its header says those.
zipped() {
    entry=$(grep -aboF "$2.npy" "$1" | sed 's/:.*//;q')
    header=$(tail -c +$((entry + 1)) "$1" | grep -abo 'NUMPY' | sed 's/:.*//;q')
    tail -c +$((entry + header)) "$1" | head -c 128 |
        grep -aqF "{'descr': '<$4', 'fortran_order': False, 'shape': ($5)}"
    bytes=$(jq -n "$(echo "$5${3#?}" | tr , '*')")
    od -An -v -j $((entry + header + 127)) -N "$bytes" -t "$3" -w"${3#?}" "$1"
}

# The forward lattice has sides of three lengths.
npz_holds_the_grid() {
    own=$forward/model.safetensors rows=$(last_of "$forward" size)
    mote export "$forward" -o grid.npz
    # shellcheck disable=SC2046 # three numbers
    set -- $(stored "$own" lattice u4)
    zipped grid.npz links d4 i4 "$1,$2,$3," >rows
    awk -v up="$2" -v deep="$3" -v across="$1" '$1 != -1 {
            z = (NR - 1) % deep; y = int((NR - 1) / deep) % up; x = int((NR - 1) / deep / up)
            block = (int(z / 4) * up / 4 + int(y / 4)) * across / 4 + int(x / 4)
            print $1, 64 * block + z % 4 * 16 + y % 4 * 4 + x % 4 }' rows | sort -n >found
    stored "$own" cells u4 | awk '{ print NR - 1, $1 }' | cmp - found

    stored "$own" voxels f4 >floats
    zipped grid.npz density_data f4 f4 "$rows,1," >densities
    awk 'NR % 28 == 0' floats | cmp - densities
    zipped grid.npz sh_data u2 f2 "$rows,27," >halves
    awk 'NR == FNR { own[NR - 1] = $1; next }
        { at = FNR - 1; channel = int(at % 27 / 9); term = at % 9
          wanted = own[28 * int(at / 27) + (term ? 8 * channel + term - 1 : 24 + channel)]
          power = int($1 / 1024) % 32; step = 2 ^ ((power ? power : 1) - 25)
          found = ($1 < 32768 ? 1 : -1) * ($1 % 1024 + (power ? 1024 : 0)) * step
          right += (found - wanted) ^ 2 <= (0.501 * step) ^ 2 }
        END { exit right != 27 * '"$rows"' }' floats halves

    {
        zipped grid.npz scene_origin f8 f8 3,
        zipped grid.npz scene_axes f8 f8 3,3,
        zipped grid.npz scene_unit f8 f8 ''
        zipped grid.npz ndc_coeffs f8 f8 2,
    } >found
    { stored "$own" origin f8 && stored "$own" frame f8; } | head -n 15 | cmp - found
}

npz_holds_the_spheres_and_repeats() {
    mote export "$straight" -o grid.npz
    zipped grid.npz background_data x4 f4 128,3,4, >found
    stored "$model" texels x4 | cmp - found
    zipped grid.npz background_links d4 i4 16,8, | awk '$1 == NR - 1 { n++ } END { exit n != 128 }'
    export TZ=EAST-13
    mote export "$model" --format npz -o again
    cmp again grid.npz
}

npz_clamps_or_is_refused() {
    forge "$model" loud voxels -1e6 24
    mote export loud -o loud.npz
    says 'loud.npz: 1 .*clamped'
    [ "$(zipped loud.npz sh_data x2 f2 "$(last_of "$straight" size),27," | head -n 1)" = ' fbff' ]
    refuses 2 'cannot go to standard output' export "$model" --format npz -o -
    refuses 2 'crop-box does not apply' export "$model" -o part.npz --crop-box 0,0,0,1,1,1
    export SHIM_MATCH='write *.npz*' SHIM_AT=40 SHIM_FAULT=$ENOSPC
    refuses 1 'loud.npz.*space' export "$model" -o loud.npz
}

bench_counts_touches() {
    mote bench "$object" --steps 2 --json
    json ".voxels == $(last_of "$object" size) and (.step | .touches > 1000 and .rays == 600 and
        (.touches_per_second * .seconds / .touches - 1 | fabs) < 0.01)"
    mote bench "$balls" --steps 2 -m voxel -s voxel.first_resolution=8 -s voxel.batch_rays=100 \
        -s voxel.prune_by=density -s voxel.prune_density=1e-9 -s voxel.last_resolution=16
    prints " $(jq -s first.size "$object/metrics.jsonl") voxels at"
    prints '^touches +[1-9][0-9]* in a step, by 100 rays'
}

prepare make_scene "$scene"
prepare make_arc
prepare "$MOTE_BUILD_DIR/tests/mesh/photograph-balls" "$balls"
prepare train "$straight"
prepare learn "$balls" "$object"
prepare learn "$arc" "$forward" -s voxel.near_depth=3.5
check 'each kind of scene is learnt' it_learns
check 'exposures are recovered' exposures_are_recovered
check 'poses are recovered, and a stop changes nothing' poses_are_recovered
check 'the kind follows from the photos, or from a setting' the_scene_is_chosen_or_stated
check 'cpu: stops around an upsampling change nothing' stops_change_nothing "$scene" "$straight" '19 20 21 60'
check 'nor in a forward-facing capture' stops_change_nothing "$arc" "$forward" '39 60' \
    -s voxel.near_depth=3.5
check 'gpu: nor there, and the loss is that of cpu' gpu_kernels_agree
check 'one thread and scoring change nothing' threads_and_scoring_change_nothing
check 'the largest grid that fits is taken, and the budget holds' the_largest_grid_that_fits_is_taken
check 'rays that all miss, and too little room, are told of' extremes_work_or_are_refused
check 'a failed launch in a step ends the run there' launch_fails trace_backward
check 'so does one in an upsampling' launch_fails resample_voxels
check 'no change of settings builds the index again' the_index_is_built_once_for_a_grid
check "the authors' presets are accepted" original_presets_are_accepted
check 'the preset best gives only an object more cells' best_is_finer_for_objects_alone
check 'the model file stands alone' the_model_file_stands_alone "$straight" "$scene"
check 'so does that of a forward-facing capture' the_model_file_stands_alone "$forward" "$arc"
check 'a compact file is small, and draws alike' a_compact_file_is_small_and_draws_alike
check 'cascades hold the surroundings, and resume exactly' cascades_hold_the_surroundings
check 'cells are no finer than the photos allow' cells_are_no_finer_than_the_photos_allow
check 'cut and lying model files are refused' bad_files_are_refused
check 'depth and crop are in the units of the dataset' depth_and_crop_are_in_the_world
check 'the first grid is dense at the points' the_first_grid_follows_the_points
check 'such a run resumes exactly, and its file says that gaps are filled' filled_gaps_are_in_the_model_file
check 'export writes meshes and points' meshes_and_points_are_exported
check "an .npz has the grid in svox2's order" npz_holds_the_grid
check 'and the spheres, in the same bytes at any time' npz_holds_the_spheres_and_repeats
check 'it clamps large harmonics, and is written whole or not at all' npz_clamps_or_is_refused
check 'bench counts touches, and leaves the grid as it is' bench_counts_touches
