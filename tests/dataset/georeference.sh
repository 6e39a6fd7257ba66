#!/bin/sh
# A dataset's place on the map, on its way through runs, models and edits.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

placed='.georeference == {latitude: 46.5, longitude: -91.25, altitude: 160}'

# mapped [MEMBERS]: a COLMAP dataset in "site", with more members in its coordinates.json.
mapped() {
    copy "$MOTE_SOURCE_DIR/tests/dataset/layouts/cases/vggt-stretched" site
    echo "{\"up\": [0, 0, 1], \"georeference\": \"WGS84 46.5 -91.25 160\"${1:-}}" \
        >site/sparse/0/coordinates.json
}

models_carry_it() {
    mapped
    info_is site "$placed and .metric"
    mote train site -c "$small" -o run --steps 0
    grep -qx 'georeference = WGS84 46.5 -91.25 160' run/config.ini
    info_is run/model.ply "$placed"
    rm -r site
    for format in spz glb sog; do
        mote export run -o model.$format
        info_is model.$format "$placed"
    done
    mote convert model.spz -o moved.ply --scale 2 --translate 1,2,3
    grep -aqx 'comment Map zero: 1 2 3' moved.ply
    grep -aqx 'comment Map axes: 2 -*0 -*0 -*0 -*0 2' moved.ply
    mote convert moved.ply -o nowhere.ply --epsg none
    info_is nowhere.ply '.georeference == null'
}

a_moved_model_loses_it() {
    mapped ', "witness": {"photo": "p0.png", "position": [100, 0, 0]}'
    info_is site '.georeference == null and (.metric | not)'
    says 'coordinates.json is ignored, because the model has moved'
}

a_wrong_file_is_refused() {
    mapped ', "metres": "yes"'
    refuses 1 'coordinates.json: "metres" must be true or false' info site
}

check 'models carry their place on the map' models_carry_it
check 'a model that another program has moved loses it' a_moved_model_loses_it
check 'a wrong coordinates.json is refused' a_wrong_file_is_refused
