#!/bin/sh
# mote config, and the ways in which settings may and may not be written.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
start_quickly

round_trip() {
    mote config -p splatfacto -s splat.means_lr=0.1234567890123 -s 'data.path= a ;"b" '
    prints '^# The length of the run'
    mv "$out" all.ini
    mote config -c all.ini
    cmp "$out" all.ini
}

last_wins() {
    printf '[splat]\nscale_schedule = true\nrefine_every = 7\nwarmup_length = 8\n' >file.ini
    mote config -p splatfacto
    prints '^scale_schedule = false$'
    mote config -s splat.refine_every=9 -c file.ini -p splatfacto
    prints '^scale_schedule = true$'
    prints '^refine_every = 9$'
    prints '^warmup_length = 8$'
}

changed_is_a_recipe() {
    make_scene "$scene"
    printf '[at 5]\nsplat.quats_lr = 0.1\n' >late.ini
    mote train "$scene" -o run -p splatfacto -c late.ini --seed 3 --max-memory 1G --stop-at 0
    mote config run --changed
    [ "$(xargs <"$out")" = \
        '[train] method = splat preset = splatfacto seed = 3 [at 5] splat.quats_lr = 0.1' ]
    mv "$out" recipe.ini
    mote config -c recipe.ini --changed
    cmp "$out" recipe.ini
}

# reads_as TEXT LINE: TEXT, a format for printf, gives a config that has LINE.
reads_as() {
    # shellcheck disable=SC2059
    printf "$1" >file.ini
    mote config -c file.ini
    grep -xF -e "$2" "$out"
}

spellings_are_read() {
    reads_as '\357\273\277[train]\r\nsteps = 7\r\n' 'steps = 7'
    reads_as '[train]\rsteps = 7\r' 'steps = 7'
    reads_as '[ Train ]\nseed = 1\n\tSTEPS: 7 # short' 'steps = 7'
    reads_as 'train.steps = "7" ; quoted' 'steps = 7'
    reads_as '[train]\nsteps = 3e4' 'steps = 30000'
    reads_as '[train]\nsteps = 1.500e3' 'steps = 1500'
    reads_as '[train]\nsteps = 70.0' 'steps = 70'
    reads_as '[splat]\nuse_absgrad = No' 'use_absgrad = false'
    reads_as '[memory]\nbudget = 1.5 GB' 'budget = 1536MiB'
    reads_as '[AT 5] # later\nsplat.quats_lr = 1' '[at 5]'
    reads_as '' 'seed = 0'
}

# file_is_refused TEXT PATTERN
file_is_refused() {
    # shellcheck disable=SC2059
    printf "$1" >file.ini
    refuses 2 "file.ini.*$2" config -c file.ini
}

bad_files_are_refused() {
    file_is_refused '[train]\nsteps 7' '2: this is not a setting'
    file_is_refused '[train\nsteps = 7' '1: this is not a setting'
    file_is_refused '[train]\nsteps =' 'train.steps cannot be ""'
    file_is_refused '[train]\nsteps = "7' 'badly quoted'
    file_is_refused '[trian]\nsteps = 7' 'did you mean train.steps'
    file_is_refused '[\0t\0' 'UTF-16'
    refuses 1 'cannot open absent.ini' config -c absent.ini
    refuses 1 'name a file, not a folder' config -c .
}

ambiguous_numbers_are_refused() {
    for number in 30.000 30,000 '30 000' 30k; do
        file_is_refused "[train]\nsteps = $number" "train.steps cannot be \"$number\""
    done
    file_is_refused '[splat]\nmeans_lr = 0,001' 'splat.means_lr cannot be'
}

# Its settings have full names, so they could be mistaken for ones that hold from the start.
misspelt_schedule_is_refused() {
    for heading in at500 'step 500' at:500 500 at 'at -1' 'at 1,000' 'at end'; do
        file_is_refused "[$heading]\nsplat.quats_lr = 1" 'names no step; .*\[at 500\]'
    done
    file_is_refused '[at 500] splat.quats_lr = 1' '1: this is not a setting'
    file_is_refused '[train] steps = 7' '1: this is not a setting'
}

bad_settings_are_refused() {
    refuses 2 'unknown setting splat.mean_lr; did you mean splat.means_lr' config -s splat.mean_lr=1
    refuses 2 'unknown setting steps; did you mean train.steps' config -s steps=1
    refuses 2 'has no value' config -s train.steps
    for pair in splat.sh_degree=4 train.steps=-1 train.steps=1.5 train.seed=99999999999999999999 \
        splat.means_lr=nan splat.means_lr=inf splat.refine_every=0 splat.use_absgrad=maybe \
        device.kernels=cuda memory.budget=4Q memory.budget=0 train.batch=auto; do
        refuses 2 "${pair%=*} cannot be \"${pair#*=}\"; use " config -s "$pair"
    done
    refuses 2 'nerf.*splat' config -m nerf
    refuses 2 'fast.*splatfacto' config -p fast
}

check 'what mote config prints reads back the same' round_trip
check 'defaults, preset, file, command line: the last wins' last_wins
check '--changed prints a recipe, free of the scene and the machine' changed_is_a_recipe
check 'common spellings are read' spellings_are_read
check 'malformed files are refused, with the line' bad_files_are_refused
check 'numbers with separators are refused' ambiguous_numbers_are_refused
check 'a misspelt heading is refused' misspelt_schedule_is_refused
check 'unknown and out-of-range settings are refused' bad_settings_are_refused
