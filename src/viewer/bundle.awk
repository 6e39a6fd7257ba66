# Prints a page with each line "@include FILE" replaced by that file. A script comes after the
# modules that it imports, each once and all in one scope, so their top-level names must differ.
# usage: awk -f bundle.awk PAGE

function beside(file, name) {
    sub(/[^\/]*$/, "", file)
    return file name
}

function include(file,    name, line, status, is_import) {
    name = file
    sub(/.*\//, "", name)
    if (name in included)
        return
    included[name]
    while ((status = getline line < file) > 0) {
        is_import = is_import || line ~ /^import /
        if (!is_import) {
            sub(/^export /, "", line)
            print line
        } else if (match(line, /"[^"]*";$/)) {
            include(beside(file, substr(line, RSTART + 1, RLENGTH - 3)))
            is_import = 0
        }
    }
    if (status < 0) {
        print "cannot read " file > "/dev/stderr"
        exit 1
    }
}

$1 == "@include" {
    include(beside(FILENAME, $2))
    next
}

{ print }
