#!/usr/bin/env bash
# run.sh COMMAND [ARG...] runs the command beside a private Docker engine that
# holds a kind node image, named in $PODSIM_KIND_IMAGE. Both live in namespaces
# with no route out, and everything in them ends with the command.
set -euo pipefail
source "$(dirname "$0")/common.sh"
[[ $# -gt 0 ]] || die "usage: run.sh COMMAND [ARG...]"
[[ ! -e /sys/fs/cgroup/cgroup.controllers ]] || die "supports only hosts with cgroup v1"
"$here/prepare.sh"

state=$(mktemp -d "$cache/run.XXXXXX")
cgroups=()
sandbox=

# The sandbox sees these children of our own cgroups as its roots.
make_cgroups() {
	local controllers path parent child
	while IFS=: read -r _ controllers path; do
		controllers=${controllers#name=}
		parent=/sys/fs/cgroup/${controllers:-unified}${path%/}
		[[ -d $parent ]] || continue
		child=$parent/podsim-${state##*.}
		mkdir "$child"
		cgroups+=("$child")
		[[ $controllers != cpuset ]] || for file in cpuset.cpus cpuset.mems; do cat "$parent/$file" >"$child/$file"; done
		# By default a whole cluster would weigh as much as one busy process beside it.
		[[ ! -e $child/cpu.shares ]] || echo 8192 >"$child/cpu.shares"
	done </proc/self/cgroup
}

tear_down() {
	trap '' INT TERM
	if [[ -n $sandbox ]]; then
		# unshare waits for the namespace's first process, which takes the others with it.
		for first in $(cat "/proc/$sandbox/task/$sandbox/children" 2>/dev/null); do kill -KILL "$first"; done
		wait "$sandbox" 2>/dev/null || true
	fi
	# The command's status stands, even if something cannot be removed.
	for cgroup in "${cgroups[@]}"; do find "$cgroup" -depth -type d -delete || say "left $cgroup behind"; done
	rm -rf "$state" || say "left $state behind"
}
trap tear_down EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

make_cgroups
(
	for cgroup in "${cgroups[@]}"; do echo $BASHPID >"$cgroup/cgroup.procs"; done
	exec unshare --net --mount --pid --fork --kill-child --cgroup --uts --ipc --mount-proc --propagation private \
		"$here/sandbox.sh" "$state" "$@"
) <&0 &
sandbox=$!
wait $sandbox
