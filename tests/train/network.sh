#!/bin/sh
# Two ranks on two hosts, which are namespaces of this test's own, joined by a veth pair.
if [ "${1:-}" != --inside ]; then
    set -- unshare --user --map-root-user --net --uts
    if "$@" ip link add near type veth peer name far 2>/dev/null; then
        exec "$@" "$0" --inside
    fi
fi
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

if [ "$1" != --inside ] || ! use_mpi || ! "$launcher" --version 2>&1 | grep -q 'Open MPI'; then
    skip 'ranks over a network' 'it needs Open MPI, ip, and leave to make network namespaces'
    exit
fi
start_quickly

# Open MPI starts its daemon on the far host through this, in place of ssh.
cat >"$work/remote-shell" <<'EOF'
#!/bin/sh
shift
exec nsenter --target "$FAR_HOST" --net --uts sh -c "$*"
EOF
cat >"$work/rank" <<EOF
#!/bin/sh
echo \$\$ >"pid-\$(hostname)"
LD_PRELOAD='$preload' exec '$program' "\$@"
EOF
chmod +x "$work/remote-shell" "$work/rank"
unset OMPI_MCA_plm OMPI_MCA_osc
export OMPI_MCA_btl=self,tcp OMPI_MCA_plm_rsh_agent="$work/remote-shell" MOTE_MPI_TIMEOUT=3

on_far_host() { nsenter --target "$FAR_HOST" --net --uts "$@"; }
is_far_host() { [ "$(cat "/proc/$FAR_HOST/comm")" = tail ]; }

# The far host lasts as long as this script, and the pair as long as both hosts.
make_hosts() {
    unshare --net --uts tail --pid=$$ -f /dev/null >/dev/null 2>&1 &
    pid=$!
    export FAR_HOST=$pid
    await is_far_host
    hostname near
    on_far_host hostname far
    ip link add near type veth peer name far netns "$FAR_HOST"
    ip address add 192.0.2.1/24 dev near
    on_far_host ip address add 192.0.2.2/24 dev far
    for link in lo near; do ip link set "$link" up; done
    for link in lo far; do on_far_host ip link set "$link" up; done
}

# on_both ARGUMENT...: starts the job, as $pid.
on_both() {
    timeout 300 "$launcher" --host 192.0.2.1,192.0.2.2 --bind-to none "$work/rank" "$@" \
        >"$out" 2>"$err" </dev/null &
    pid=$!
}

batch() { "$@" "$scene" -c "$small" -s train.batch=4 -s train.log_every=1; }
has_reached() { grep -qsE "\"step\": *$2," "$1/metrics.jsonl"; }
has_ended() { [ ! -e "/proc/$1" ] || grep -q '^State:.Z' "/proc/$1/status"; }

# Rank 0 is held up at a checkpoint for longer than any rank's timeout, which is no cut.
the_bytes_are_those_of_one() {
    batch mote train -o one --steps 10
    mkfifo gate
    export SHIM_MATCH='rename */checkpoints/*' SHIM_LOG=gate
    batch on_both train -o two --steps 10
    await says 'ranks: 2'
    sleep 9
    not has_reached two 10
    exec 3<>gate
    wait "$pid"
    [ "$(ip -json -statistics link show near | jq '.[0].stats64.rx.bytes')" -gt 100000 ]
    same_model one two
    same_metrics one two
}

# The far end falls silent, with no word to the near one. No checkpoint is due.
a_cut_ends_the_job() {
    batch on_both train -o run --steps 999999 -s checkpoint.every=999999
    await has_reached run 5
    on_far_host ip link set far down
    await has_ended "$(cat pid-near)"
    await has_ended "$(cat pid-far)"
    # The launcher would wait for its far daemon until TCP gave up.
    on_far_host ip link set far up
    reap
    [ "$status" -ne 0 ]
    [ "$status" -ne 124 ]
    says '^mote: the ranks have lost contact for 3 seconds.*mote resume run'
    info_is run '.state == "failed" and .step >= 5'
    end=$(($(jq .step "$out") + 3))
    mote resume run --stop-at "$end"
    batch mote train -o one --steps 999999 --stop-at "$end"
    same_model run one
}

prepare make_hosts
prepare make_scene "$scene"
check 'two hosts give the bytes of one process, however long one waits' the_bytes_are_those_of_one
check 'a cut link ends the job, with a checkpoint of its last step' a_cut_ends_the_job
