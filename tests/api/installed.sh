#!/bin/sh
# What "make install" leaves: the commands, their manual pages, the documents and the library.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
unset MOTE_KERNEL_DIR MAKEFLAGS

root=$work/root
run_make() { make -s --no-print-directory -C "$MOTE_BUILD_DIR" DESTDIR="$root" prefix=/opt/mote "$@"; }

prepare run_make install
prepare make_scene "$scene"
compiler=$(run_make print-compiler)
program=$(find "$root" -name mote-train -path '*bin/*')
program=${program%-train}
library=$(find "$root" -type f -name 'libmote.so.*')
commands=$("$program" --help | awk '/^  [a-z]/ { print $1 }')

finds_its_kernels() {
    program=$program-train
    mote "$scene" -o run --steps 2
    [ -s run/model.ply ]
}

commands_are_whole() {
    for command in $commands; do
        [ -x "$program-$command" ]
        [ -s "$(find "$root" -path "*/man1/mote-$command.1")" ]
        [ -s "$(find "$root" -path "*/bash-completion/completions/mote-$command")" ]
    done
    grep -x '.It Cm train.steps' "$(find "$root" -path '*/man5/mote.ini.5')"
}

links_of_documents_hold() {
    cd "$(dirname "$(find "$root" -name README.md)")"
    for page in README.md docs/*.md; do
        grep -oE '\]\([^#:)]+[#)]' "$page" | sed "s|^..|$(dirname "$page")/|; s|.\$||"
    done | grep -v '^./include/' >"$out"
    prints demo.png
    xargs ls <"$out" >/dev/null
}

exports_only_its_header() {
    nm -D --defined-only "$library" | awk '{ print $3 }' | sort >exported
    grep -rhv -e 'mote_[a-z_]*(3)' -e '^typedef' "$root/opt/mote/include" |
        grep -oE '\bmote_[a-z_]+\(' | tr -d '(' | sort -u >declared
    [ -s declared ]
    diff declared exported
    sed -nE 's/^\.F[no] (mote_[a-z_]+).*/\1/p' "$root"/opt/mote/share/man/man3/* | sort -u |
        diff declared -
}

# compile SOURCE OPTION...: with what pkg-config says, into "a.out".
compile() {
    pages=$(dirname "$(find "$root" -name mote.pc)")
    flags=$(PKG_CONFIG_SYSROOT_DIR=$root PKG_CONFIG_LIBDIR=$pages PKG_CONFIG_PATH='' \
        pkg-config --cflags --libs mote)
    # shellcheck disable=SC2086 # lists of words
    $compiler -Wall -Wextra -Wpedantic -Werror "$@" $flags -Wl,-rpath,"${library%/*}"
    # The library was built for another prefix, and finds only the usual layout by itself.
    [ "${library%/*}" = "$root/opt/mote/lib" ] || export MOTE_KERNEL_DIR="$MOTE_SOURCE_DIR/cl"
    program=./a.out
}

header_suits() {
    printf '#include <mote/host.h>\nint main(void) { return !*mote_version(); }\n' >program
    compile -x "$1" -std="$2" program
    ./a.out
}

# 0.1.0/mote.h is that release's header, unchanged.
serves_a_released_program() {
    ln -s "$scene" scene
    compile -std=c11 -I"$MOTE_SOURCE_DIR/tests/api/0.1.0" -MD -MF headers \
        "$MOTE_SOURCE_DIR/tests/api/client.c"
    grep -q 0.1.0/mote.h headers
    objdump -p a.out | grep -E 'NEEDED +libmote\.so\.0$'
    mote
    prints '^views 9 view-00000.png 48x36 1 255$'
    prints '^steps 3 6$'
    prints '^covered 256$'
    prints '^orbit 3$'
    cmp exported.ply run/model.ply
}

example_works() {
    command=$program
    compile -std=c99 "$(find "$root" -name embed.c)" -lm
    start "$scene" run train.steps=999999
    await grep -q '^step 0 of 999999: [0-9]* splats$' "$work/started"
    kill -s INT "$pid"
    reap
    [ "$status" -eq 0 ]
    steps=$(($(sed -n 's/^paused at step //p' "$work/started") + 2))
    mote "$scene" run train.steps=$steps
    says "^finished at step $steps\$"
    grep ' dB$' "$err" >scores
    tail -c +16 "$out" >picture

    # Its scores are the command's, and its picture shows something.
    program=$command
    mote eval run -s eval.background=white --json
    jq -r '.views[] | "\(.name) \(.psnr)"' "$out" | xargs printf '%s: %.2f dB\n' | diff - scores
    [ "$(wc -c <picture)" -eq $((640 * 480 * 3)) ]
    [ "$(tr -d '\0' <picture | wc -c)" -gt $((640 * 480)) ]
}

# The picture has waves, and a comment in its header.
image_example_works() {
    compile -std=c99 -O2 "$(find "$root" -name fit-image.c)" -lm
    awk 'BEGIN {
        printf "P6\n# waves\n50 30\n255\n"
        for (i = 0; i < 4500; i++) printf "%c", 80 + 40 * sin(i % 150 / 20 + i % 3) * cos(i / 900)
    }' >picture.ppm
    ./a.out network 25 <picture.ppm >fit.ppm 2>"$err"
    says '^all pixels: [3-9][0-9]\.[0-9]+ dB$'
    [ "$(wc -c <fit.ppm)" -eq $((13 + 4500)) ]
    [ -s network ]
    head -c 99 picture.ppm | ./a.out network 2>"$err" || says 'cut short'
}

sdf_example_works() {
    compile -std=c99 -O2 "$(find "$root" -name fit-sdf.c)" -lm
    ./a.out 100 >surface.ppm 2>"$err"
    says '^[89][0-9]{4} rays hit, on average 0\.00[0-9]+ from the true surface$'
    [ "$(wc -c <surface.ppm)" -eq $((15 + 400 * 400 * 3)) ]
}

# python_example_works PYTHON
python_example_works() {
    train run --steps 0
    [ "${library%/*}" = "$root/opt/mote/lib" ] || export MOTE_KERNEL_DIR="$MOTE_SOURCE_DIR/cl"
    LD_LIBRARY_PATH=${library%/*} "$1" "$(find "$root" -name distil.py)" run few.ply 24 >"$out" 2>"$err"
    awk '{ gain = $(NF - 1) - gain } END { exit !(gain > 1) }' "$out"
    info_is few.ply ".splats == $(awk '{ print $1; exit }' "$out")"
}

uninstalls() {
    run_make uninstall
    [ -z "$(find "$root" ! -type d)" ]
    [ -z "$(find "$root" -path "$root/opt/mote/*" -name mote)" ]
}

check "an installed command finds its kernels" finds_its_kernels
check "each command has its name, its page and its completion" commands_are_whole
check "the documents' links hold" links_of_documents_hold
check "the library exports and its page describes what mote.h declares" exports_only_its_header
check "mote.h is C99" header_suits c c99
if echo | $compiler -x c++ -fsyntax-only - 2>/dev/null; then
    check "mote.h is C++" header_suits c++ c++11
else
    skip "mote.h is C++" 'there is no compiler for it'
fi
check "a program for 0.1.0's header trains, resumes, renders and exports" serves_a_released_program
check "the example trains, is cancelled, resumes, scores and draws" example_works
check "the image example fits a picture" image_example_works
check "the distance example finds its surface" sdf_example_works
name='the Python example fits splats through the rasteriser'
python=$(for each in python3 /usr/bin/python3; do $each -c 'import numpy' && echo $each && break; done 2>/dev/null)
if [ -z "$python" ] || [ "${compiler#*-fsanitize}" != "$compiler" ]; then
    skip "$name" 'NumPy is not installed, or the library needs a sanitizer'
else
    check "$name" python_example_works "$python"
fi
check "uninstall removes every file, and mote's own folders" uninstalls
