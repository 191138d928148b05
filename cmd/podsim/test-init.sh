#!/bin/sh
# Does what a maintainer would in a kubebuilder project on controller-runtime v0.19, and edits nothing that podsim writes.
set -eu
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go -C "$checkout" build -o "$work/podsim" ./cmd/podsim
cp -R "$checkout/docs/examples/backup-operator" "$work/project"
cd "$work/project"
go mod download

# expect STATUS TEXT ARG... runs podsim, which must exit with that status and print that text.
expect() {
	wanted=$1 text=$2 status=0
	shift 2
	"$work/podsim" "$@" >"$work/output" 2>&1 || status=$?
	if [ "$status" != "$wanted" ] || ! grep -qF -- "$text" "$work/output"; then
		cat "$work/output"
		echo "podsim $* exited with $status; it should exit with $wanted and print: $text" >&2
		exit 1
	fi
	echo "podsim $*: $(grep -F -m 1 -- "$text" "$work/output")"
}

# change SED-SCRIPT edits the controller.
change() {
	controller=internal/controller/backup_controller.go
	sed "$1" "$controller" >"$work/changed"
	if cmp -s "$work/changed" "$controller"; then
		echo "$1 changes nothing in $controller" >&2
		exit 1
	fi
	cp "$work/changed" "$controller"
}

expect 0 'wrote podsim/target.yaml' init
expect 0 'no mistakes' lint podsim
expect 0 '1 passed' run podsim
expect 1 'FAIL  no-panic' explore --fail-fast
expect 1 'controller.outcome' run podsim-findings

echo "With the bug mended:"
change 's/code := pod.Status.ContainerStatuses.*/code := 1/'
expect 0 '1 passed' run podsim-findings
expect 0 ': 0 findings' explore --runs 100 --out "$work/findings"

echo "With a Reconcile that does nothing:"
change 's/var backup storagev1.Backup$/return ctrl.Result{}, nil; &/'
expect 1 'was not as expected' run podsim
