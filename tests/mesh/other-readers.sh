#!/bin/sh
# Khronos's validator passes each kind of GLB, and assimp reads each format. It needs assimp, and
# npm, which fetches the version of the validator below.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
version=2.0.0-dev.3.10
learnt=$work/learnt

mesh() { mote export "$learnt" --mesh --resolution 48 -o "$@"; }

is_valid() {
    mesh a.glb "$@"
    NODE_PATH=$work/node_modules node -e '
        require("gltf-validator").validateBytes(new Uint8Array(require("fs").readFileSync("a.glb")))
            .then(report => console.log(JSON.stringify(report.issues)))' >"$out"
    cat "$out"
    json '.numErrors + .numWarnings == 0'
}

# assimp_reads FILE [TEXTURE]
assimp_reads() {
    mesh "$1"
    mote info "$1" --json
    faces=$(jq .faces "$out")
    assimp info "$1" --raw >"$out"
    prints "^Faces: +$faces\$"
    prints "${2:-.}"
}

prepare npm install --silent --no-audit --prefix "$work" "gltf-validator@$version"
prepare "$MOTE_BUILD_DIR/tests/mesh/photograph-balls" "$work/balls"
prepare mote train "$work/balls" -o "$learnt" -p draft --steps 300 -s splat.num_random=600
check 'a textured GLB is valid' is_valid
check 'so is one with colours at its vertices' is_valid --texture none
check 'assimp reads a GLB and its texture' assimp_reads a.glb 'Textures \(embed.\): +1'
check 'assimp reads an OBJ and its texture' assimp_reads 'a b.obj' "'a b.obj.jpg'"
check 'assimp reads a PLY' assimp_reads a.ply
check 'assimp reads an STL' assimp_reads a.stl
