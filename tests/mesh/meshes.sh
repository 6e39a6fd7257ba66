#!/bin/sh
# Meshes of splats, as a user makes, describes and draws them.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
balls=$work/balls
learnt=$work/learnt

mesh() { mote export "$learnt" --resolution 32 "$@"; }

# The balls reach from 2 to 4.6 along x, and have a volume of 4.4. So few splats lie within them.
is_balls='.non_manifold_edges == 0 and (.bounds | (.min[0] - 2 | fabs) + (.max[0] - 4.6 | fabs) < 0.4)'

each_format_holds_the_mesh() {
    mesh -o a.stl --close-holes
    info_is a.stl "$is_balls"' and .open_edges == 0 and .volume > 2 and .volume < 5'
    mesh -o a.ply --mesh
    mesh -o a.ply --mesh --faces 0.2k
    info_is a.ply "$is_balls"' and .vertex_colours and .faces > 150 and .faces <= 200'
    echo mine >a.jpg
    mesh -o a.obj --texture 256
    info_is a.obj "$is_balls"' and .texture == [256, 256]'
    mesh -o a.obj --texture 512
    info_is a.obj '.texture == [512, 512]'
    mesh -o a --format obj
    [ "$(cat a.jpg)" = mine ]
    mesh -o - --format obj
    cp "$out" piped.obj
    info_is piped.obj '.vertex_colours and .texture == null'
    mesh -o a.glb --mesh --faces 100
    mesh -o a.glb --mesh
    info_is a.glb '.texture != null and .up == [0, -1, 0]'
    POCL_MAX_PTHREAD_COUNT=3 mesh -o again.glb --mesh
    cmp a.glb again.glb
    mote export "$learnt" -o a.points.ply --points 300
    grep -ax 'element vertex 300' a.points.ply
}

# The same edits put both about the same middle.
it_fits_its_splats() {
    set -- --scale 3 --recentre --translate 40,50,60
    mote export "$learnt" -o splats.glb "$@"
    mote info splats.glb --json
    middle=$(jq -c .middle "$out")
    near="[(.bounds | .min, .max), $middle] | transpose | all((.[0] + .[1]) / 2 - .[2] | fabs < 1.5)"
    mesh -o run.glb --mesh "$@"
    info_is run.glb "$near"
    mote export splats.glb -o alone.stl --resolution 24
    says 'without a dataset'
    info_is alone.stl "$near"
    mote export "$learnt" -o level.glb
    mote export level.glb -o with.ply --mesh --data "$balls" --resolution 24
    says 'turning it back'
    mote info level.glb --json
    middle=$(jq -c .middle "$out")
    info_is with.ply "[(.bounds | .min, .max), $middle] | transpose | all((.[0] + .[1]) / 2 - .[2] | fabs < 0.5)"
}

# Two views are left, whose masks hide their left halves.
masks_limit_it() {
    jq '.frames |= [.[0:3][] | .mask_path = (.file_path | sub(".png"; "-mask.png"))]' \
        "$balls/transforms.json" >"$balls/masked.json"
    set -- "$learnt/model.ply" --data "$balls/masked.json" --resolution 24
    mote export "$@" -o whole.stl -s data.masks=ignore
    mote info whole.stl --json
    area=$(jq .area "$out")
    mote export "$@" -o half.stl -s data.masks=use
    info_is half.stl ".area < 0.8 * $area"
}

an_octree_needs_no_dataset() {
    copy "$balls" copied
    mote train copied -m octree -o tree -p draft --steps 150 -s octree.num_random=600
    rm -r copied
    mote export tree -o a.stl --resolution 32
    info_is a.stl "$is_balls"
}

# pixel FILE X Y, of a PPM of 40x30
pixel() { tail -c $((3 * (1200 - 40 * $3 - $2))) "$1" | od -An -N 3 -t u1; }

# alike FIRST SECOND TOLERANCE
alike() {
    echo "$(pixel "$1" 22 14) $(pixel "$2" 22 14)" |
        awk -v most="$3" '{ for (i = 1; i <= 3; i++) if (($i - $(i + 3)) ^ 2 > most ^ 2) exit 1 }'
}

it_is_drawn_as_its_model_is() {
    mesh -o a.obj
    set -- --cameras "$balls" --channels colour,normal --format ppm
    mote render "$learnt" "$@" -o splats
    mote render a.obj "$@" -o mesh
    printf 'P6 40 30 255\n%3600s' '' | sed '2s/   /\x80\x80\xff/g' >facing.ppm
    alike splats/00003.ppm mesh/00003.ppm 25
    alike splats/normal/00003.ppm facing.ppm 60
    alike mesh/normal/00003.ppm facing.ppm 60
    mote render a.obj --orbit 2 --size 32x24 --shaded -o clay
    [ "$(png_size clay/00001.png)" = 32x24 ]
    refuses 2 'views does not apply to a mesh' render a.obj --views all -o views
}

mistakes_are_refused() {
    cp "$learnt/model.ply" own.ply
    refuses 2 'holds splats, which would be lost' export own.ply --mesh -o own.ply
    refuses 2 'holds splats, which would be lost' export "$learnt" --mesh -o "$learnt/model.ply"
    cmp own.ply "$learnt/model.ply"
    refuses 2 'faces does not apply to splats.*add --mesh' export "$learnt" -o a.glb --faces 100
    refuses 2 'min-opacity does not apply to a mesh' export "$learnt" -o a.obj --min-opacity 0.5
    refuses 2 'a.stl cannot hold a texture' export "$learnt" -o a.stl --texture 512
    refuses 2 'faces cannot be "50%"' export "$learnt" -o a.stl --faces 50%
    refuses 2 'a.spz names no format for a surface' export "$learnt" --mesh -o a.spz
    refuses 2 'shaded applies only with a mesh' render "$learnt" --orbit 1 --shaded -o frames
}

start_quickly
prepare "$MOTE_BUILD_DIR/tests/mesh/photograph-balls" "$balls"
prepare mote train "$balls" -o "$learnt" -p draft --steps 300 -s splat.num_random=600
check 'each format holds the mesh' each_format_holds_the_mesh
check 'a mesh fits its splats, from a run or a file, with a dataset or none' it_fits_its_splats
check 'what masks hide is left out' masks_limit_it
check 'an octree is meshed from its own cameras' an_octree_needs_no_dataset
check 'a mesh is drawn as its model is, with normals' it_is_drawn_as_its_model_is
check 'mistakes are refused' mistakes_are_refused
