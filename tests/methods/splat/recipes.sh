#!/bin/sh
# The presets, and the options of splatfacto that no preset turns on.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

# short RUN [OPTION]...: 30 steps that refine in every fifth.
short() {
    mote train "$scene" --steps 30 -s splat.warmup_length=0 -s splat.refine_every=5 \
        -s train.log_every=1 -o "$@"
}

# resumes_exactly [OPTION]...
resumes_exactly() {
    short whole "$@"
    metrics_are whole 'last.size > first.size'
    for step in 5 6 13; do
        short run --continue --stop-at "$step" "$@"
    done
    mote resume run
    same_model run whole
    same_metrics run whole
}

# option_matters SETTING
option_matters() {
    short plain -p splatfacto -s splat.reset_alpha_every=0
    resumes_exactly -p splatfacto -s splat.reset_alpha_every=0 "$@"
    other_model run plain
}

keeps_to_the_cap() {
    short run -p "$1" -s splat.max_gs_num=110
    metrics_are run 'map(.size) | max == 110'
    says 'growth stops at the cap of 110 splats'
}

same_for_any_groups_and_bands() {
    short run -p "$1" -s device.kernels=gpu
    export MOTE_KERNEL_CACHE=0 # these programs are hardly used again
    short other -p "$1" -s device.kernels=gpu -s device.max_group_size="$small_groups" \
        -s memory.max_pairs=50
    same_model run other
}

own_recipe_learns_sooner() {
    make_scene data --views 25 --points 400
    mote train data -o theirs -p splatfacto -s splat.scale_schedule=true --steps 300
    mote train data -o ours --steps 300
    metrics_are ours "last.psnr > $(jq -s last.psnr theirs/metrics.jsonl) + 1.5"
}

antialiasing_travels_with_the_model() {
    short run -s splat.rasterize_mode=antialiased
    grep -aq '^comment SplatRenderMode: mip$' run/model.ply
    mote eval run/model.ply --data "$scene" --json
    metrics_are run "last.psnr - $(jq .psnr "$out") | fabs < 1e-4"
    mote eval run/model.ply --data "$scene" --json -s splat.rasterize_mode=classic
    metrics_are run "last.psnr - $(jq .psnr "$out") | fabs > 0.01"
}

inria_scores_as_its_paper_does() {
    short run -p inria
    mote eval run --json
    json '.protocol | .name == "inria" and .ssim_padding == "zeros" and .departures == []'
}

starts_from_a_file() {
    # A new run learns its own vignetting, which a file records.
    short first -s splat.learn_vignetting=false
    mote train "$scene" -o second --steps 0 -s splat.init_file=first/model.ply
    same_model first second
    short third -s splat.init_file=first/model.ply -s splat.sh_degree=1 --stop-at 9 \
        -s splat.learn_vignetting=false
    says 'harmonics above splat.sh_degree = 1 are dropped'
    metrics_are third "first.loss < $(jq -s first.loss first/metrics.jsonl) / 1.2"
    mote train "$scene" -o wider --steps 0 -s splat.init_file=third/model.ply
    mote eval third --json
    metrics_are wider "last.psnr - $(jq .psnr "$out") | fabs < 1e-4"
    # The file is read once.
    rm first/model.ply
    mote resume third
}

starts_from_solid_and_flat_splats() {
    {
        printf 'ply\nformat ascii 1.0\nelement vertex 3\n'
        printf 'property float %s\n' opacity scale_0 scale_1 scale_2 x y z f_dc_0 f_dc_1 f_dc_2 \
            rot_0 rot_1 rot_2 rot_3
        echo end_header
        printf '%s -3 -3 0 0 0 1 1 1 1 0 0 0\n' 'inf -3' '0 -inf' 'nan -3'
    } >start.ply
    mote train "$scene" -o run --steps 0 -s splat.init_file=start.ply
    says 'left out 1 splats'
    info_is run '.splats == 2'
}

starting_file_is_pinned() {
    short first
    cp first/model.ply start.ply
    short run -p splatfacto -s splat.init_file=start.ply --stop-at 3 --continue
    # A reset of its opacities would show.
    metrics_are run "last.loss < $(jq -s first.loss first/metrics.jsonl) / 1.2"
    short run -p splatfacto -s splat.init_file=start.ply --continue
    (cd first && mote train -c ../run/config.ini -o ../replay)
    same_model run replay
    cp run/model.ply start.ply
    refuses 1 'start.ply is not the file that' train -c run/config.ini -o other
    mote train -c run/config.ini -o other --accept-changed-data --stop-at 0
}

# refuses_file STATUS PATTERN FILE [OPTION]...
refuses_file() {
    wanted=$1 pattern=$2 file=$3
    shift 3
    attempt train "$scene" -o run -s splat.init_file="$file" "$@"
    [ "$status" -eq "$wanted" ]
    says "$pattern"
    [ ! -e run ]
}

bad_starting_files_are_named() {
    short first
    refuses_file 1 'absent.ply' absent.ply
    head -c 3000 first/model.ply >cut.ply
    refuses_file 1 'cut.ply' cut.ply
    refuses_file 2 'model.ply has [0-9]+ splats, but the cap is 7; raise' first/model.ply \
        -s splat.max_gs_num=7
    cp first/model.ply spoilt.ply
    overwrite spoilt.ply $(($(wc -c <spoilt.ply) - 4)) "$(printf '\377\377\377\177')"
    short run -s splat.init_file=spoilt.ply
    says 'spoilt.ply: left out 1 splats'
}

start_quickly
prepare make_scene "$scene"
for preset in default draft best splatfacto-mcmc inria; do
    check "$preset grows, and resumes exactly" resumes_exactly -p "$preset"
done
check 'splatfacto-big grows, and resumes exactly' resumes_exactly -p splatfacto-big \
    -s splat.reset_alpha_every=0
check 'antialiasing matters, and resumes exactly' option_matters -s splat.rasterize_mode=antialiased
check 'scale regularisation matters, and resumes exactly' option_matters \
    -s splat.use_scale_regularization=true -s splat.max_gauss_ratio=1
for preset in default splatfacto-mcmc; do
    check "$preset keeps to a cap" keeps_to_the_cap "$preset"
    check "$preset gives the same bytes for any groups and bands" same_for_any_groups_and_bands "$preset"
done
check 'the default recipe learns sooner than splatfacto' own_recipe_learns_sooner
check 'a model file records antialiasing' antialiasing_travels_with_the_model
check 'the inria preset takes its protocol' inria_scores_as_its_paper_does
check 'a run starts from a splat file' starts_from_a_file
check 'solid and flat splats can be started from' starts_from_solid_and_flat_splats
check 'that file is found again, and checked, in a replay' starting_file_is_pinned
check 'bad starting files are named' bad_starting_files_are_named
