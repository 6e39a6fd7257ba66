#!/bin/sh
# The manual's pages against what the program says of itself.
# shellcheck source=tests/manual/lib.sh
. "$MOTE_SOURCE_DIR/tests/manual/lib.sh"

# Prints macros, given without a page around them, as a reader sees them.
render() {
    { printf '.Dd\n.Dt X 1\n.Os\n.Sh DESCRIPTION\n'; cat; } | mandoc -Tascii -Owidth=1000 |
        sed -n "s/.$(printf '\b')//g; s/^     //p"
}

lower_case() { tr '[:upper:]' '[:lower:]'; }
section() { awk -v name=".Sh $2" '/^\.Sh / { is_in = $0 == name; next } is_in' "$1"; }

paged_options() { sed -n 's/^\.It Fl/.br\n.Fl/p' "$man/mote-$1.1" | render | lower_case; }

# These commands leave the edits and the options of formats to the page of convert.
borrows_from_convert() { [ "$1" = export ] || [ "$1" = cells ]; }

options_agree() {
    mote "$1" --help
    paged_options "$1" >paged
    if borrows_from_convert "$1"; then
        grep -oE -e '--[a-z-]+' paged | sed 's/$/( |$)/' >own
        paged_options convert | grep -vEf own >borrowed
        cat borrowed >>paged
    fi
    # The value of -o has its name in the synopsis.
    sed -nE 's/^ +((-., )?--[a-z-]+( [^ ]+)?)  .*/\1/p' "$out" | lower_case | sort -u >helped
    sed 's/^-o, --output .*/-o, --output path/' paged | sort -u | diff helped -
    sed -n '/ path$/d; s/^-o, --output //p' paged | while read -r name; do
        grep -i "^usage: .*-o $name" "$out"
    done
}

synopses_agree() {
    mote "$1" --help
    sed -n "s/^usage: mote $1//p" "$out" | lower_case | tr -d ' ' >helped
    section "$man/mote-$1.1" SYNOPSIS | sed 's/^\.Nm/.No/' | render | lower_case | tr -d ' \n' |
        sed "s/^mote$1//; s/mote$1/|/g; s/\\.\\.\\.]/].../g; s/\$/\\n/" | diff helped -
    summary=$(sed -n 3p "$out")
    [ "$(sed -n 's/^\.Nd \(.*\)/\1./p' "$man/mote-$1.1" | lower_case)" = \
        "$(echo "$summary" | lower_case)" ]
    grep -A 1 -xF ".It Xr mote-$1 1" "$man/mote.1" | grep -xF "$summary"
}

choices_are_paged() {
    cat "$man/mote-$1.1" >page
    if borrows_from_convert "$1"; then cat "$man/mote-convert.1" >>page; fi
    # A page may leave an option to that of train.
    if grep -q '^\.Xr mote-train' page; then cat "$man/mote-train.1" >>page; fi
    if grep -q 'Fl -protocol' page; then cat "$man/mote-eval.1" >>page; fi
    for word in $(choices "$1" | cut -d ' ' -f 2-); do
        grep -qwe "$word" page
    done
}

sections_are_in_order() {
    sed -n 's/^\.Sh //p' "$man/mote-$1.1" | tr '\n' , >sections
    grep -E '^NAME,SYNOPSIS,DESCRIPTION,OPTIONS,(.*,)?EXIT STATUS,EXAMPLES,SEE ALSO,' sections
    section "$man/mote-$1.1" 'EXIT STATUS' | grep -x '.It 2'
}

page_agrees() {
    options_agree "$1"
    synopses_agree "$1"
    choices_are_paged "$1"
}

commands_are_listed() {
    echo "$commands" >helped
    sed -n 's/^\.It Xr mote-\([a-z]*\) 1$/\1/p' "$man/mote.1" | diff helped -
    sort helped >sorted
    # The report is a script of its own.
    (cd "$man" && ls mote-*.1) | sed '/device-report/d; s/^mote-//; s/\.1$//' | sort | diff sorted -
}

references_lead_somewhere() {
    cat "$man"/*.[1-9] "$settings_page" >pages
    grep -oE 'Xr (lib)?mote[a-z.-]* [1-9]' pages | sort -u | while read -r _ name number; do
        [ -f "$man/$name.$number" ] || [ -f "$MOTE_BUILD_DIR/man/$name.$number" ]
    done
}

variables_are_paged() {
    grep -rhoE '"(MOTE_[A-Z_]+|XDG_[A-Z_]+|TMPDIR)"' "$MOTE_SOURCE_DIR/src" --include='*.c' |
        tr -d '"' | sort -u >used
    [ -s used ]
    sed -n 's/^\.It Ev //p' "$man"/*.1 | sort -u | diff used -
}

# Reads the page's "Default: A; B with one, other." back, for one preset.
paged_values() {
    sed -n '/^\.Sh SETTINGS/,/^\.Sh EXAMPLES/p' "$settings_page" | tr '\n' ' ' |
        sed 's/\.It Cm /\n/g' | awk -v preset="$1" '
        match($0, /Default: .*\. (Fixed|Changeable)/) && !/see PRESETS/ {
            values = substr($0, RSTART + 9, RLENGTH - 9)
            sub(/\. [A-Za-z]+$/, "", values)
            count = split(values, cases, "; ")
            value = cases[1]
            for (i = 2; i <= count; i++) {
                split(cases[i], parts, " with ")
                if (index(", " parts[2] ",", ", " preset ",")) value = parts[1]
            }
            print $1, value
        }'
}

preset_is_paged() {
    mote config -m "$1" -p "$2"
    awk '/^\[/ { section = substr($0, 2, length - 2) } /^[a-z].* = / { print section "." $1, $3 }' \
        "$out" | sort >given
    paged_values "$2" >paged
    grep -F ".It Cm $1 Ta Cm $2 Ta " "$settings_page" | awk '{
        print "train.method", $3; print "train.preset", $6; print "train.steps", $8
        for (i = 10; i <= NF; i++) { sub("=", " ", $i); print $i }
    }' >>paged
    # The page gives the usual value of one that only a few presets alter.
    for usual in 'eval.protocol mote' 'data.masks auto' 'train.reopen_schedule true'; do
        grep -q "^${usual% *} " paged || echo "$usual" >>paged
    done
    [ -z "$(sort paged | comm -23 given -)" ]
}

settings_are_paged() {
    mote config -m "$1" --list
    all_settings | sort >paged
    [ -z "$(cut -d ' ' -f 1 "$out" | sort | comm -23 - paged)" ]
    presets=$(sed -n 's/^train.preset //p' "$out")
    for preset in $presets; do
        grep -qE "Cm (.* )?$preset( |\$)" "$man/mote-train.1"
        preset_is_paged "$1" "$preset"
    done
    choices train | grep -x -e "--method $methods"
}

# Pages that it refers to are not installed, which mandoc would remark on.
settings_page_is_sound() {
    mandoc -Tlint "$settings_page" >remarks || true
    not grep -vE 'referenced manual not found|outdated mandoc.db' remarks
}

with_mandoc() {
    if command -v mandoc >/dev/null; then check "$@"; else skip "$1" 'mandoc is not installed'; fi
}

for command in $commands; do
    with_mandoc "$command --help and its page agree" page_agrees "$command"
    check "mote-$command(1) has its sections and exit statuses" sections_are_in_order "$command"
done
check 'mote(1) lists the commands, and each has a page' commands_are_listed
check "references to mote's pages lead somewhere" references_lead_somewhere
check 'the pages name the variables that mote reads' variables_are_paged
for method in $methods; do
    check "mote.ini(5) gives every setting of $method, in every preset" settings_are_paged "$method"
done
with_mandoc 'mandoc finds no fault in mote.ini(5)' settings_page_is_sound
