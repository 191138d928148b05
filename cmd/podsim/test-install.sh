#!/bin/sh
# Installs podsim outside the checkout in both of the ways that users do, and runs its catalog with each.
set -eu
checkout=$(git rev-parse --show-toplevel)
commit=$(git rev-parse HEAD)
module=$(go list -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

check() {
	"$1" version | tee version.txt
	if grep -q devel version.txt; then
		echo "$1 does not know its version" >&2
		exit 1
	fi
	"$1" run --fail-on-skip >catalog.txt || { cat catalog.txt; exit 1; }
	tail -n 1 catalog.txt
}

echo "With go install, from a local git URL:"
git init --quiet --bare --initial-branch=main origin.git
git -C "$checkout" push --quiet "$work/origin.git" "$commit:refs/heads/main"
# The dependencies come from the module cache, where the checkout's go.sum has vouched for them.
go -C "$checkout" mod download
env GOBIN="$work/bin" GOPRIVATE="$module" GOSUMDB=off GIT_ALLOW_PROTOCOL=file GIT_CONFIG_COUNT=1 \
	GIT_CONFIG_KEY_0="url.file://$work/origin.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
	go install "$module/cmd/podsim@$commit"
check bin/podsim

echo "From the release archive:"
# The usual build flags let it share the build cache. Set RELEASE_BUILD to check a release's own.
make --silent -C "$checkout" -f cmd/podsim/release.mk dist DIST="$work" RELEASE_BUILD="${RELEASE_BUILD:-go build -buildvcs=true}"
shasum -a 256 --check podsim-*.sha256
tar -xzf podsim-*.tar.gz
check podsim-*/podsim
