# Settings and helpers that the offline scripts share. Source it; do not run it.
# shellcheck shell=bash

KUBERNETES_VERSION=${PODSIM_KUBERNETES_VERSION:-1.34.3}
# kubeadm's etcd manifest needs 3.6; Debian and conda-forge stop at 3.4.
ETCD_VERSION=3.6.17
DEBIAN_SUITE=bookworm
# Those of kind's stock image. A node of 1.34 has Debian's instead.
CONTAINERD_VERSION=2.3.4
RUNC_VERSION=1.4.3

# conda-forge stops at 1.34, and later kubelets need a newer containerd than Debian has.
from_source() { [[ $KUBERNETES_VERSION =~ ^1\.([0-9]+)\. ]] && ((BASH_REMATCH[1] > 34)); }

PATH=$PATH:/usr/sbin:/sbin
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${PODSIM_OFFLINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/podsim/offline}

engine=$cache/engine
kubernetes=$cache/kubernetes-$KUBERNETES_VERSION
etcd=$cache/etcd-$ETCD_VERSION
containerd=$cache/containerd-$CONTAINERD_VERSION
runc=$cache/runc-$RUNC_VERSION
plain_debian=$cache/debian-$DEBIAN_SUITE
debian=$plain_debian
runtime=
if from_source; then
	runtime=-containerd-$CONTAINERD_VERSION-runc-$RUNC_VERSION
	debian+=$runtime
fi
kind_version=$(cd "$here" && go list -m -f '{{.Version}}' sigs.k8s.io/kind)
# The image is rebuilt whenever anything that goes into it changes.
recipe=$({ echo "$kind_version $ETCD_VERSION$runtime"; cat "$here"/assemble.sh "$here"/node/*; } | sha256sum | cut -c1-12)
image=podsim-node:v$KUBERNETES_VERSION-$recipe
node=$cache/node-$KUBERNETES_VERSION-$recipe

say() { echo "offline: $*" >&2; }
die() { say "$*"; exit 2; }
