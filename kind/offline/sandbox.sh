#!/usr/bin/env bash
# sandbox.sh STATE COMMAND [ARG...] is the first process in run.sh's namespaces.
set -euo pipefail
[[ $$ == 1 ]] || { echo "sandbox.sh is for run.sh alone" >&2; exit 2; }
source "$(dirname "$0")/common.sh"
state=$1
shift

mount_own_cgroups() {
	local controllers dir
	umount -R /sys/fs/cgroup
	mount -t sysfs sysfs /sys
	mount -t tmpfs tmpfs /sys/fs/cgroup
	while IFS=: read -r _ controllers _; do
		dir=${controllers#name=}
		dir=/sys/fs/cgroup/${dir:-unified}
		mkdir "$dir"
		case $controllers in
		'') mount -t cgroup2 cgroup2 "$dir" ;;
		name=*) mount -t cgroup -o "none,$controllers" cgroup "$dir" ;;
		*) mount -t cgroup -o "$controllers" cgroup "$dir" ;;
		esac
	done </proc/self/cgroup
}

shield_the_host() {
	# In this order net.*, which belongs to the namespace, stays writable.
	mount --bind /proc/sys /proc/sys
	mount --bind /proc/sys/net /proc/sys/net
	mount -o remount,bind,ro /proc/sys
	# Docker writes to /etc, /run and /opt whatever its flags say, and makes /lib/modules for kind.
	for dir in /etc /opt /usr/lib; do
		mkdir -p "$state/upper$dir" "$state/work$dir"
		mount -t overlay -o "lowerdir=$dir,upperdir=$state/upper$dir,workdir=$state/work$dir" overlay $dir
	done
	mount -t tmpfs tmpfs /run
	mkdir -p /usr/lib/modules
	rm -rf /etc/resolv.conf /etc/docker
	echo 'nameserver 127.0.0.1' >/etc/resolv.conf
	echo '127.0.0.1 localhost' >/etc/hosts
	ip link set lo up
	mount --make-rshared /
}

start_docker() {
	dockerd --data-root "$state/docker" --storage-driver overlay2 --exec-opt native.cgroupdriver=cgroupfs \
		--add-runtime "owncaps=$here/runc.sh" --default-runtime owncaps >"$state/dockerd.log" 2>&1 &
	local daemon=$!
	until docker info >/dev/null 2>&1; do
		kill -0 $daemon 2>/dev/null || { tail -n 20 "$state/dockerd.log" >&2; die "Docker did not start"; }
		sleep 0.3
	done
	docker load -q -i "$node/image.tar" >/dev/null
}

export PATH=$engine/usr/bin:$engine/usr/sbin:$PATH:$kubernetes/bin
export DOCKER_HOST=unix:///run/docker.sock DOCKER_CONFIG=$state/client PODSIM_KIND_IMAGE=$image GOPROXY=off
unset DOCKER_CONTEXT KUBECONFIG
mount_own_cgroups
shield_the_host
start_docker
"$@"
