# Builds, as Go modules, the programs that no package has. prepare.sh sources it.
# shellcheck shell=bash

# build_programs DIR LDFLAGS PACKAGE... builds from the module in the current folder.
# Leaving out debugging data and inlining shortens a long build.
build_programs() {
	local dir=$1 ldflags=$2
	shift 2
	GOWORK=off CGO_ENABLED=0 go build -mod=mod -buildvcs=false -tags no_btrfs,no_devmapper,no_zfs \
		-gcflags='all=-dwarf=false -l' -ldflags="-s -w $ldflags" -o "$dir/bin/" "$@"
}

build_kubernetes() {
	cd "$1"
	export GOWORK=off
	local module=k8s.io/kubernetes@v$KUBERNETES_VERSION minor=${KUBERNETES_VERSION#1.} staged package ldflags=
	go mod init kubernetes
	go mod edit -require "$module"
	# Kubernetes finds these in its own tree. Each is published as v0.MINOR.PATCH.
	for staged in $(awk '$3 ~ /^\.\/staging/ {print $1}' "$(go list -m -f '{{.GoMod}}' -mod=mod "$module")"); do
		go mod edit -replace "$staged=$staged@v0.$minor"
	done
	for package in k8s.io/component-base/version k8s.io/client-go/pkg/version; do
		ldflags+=" -X $package.gitVersion=v$KUBERNETES_VERSION -X $package.gitMajor=1 -X $package.gitMinor=${minor%.*}"
	done
	build_programs "$1" "$ldflags" k8s.io/kubernetes/cmd/{kubelet,kubeadm,kubectl,kube-{apiserver,controller-manager,scheduler,proxy}}
}

build_containerd() {
	cd "$1"
	export GOWORK=off
	local module=github.com/containerd/containerd/v2
	go mod init containerd
	go mod edit -require "$module@v$CONTAINERD_VERSION"
	build_programs "$1" "-X $module/version.Version=v$CONTAINERD_VERSION" $module/cmd/{containerd,containerd-shim-runc-v2,ctr}
}

# runc words the errors of a start, so it is as new as containerd. It is static, to run on any Debian.
build_runc() {
	cd "$1"
	export GOWORK=off
	go mod init runc
	go mod edit -require "github.com/opencontainers/runc@v$RUNC_VERSION"
	CGO_ENABLED=1 go build -mod=mod -buildvcs=false -tags seccomp,netgo,osusergo -ldflags='-s -w -extldflags -static' \
		-o bin/ github.com/opencontainers/runc
}

# replace_runtime DIR makes a copy of Debian that has the runtime which was built here.
replace_runtime() {
	cp -al "$plain_debian/." "$1"
	cp --remove-destination "$containerd"/bin/* "$1/usr/bin"
	cp --remove-destination "$runc/bin/runc" "$1/usr/sbin"
}
