#!/usr/bin/env bash
# assemble.sh DIR writes DIR/image.tar, a kind node image, from the cached
# parts. prepare.sh runs it in namespaces of its own.
set -euo pipefail
source "$(dirname "$0")/common.sh"
out=$1
work=$out/work
root=$work/root

# archive DIR TAG CONFIG FILE packs DIR as a one-layer image, as `docker save` would.
# GOGC trades memory for the CPU that a cluster shares with its tests.
archive() {
	local unpacked=$work/unpacked digest
	mkdir "$unpacked"
	digest=$(tar -C "$1" --numeric-owner -c . | tee "$unpacked/layer.tar" | sha256sum | cut -d' ' -f1)
	jq -n --arg layer "sha256:$digest" --argjson config "$3" '{architecture: "amd64", os: "linux",
		config: ({Env: ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "container=docker", "GOGC=400"]} + $config),
		rootfs: {type: "layers", diff_ids: [$layer]}}' >"$unpacked/config.json"
	jq -n --arg tag "$2" '[{Config: "config.json", RepoTags: [$tag], Layers: ["layer.tar"]}]' >"$unpacked/manifest.json"
	tar -C "$unpacked" -cf "$4" manifest.json config.json layer.tar
	rm -r "$unpacked"
}

# copy_libraries DIR PROGRAM... copies what the programs, named as in the node, load.
copy_libraries() {
	local dir=$1 library
	shift
	for library in $(chroot "$root" ldd "$@" | grep -oP '/\S+(?= \(0x)' | sort -u); do
		mkdir -p "$dir$(dirname "$library")"
		chroot "$root" cat "$library" >"$dir$library"
		chmod 755 "$dir$library"
	done
}

add_iptables() {
	local dir=$1 extensions=/usr/lib/x86_64-linux-gnu/xtables
	mkdir -p "$dir/usr/sbin" "$dir$(dirname $extensions)"
	cp -a "$root$extensions" "$dir$extensions"
	cp "$root/usr/sbin/xtables-nft-multi" "$dir/usr/sbin"
	copy_libraries "$dir" /usr/sbin/xtables-nft-multi $extensions/libxt_statistic.so
	for name in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "$dir/usr/sbin/$name"; done
}

# pod_image TAG writes the image that kubeadm knows by TAG.
pod_image() {
	local tag=$1 name=${1##*/} config='{}'
	name=${name%:*}
	local dir=$work/$name
	mkdir -p "$dir/usr/local/bin"
	case $name in
	coredns) return ;;
	etcd) cp "$etcd/etcd" "$dir/usr/local/bin" ;;
	pause)
		gcc -Os -static -s -o "$dir/pause" "$here/node/pause.c"
		config='{"Entrypoint": ["/pause"]}'
		sed -i "s|sandbox_image = .*|sandbox_image = \"$tag\"|" "$root/etc/containerd/config.toml"
		;;
	*)
		cp "$kubernetes/bin/$name" "$dir/usr/local/bin"
		cp "$kubernetes/bin/$name" "$root/program"
		# ldd calls a position-independent Go program static, yet it needs the loader.
		copy_libraries "$dir" /program /bin/true
		rm "$root/program"
		;;
	esac
	[[ $name != kube-proxy ]] || add_iptables "$dir"
	archive "$dir" "$tag" "$config" "$work/$name.tar"
	ctr -n k8s.io images import --all-platforms --no-unpack "$work/$name.tar"
}

preload_pod_images() {
	printf 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]\n' >"$work/containerd.toml"
	containerd --config "$work/containerd.toml" --root "$root/var/lib/containerd" &
	local daemon=$! tag
	ctr --connect-timeout 60s version
	for tag in $("$kubernetes/bin/kubeadm" config images list --kubernetes-version "v$KUBERNETES_VERSION"); do
		pod_image "$tag"
	done
	ctr oci spec | jq 'del(.process.rlimits)' >"$root/etc/containerd/cri-base.json"
	kill $daemon
	wait $daemon || true
}

add_node_files() {
	local files
	files=$(cd "$here" && go list -m -f '{{.Dir}}' sigs.k8s.io/kind)/images/base/files
	cp -r --no-preserve=mode "$files"/{etc,kind,usr} "$root"
	cp "$here"/node/{boot,kubeadm} "$root/usr/local/bin"
	chmod 755 "$root"/usr/local/bin/* "$root"/kind/bin/*
	cp "$kubernetes"/bin/{kubeadm,kubelet,kubectl} "$root/usr/bin"
	mkdir -p "$root"/{etc/kubernetes/manifests,kind/manifests,opt/cni}
	cp "$here/node/default-cni.yaml" "$root/kind/manifests"
	echo "v$KUBERNETES_VERSION" >"$root/kind/version"
	ln -s /usr/bin/containerd "$root/usr/local/bin/containerd"
	ln -sf /lib/systemd/systemd "$root/sbin/init"
	ln -s /usr/lib/cni "$root/opt/cni/bin"
	: >"$root/etc/machine-id"
	# containerd 2, which stock nodes have, looks there by default.
	printf '[plugins."io.containerd.grpc.v1.cri".registry]\n  config_path = "/etc/containerd/certs.d"\n' >>"$root/etc/containerd/config.toml"
	# Lowering an OOM score takes CAP_SYS_RESOURCE, which the sandbox may lack.
	sed -i 's/restrict_oom_score_adj = false/restrict_oom_score_adj = true/' "$root/etc/containerd/config.toml"
}

# Nothing that configures a kernel or its devices may run: they are the host's.
trim_systemd() {
	local units=$root/lib/systemd/system unit
	rm -f "$units"/{multi-user,local-fs,basic,timers}.target.wants/* "$root"/etc/systemd/system/*.wants/* \
		"$units"/sockets.target.wants/*{udev,initctl}* "$units"/sysinit.target.wants/systemd-tmpfiles-setup*
	echo DefaultEnvironment=GOGC=400 >>"$root/etc/systemd/system.conf"
	echo ReadKMsg=no >>"$root/etc/systemd/journald.conf"
	chroot "$root" systemctl enable kubelet containerd undo-mount-hacks
	for unit in systemd-{binfmt,sysctl,modules-load,udevd,udev-trigger,random-seed,pstore,remount-fs}.service \
		systemd-{timesyncd,tmpfiles-setup-dev,logind,firstboot,repart}.service kmod-static-nodes.service \
		proc-sys-fs-binfmt_misc.{mount,automount} sys-kernel-{debug,tracing,config}.mount \
		sys-fs-fuse-connections.mount dev-hugepages.mount systemd-journald-audit.socket \
		getty.target {console-getty,getty@,getty-static}.service; do
		ln -sf /dev/null "$root/etc/systemd/system/$unit"
	done
}

PATH=$engine/usr/bin:$engine/usr/sbin:$PATH
mount -t tmpfs tmpfs /run
mkdir -p "$work"
cp -a "$debian" "$root"
add_node_files
preload_pod_images
trim_systemd
archive "$root" "$image" '{"Entrypoint": ["/usr/local/bin/boot", "/sbin/init"], "StopSignal": "SIGRTMIN+3"}' "$out/image.tar"
rm -rf "$work"
