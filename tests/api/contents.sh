#!/bin/sh
# libmote holds nothing that its public functions cannot reach.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

libraries=$MOTE_BUILD_DIR/.libs

# Follows each object's undefined symbols, from those that define a public function.
every_object_is_reached() {
    nm -A -P -g "$libraries/libinternal.a" | awk '
        function reach(object,    count, names, i) {
            if (object == "" || object in reached) return
            reached[object]
            count = split(needs[object], names)
            for (i = 1; i <= count; i++) reach(home[names[i]])
        }
        $3 == "U" { needs[$1] = needs[$1] " " $2; next }
        $3 ~ /[TDRB]/ && $2 !~ /^__/ { home[$2] = $1; example[$1] = $2 }
        $2 ~ /^mote_/ { is_public[$1] }
        END {
            for (object in is_public) reach(object)
            for (object in example) if (!(object in reached))
                print object, "defines", example[object] "; list it in libcommand_la_SOURCES"
            if (home["mote_version"] == "") print "no symbols were read"
        }' >"$err"
    [ ! -s "$err" ]
}

# Within an object, the linker leaves out what only the command calls.
no_function_is_spare() {
    nm "$libraries/libmote.so" >"$out"
    prints ' output_open$'
    ! grep -w output_abandon_all "$out"
}

check 'a public function reaches each of its objects' every_object_is_reached
check "it lacks the functions that are the command's alone" no_function_is_spare
