#!/bin/sh
# Spoils each kernel in turn, and expects the check that covers it to fail.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

# catches FAMILY CHECK PROGRAM KERNEL: some of its work-items do nothing, or with barriers, a group.
catches() {
    own_kernels
    file=kernels/$3_$1.cl
    [ -f "$file" ] || file=kernels/$3.cl
    idlers='get_global_id(0) % 3 == 0'
    if grep -qE 'barrier|\<local ' "$file"; then
        idlers='get_group_id(0) == 0'
    fi
    name=$4
    grep -q "KERNEL $name(" "$file" || name=name # the parameter of a macro that defines it
    edit "$file" "/KERNEL $name(/,/^ *{/s/^ *{/& if ($idlers) return;/"
    attempt selftest "$2" -q -s device.kernels="$1"
    echo "$status" >>"$work/statuses"
    # Wrong indices can bring a CPU's runtime down.
    [ "$status" -eq 3 ] || [ "$status" -gt 128 ]
    not prints 'cannot build'
}

for family in gpu cpu; do
    prepare mote selftest --json --checks-only -s device.kernels=$family
    jq -r '.families[] | .family as $family | .checks[] | .name as $check | .kernels[] |
        "\($family) \($check) \(.program) \(.name)"' "$out" >>"$work/kernels"
done
while read -r family covering source kernel; do
    check "a fault in $kernel of $source, $family, is caught" \
        catches "$family" "$covering" "$source" "$kernel"
done <"$work/kernels"
sort -n "$work/statuses" | uniq -c | awk '{ print "# " $1 " ended with status " $2 }'
