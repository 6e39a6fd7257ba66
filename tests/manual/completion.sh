#!/usr/bin/env bash
# Bash completion.
# shellcheck source=tests/manual/lib.sh
. "$MOTE_SOURCE_DIR/tests/manual/lib.sh"
# shellcheck source=completion/mote
. "$MOTE_SOURCE_DIR/completion/mote"
PATH=$MOTE_BUILD_DIR:$PATH

# The builtin works only while bash is completing.
compopt() { asked+=("<$2>"); }

# Prints what Tab offers at the end of a line, and then what it asks of bash.
completions() {
    local - cut=${1//=/ = } asked=()
    set +x
    COMP_LINE=$1 COMP_POINT=${#1}
    read -ra COMP_WORDS <<<"$cut"
    [[ $1 != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _mote "${COMP_WORDS[0]}" "${cut##* }"
    echo "${COMPREPLY[@]}" "${asked[@]}"
}

offers() { [ "$(completions "$1")" = "$2" ]; }

commands_are_offered() {
    offers 'mote ' "${commands//$'\n'/ } help --help --version"
    offers 'mote re' 'resume render'
    offers 'mote help tr' train
    offers 'mote help train ' ''
    offers 'mote cells ' 'split join'
    offers 'mote nothing --' ''
    offers 'no-such-folder/mote train --' ''
}

options_are_offered() {
    for command in $commands; do
        offers "mote $command -" "$(long_options "$command" | xargs)"
        choices "$command" | while read -r option words; do
            offers "mote $command $option " "$words"
        done
    done
    ln -s "$program" mote
    offers './mote-train capture --max-' '--max-memory --max-time'
    offers 'mote train -q --ste' --steps
    offers 'mote train --steps ' ''
    offers 'mote train -d ' 'gpu cpu'
    offers 'mote convert --format=s' 'splat spz sog streamed-sog'
    offers 'mote render --channels colour,d' colour,depth
    offers 'mote export --format o' obj
}

# Whatever else the command goes on to refuse.
choices_are_accepted() {
    for command in convert prepare render; do
        set -- "$command" absent -o output.spz
        [ "$command" != render ] || set -- "$@" --views all
        choices "$command" | while read -r option words; do
            attempt "$@" "$option" unheard-of
            says unheard-of
            for word in $words; do
                attempt "$@" "$option" "$word"
                not says "\"$word\""
            done
        done
    done
}

settings_are_offered() {
    offers 'mote train -m ' "$methods"
    offers 'mote train -p splatfacto-' 'splatfacto-big splatfacto-mcmc'
    offers 'mote train -m octree -p orig' 'original original-city'
    offers 'mote train --method=voxel --preset=t' tanks
    offers 'mote train -s train.see' 'train.seed= <nospace>'
    offers 'mote train --set=train.see' 'train.seed= <nospace>'
    offers 'mote train -s record.' '<nospace>'
    offers 'mote train -s splat.strategy=' 'default mcmc'
    offers 'mote train --set=device.kernels=' 'gpu cpu auto'
    offers 'mote train -s data.path= -s splat.sparse_adam=t' true
    offers 'mote train -s ngp.table' '<nospace>'
    offers 'mote train -mngp -s ngp.table' 'ngp.table_lr= <nospace>'
    offers "mote train -c $(small_settings voxel) -s voxel.prune_by=d" density
}

runs_are_read() {
    mkdir -p run/checkpoints
    cp "$(small_settings ngp)" run/config.ini
    touch "$(checkpoint run 0)" "$(checkpoint run 800)" "$(checkpoint run 2000)"
    offers 'mote resume run -s ngp.table' 'ngp.table_lr= <nospace>'
    HOME=$PWD offers 'mote eval ~/run --from ' '0 800 2000'
}

files_are_left_to_bash() {
    offers 'mote train ' '<default>'
    offers 'mote convert a.ply ' '<default>'
    offers 'mote cells join ' '<default>'
    offers 'mote train -c ' '<default>'
    offers 'mote train -s splat.init_file=' '<default>'
    offers 'mote eval run --images ' '<dirnames>'
    offers 'mote devices ' ''
    offers 'mote selftest ' ''
}

# Types a line, with its tabs, into an interactive bash.
works_on_a_terminal() {
    mkdir 'my capture'
    ln -s "$program" mote
    ln -s mote mote-train
    {
        echo "PATH=\$PWD:\$PATH; . '$MOTE_SOURCE_DIR/completion/mote'"
        printf 'mote-train my\t --set=splat.strat\tm\t--prot\tin\t\001printf "%%s|" >typed \nexit\n'
    } | INPUTRC=/dev/null HISTFILE=/dev/null TERM=dumb \
        timeout 600 script -qec 'bash --norc -i' /dev/null
    [ "$(cat typed)" = 'mote-train|my capture/|--set=splat.strategy=mcmc|--protocol|inria|' ]
}

check 'commands are offered' commands_are_offered
check "every command's options and their choices are offered" options_are_offered
check 'the choices that are offered are accepted' choices_are_accepted
check "methods, and a method's presets, settings and values are offered" settings_are_offered
check "a run's own settings and checkpoints are offered" runs_are_read
check 'files are left to bash' files_are_left_to_bash
if command -v script >/dev/null; then
    check 'it works on a terminal' works_on_a_terminal
else
    skip 'it works on a terminal' 'script is not installed'
fi
