#!/usr/bin/env bash
# Fills the cache with a Docker engine and a kind node image, both made from
# packages or, where there are none, from source. Parts that are already there
# are kept. This is the only script that uses the network.
set -euo pipefail
source "$(dirname "$0")/common.sh"
source "$here/source.sh"

# cached DIR FUNCTION fills DIR by calling FUNCTION, unless that was done before.
cached() {
	local dir=$1 make=$2 began=$SECONDS
	[[ -e $dir.done ]] && return
	rm -rf "$dir"
	mkdir -p "$dir"
	say "making $(basename "$dir")"
	# Not under `if` or `||`, either of which would switch off errexit inside.
	("$make" "$dir") >"$dir.log" 2>&1 &
	wait $! || { tail -n 20 "$dir.log" >&2; die "could not make $dir; the log is $dir.log"; }
	touch "$dir.done"
	say "made $(basename "$dir") in $((SECONDS - began)) s"
}

install_host_packages() {
	local package missing=() needed=(debootstrap iptables iproute2 jq gcc libc6-dev libdevmapper1.02.1 libseccomp2)
	! from_source || needed+=(libseccomp-dev pkg-config)
	for package in "${needed[@]}"; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
	done
	[[ ${#missing[@]} == 0 && -e $engine.done ]] && return
	say "installing ${missing[*]:-nothing new} with apt-get"
	# A source that the machine cannot reach fails the update, not the install.
	apt-get -qq update >/dev/null 2>&1 || true
	DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 install --no-install-recommends -y "${missing[@]}" >/dev/null
}

# The engine is unpacked, not installed, so that no service appears on the host.
make_engine() {
	cd "$1"
	apt-get download docker.io containerd runc tini
	for deb in *.deb; do dpkg-deb -x "$deb" .; done
	rm ./*.deb
	ln -sf tini-static usr/bin/docker-init
}

make_kubernetes() {
	if from_source; then
		build_kubernetes "$1"
		return
	fi
	rmdir "$1"
	micromamba create -y -q -p "$1" --override-channels -c conda-forge \
		"kubernetes-server=$KUBERNETES_VERSION" "kubernetes-client=$KUBERNETES_VERSION"
}

make_etcd() {
	cd "$1"
	cp "$here/node/etcd.go.txt" main.go
	export GOWORK=off GOFLAGS=-mod=mod CGO_ENABLED=0
	go mod init etcd
	go get "go.etcd.io/etcd/server/v3@v$ETCD_VERSION"
	go build -ldflags='-s -w' -o etcd .
}

# No dbus: with it, every node would take its machine ID from the image.
make_debian() {
	local packages=systemd,conntrack,iptables,iproute2,ethtool,util-linux,mount,kmod,procps,libseccomp2,jq
	packages+=,containerd,runc,containernetworking-plugins
	unshare --mount --pid --fork --mount-proc \
		debootstrap --variant=minbase --include="$packages" "$DEBIAN_SUITE" "$1"
	rm -rf "$1"/var/cache/apt/* "$1"/var/lib/apt/lists/* "$1"/usr/share/{doc,man,locale,info}
}

make_node() {
	(cd "$here" && go mod download sigs.k8s.io/kind)
	unshare --mount --net --pid --fork --kill-child --mount-proc "$here/assemble.sh" "$1"
}

[[ -e $engine.done && -e $node.done ]] && exit
[[ $EUID == 0 ]] || die "needs root, to make namespaces and a root filesystem"
[[ $(uname -m) == x86_64 ]] || die "supports only x86-64"
for tool in apt-get micromamba go; do
	command -v $tool >/dev/null || die "needs $tool"
done

mkdir -p "$cache"
exec 9>"$cache/lock"
flock 9

cached "$etcd" make_etcd &
jobs=($!)
cached "$kubernetes" make_kubernetes &
jobs+=($!)
install_host_packages
cached "$engine" make_engine
cached "$plain_debian" make_debian
if from_source; then
	cached "$containerd" build_containerd
	cached "$runc" build_runc
	cached "$debian" replace_runtime
fi
for job in "${jobs[@]}"; do wait "$job"; done
cached "$node" make_node
# Images from older recipes are most of a gigabyte each.
find "$cache" -maxdepth 1 -name "node-$KUBERNETES_VERSION-*" ! -name "$(basename "$node")*" -exec rm -rf {} +
