#!/bin/sh
# Runs the examples of the manual, each in a folder of its own, on a tiny scene. The wrappers shrink
# the work. COLMAP could place none of these photos, so it has a stand-in.
# shellcheck source=tests/manual/lib.sh
. "$MOTE_SOURCE_DIR/tests/manual/lib.sh"
start_quickly
export MOTE_SELFTEST=0 MOCK_CALLS="$work/calls"
export POCL_CACHE_DIR="${POCL_CACHE_DIR:-$XDG_CACHE_HOME/pocl/kcache}"
EXAMPLE_CURL=$(command -v curl)
export EXAMPLE_CURL EXAMPLE_PROGRAM="$program" EXAMPLE_PRELOAD="$preload" EXAMPLE_SMALL="$small"
things=$work/things
mkdir "$things" "$work/examples" "$work/bin"
ln -s "$MOTE_SOURCE_DIR/tests/prepare/mocks/colmap" "$MOTE_SOURCE_DIR"/tests/manual/wrappers/* \
    "$work/bin"

# Writes each display under EXAMPLES to a file, such as mote-train.1-2. Adjacent lines are one.
extract() {
    awk -v folder="$work/examples" '
        function start() { close(file); file = FILENAME "-" ++count; sub(".*/", folder "/", file) }
        function add(text) { gsub(/\\&/, "", text); gsub(/\\e/, "\\", text); print text >file }
        FNR == 1 { count = 0 }
        /^\.Sh / { is_in = $2 == "EXAMPLES" }
        !is_in { next }
        /^\.Dl / { if (!follows_line) start(); add(substr($0, 5)) }
        { follows_line = /^\.Dl / }
        /^\.Ed/ { is_block = 0 }
        is_block { add($0) }
        /^\.Bd / { start(); is_block = 1 }' "$@"
}

film() {
    ffmpeg -v error -nostdin -framerate 0.5 -i "$scene/images/view-%05d.png" -c:v mpeg4 -q:v 2 "$@"
}

# What the examples take for granted. Each is made when it is first needed.
known_things='capture capture.zip garden town field grid cells park.ply room.sog statue.glb'
known_things="$known_things walk.mp4 more-photos camera_path.json dataparser_transforms.json"
make_thing() {
    case $1 in
    capture) cp -R "$scene" "$1" ;;
    capture.zip) (cd "$scene" && zip -qr - .) >"$1" ;;
    garden) mote train "$scene" -o "$1" -p draft --steps 4 -s checkpoint.every=2 ;;
    town) mote train "$scene" -c "$(small_settings octree)" -o "$1" --steps 2 ;;
    field) mote train "$scene" -c "$(small_settings ngp)" -o "$1" ;;
    grid) mote train "$scene" -c "$(small_settings voxel)" -o "$1" --steps 2 ;;
    cells)
        mote cells split "$scene" -o "$1" --count 2
        for cell in "$1"/cell-*; do mote train "$cell" -o "$cell/run" --steps 2; done
        ;;
    park.ply | room.sog | statue.glb) need garden && mote convert garden/model.ply -o "$1" ;;
    walk.mp4) film "$1" ;;
    more-photos)
        "$MOTE_BUILD_DIR/examples/demo-scene" --size 48x36 --views 4 --points 10 more
        mv more/images "$1"
        ;;
    camera_path.json)
        echo '{"render_width": 32, "render_height": 24, "camera_path": [{"fov": 50,
            "camera_to_world": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 4, 0, 0, 0, 1]}]}' >"$1" ;;
    dataparser_transforms.json)
        echo '{"transform": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]], "scale": 1}' >"$1" ;;
    esac
}
need() { [ -e "$things/$1" ] || (cd "$things" && make_thing "$1"); }

# files_of EXAMPLE read|written: the known things that it takes for granted, or all that it writes.
files_of() {
    awk -v known=" $known_things " -v wanted="$2" '{
        for (i = 1; i <= NF; i++) {
            name = $i
            if (last == "-o" && name != "-" && wanted == "written") print name
            sub(/\/.*/, "", name)
            if (last != "mote" && !seen[name]++ && last != "-o" && wanted == "read" &&
                index(known, " " name " "))
                print name
            last = $i
        }
    }' "$1"
}

example_runs() {
    for thing in $(files_of "$1" read); do
        need "$thing"
        cp -R "$things/$thing" .
    done
    ! grep -q mpirun "$1" || use_mpi
    trap '[ ! -f viewer.pid ] || kill "$(cat viewer.pid)"' EXIT
    PATH=$work/bin:$PATH timeout 900 bash -e -o pipefail "$1" >"$out" 2>"$err"
    for file in $(files_of "$1" written); do [ -s "$file" ]; done
}

# Prints a pattern and a reason for each thing that an example could need, and that is not here.
list_obstacles() {
    printf '(ssh|sbatch|srun) \tit needs another machine\n'
    printf 'mote-device-report\tit takes minutes\n'
    for needed in curl make parallel; do
        command -v "$needed" >/dev/null || printf '%s \t%s is not installed\n' "$needed" "$needed"
    done
    (use_mpi) || printf 'mpirun \tthere is no MPI\n'
    command -v zip >/dev/null || printf '[.]zip\tzip is not installed\n'
    command -v ffmpeg >/dev/null || printf '[.](mp4|mov)\tffmpeg is not installed\n'
    for type in cpu gpu; do
        mote devices -d $type || printf ' -d %s\tno device is a %s\n' $type $type
    done
    attempt view "$work/none" --port 0
    ! says 'built without the viewer' || printf 'mote view\tmote was built without the viewer\n'
    attempt convert "$MOTE_SOURCE_DIR/tests/cli/fixtures/0.1.0/splat/model.ply" -o "$work/try.sog"
    ! says 'needs libwebp' || printf '[.]sog|lod-meta\tmote was built without libwebp\n'
    attempt render "$work/none" --ortho -o "$work/try.tif"
    ! says 'need libtiff' || printf ' --ortho\tthere is no libgeotiff\n'
}

obstacle_to() {
    awk -F '\t' 'NR == FNR { reasons[$1] = $2; next }
        { for (pattern in reasons) if ($0 ~ pattern) { print reasons[pattern]; exit } }' \
        "$work/obstacles" "$1"
}

every_command_has_examples() {
    for command in $commands; do
        cat "$work/examples/mote-$command.1-"* | grep "mote $command"
    done
}

prepare make_scene "$scene"
prepare extract "$man"/*.[17] "$man/mote-run.5" "$settings_page"
check 'every command has examples' every_command_has_examples
list_obstacles >"$work/obstacles"
for example in "$work"/examples/*; do
    read -r name <"$example"
    name="${example##*/}: ${name%%[\\#]*}"
    reason=$(obstacle_to "$example")
    if [ "$reason" ]; then skip "$name" "$reason"; else check "$name" example_runs "$example"; fi
done
