# shellcheck shell=sh
# What the end-to-end tests share. A test is a function that runs under "set -e" in an empty
# folder, so each line is an assertion; "!" and "&&" escape "set -e", so write "not" and two lines.
set -u
LC_ALL=C
export LC_ALL

program=$MOTE_BUILD_DIR/mote
small=$MOTE_SOURCE_DIR/tests/cli/small.ini
work=$(mktemp -d) && work=$(cd "$work" && pwd -P) || exit 1
scene=$work/scene
straight=$work/straight
out=$work/stdout
err=$work/stderr
# Each size costs a compile of every kernel, and the portability check has made those of 64.
# shellcheck disable=SC2034 # for the scripts that read this
if [ -n "${MOTE_TEST_EXHAUSTIVE:-}" ]; then small_groups=32; else small_groups=64; fi
preload=
failures=0
trap 'rm -rf "$work"; [ "$failures" -eq 0 ] || exit 1' EXIT
trap 'exit 1' HUP INT TERM

# check NAME FUNCTION [ARGUMENT]...
check() {
    test_name=$1
    shift
    : >"$err"
    (
        set -e
        folder=$(mktemp -d "$work/test.XXXXXX")
        cd "$folder"
        set -x
        "$@"
    ) >"$work/trace" 2>&1
    # shellcheck disable=SC2181 # as a condition, the subshell would ignore "set -e"
    if [ $? -eq 0 ]; then
        echo "ok - $test_name"
    else
        echo "not ok - $test_name"
        tail -n 12 "$work/trace" | cat - "$err" | cut -c 1-400 | sed 's/^/# /'
        failures=$((failures + 1))
    fi
}

skip() { echo "ok - $1 # SKIP $2"; }

# For tests that steer the driver through its environment.
check_on_pocl() {
    if mote devices --json && json 'any(.default and (.platform | test("Portable")))'; then
        check "$@"
    else
        skip "$1" 'the device is not PoCL'
    fi
}

# For what later tests depend on.
prepare() {
    "$@" >"$work/trace" 2>&1 && return
    echo "not ok - preparation: $*"
    cat "$work/trace" "$err" | sed 's/^/# /'
    exit 1
}

not() { if "$@"; then return 1; fi; }

# make_scene FOLDER [OPTION]...
make_scene() { "$MOTE_BUILD_DIR/examples/demo-scene" --size 48x36 --views 9 --points 100 "$@"; }

# spoil NAME FILTER: the dataset in $balls, with a jq filter applied to each training frame, whose number is $i.
# shellcheck disable=SC2154 # the scripts that use it set that
spoil() {
    jq ".frames |= [to_entries[] | .key as \$i | .value | if \$i % 8 == 0 then . else $2 end]" \
        "$balls/transforms.json" >"$balls/$1.json"
}

# Later commands run over the library that shim.h describes.
use_shim() {
    preload=$MOTE_BUILD_DIR/tests/cli/.libs/shim.so
    export ASAN_OPTIONS="verify_asan_link_order=0:${ASAN_OPTIONS:-}"
}

# For scripts that start many processes.
start_quickly() {
    use_shim
    export MOTE_KERNEL_CACHE=1
}

launcher=${MOTE_TEST_MPIRUN:-mpirun}

# Fails if ranks cannot be started. The settings are Open MPI's: any user, more ranks than cores,
# shared memory only, and no pause before a kill.
use_mpi() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_osc=sm OMPI_MCA_plm=isolated \
        OMPI_MCA_odls_base_sigkill_timeout=0
    # It leaks from modules that it has unloaded, which no suppression can name.
    export ASAN_OPTIONS="detect_leaks=0:${ASAN_OPTIONS:-}"
    [ -f "$MOTE_BUILD_DIR/.libs/mote-mpi.so" ] && command -v "$launcher" >/dev/null
}

# Leaves the exit status in $status, and what was printed in the files $out and $err.
attempt() {
    status=0
    LD_PRELOAD=$preload timeout --foreground -s ABRT 900 "$program" "$@" >"$out" 2>"$err" ||
        status=$?
}

mote() {
    attempt "$@"
    [ "$status" -eq 0 ]
}

# train RUN [OPTION]...
train() { mote train "$scene" -c "$small" -o "$@"; }

# The uninterrupted run that others are compared with. It keeps a checkpoint of every tenth step.
make_straight_run() {
    prepare make_scene "$scene"
    prepare train "$straight" -s checkpoint.every=10 -s checkpoint.keep=0
}

# Runs mote in the background as $pid, until the test ends at the latest.
start() {
    LD_PRELOAD=$preload "$program" "$@" >"$work/started" 2>&1 &
    pid=$!
    trap 'kill -s KILL "$pid"' EXIT
}

# Leaves the exit status of $pid in $status.
reap() {
    status=0
    wait "$pid" || status=$?
    trap - EXIT
}

# Repeats a command until it succeeds, for as long as $pid lives.
await() {
    deadline=$(($(date +%s) + 600))
    until "$@"; do
        kill -s 0 "$pid"
        [ "$(date +%s)" -lt "$deadline" ]
        sleep 0.02
    done
}

# soon COMMAND...: for the end of a process that was killed, but that nobody can wait for.
soon() {
    deadline=$(($(date +%s) + 20))
    until "$@"; do
        [ "$(date +%s)" -lt "$deadline" ]
        sleep 0.02
    done
}

says() { grep -qE -e "$1" "$err"; }
prints() { grep -qE -e "$1" "$out"; }
same_model() { cmp "$1/model.ply" "$2/model.ply"; }

# Both models must exist.
other_model() {
    status=0
    cmp -s "$1/model.ply" "$2/model.ply" || status=$?
    [ "$status" -eq 1 ]
}

# Every name under a folder, and every file's checksum. A lock file says nothing once it is empty.
snapshot() { find "$1" -name .lock -empty -o -type f -exec cksum {} + -o -print | sort; }

# refuses STATUS PATTERN ARGUMENT...: with one line that ends in a remedy, and no file touched.
refuses() {
    wanted=$1 pattern=$2
    shift 2
    files=$(snapshot .)
    attempt "$@"
    [ "$status" -eq "$wanted" ]
    [ ! -s "$out" ]
    [ "$(grep -vc 'no usable GPU' "$err")" -eq 1 ]
    says "^mote: .*$pattern"
    says '; .'
    [ "$files" = "$(snapshot .)" ]
}

# Whether a jq expression is true of the JSON just printed.
json() { [ "$(jq "$@" "$out")" = true ]; }

# info_is PATH EXPRESSION
info_is() { mote info "$1" --json && json "$2"; }

# metrics_are RUN EXPRESSION, of the array of its lines
metrics_are() { [ "$(jq -s "$2" "$1/metrics.jsonl")" = true ]; }

# Whether two runs logged the same steps, losses, sizes and scores.
same_metrics() {
    incidental='s/, "(seconds|memory|peak_memory)": [^,}]*//g'
    sed -E "$incidental" "$1/metrics.jsonl" >"$work/metrics" &&
        sed -E "$incidental" "$2/metrics.jsonl" | diff - "$work/metrics"
}

# checkpoint RUN STEP
checkpoint() { printf '%s/checkpoints/step-%09d.safetensors' "$1" "$2"; }

# recorded RUN STEP LINE: whether config.ini has that line under [at STEP].
recorded() { sed -n "/^\[at $2\]\$/,/^\$/p" "$1/config.ini" | grep -qxF -e "$3"; }

# edit FILE SED-SCRIPT, which must change something
edit() { sed "$2" "$1" >"$work/edited" && not cmp -s "$work/edited" "$1" && cp "$work/edited" "$1"; }

# copy SOURCE TARGET, which can be written even if the source tree cannot
copy() { cp -R "$1" "$2" && chmod -R u+w "$2"; }

# Later commands use a copy of the kernel sources, in "kernels".
own_kernels() {
    copy "$MOTE_KERNEL_DIR" kernels
    export MOTE_KERNEL_DIR="$PWD/kernels"
}

# overwrite FILE OFFSET TEXT
overwrite() { printf %s "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc; }

# Prints a PNG's size as WxH.
png_size() { od -An -j 16 -N 8 -t u4 --endian=big "$1" | awk '{ print $1 "x" $2 }'; }
