//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

// A node shares its memory, disk and process table with the host, so none of them may really run out. Instead, what the
// kubelet reads of them is covered, in the node's mount namespace alone.

const (
	// What is left of each, well under the kubelet's thresholds.
	memoryLeft = protocol.MemoryThreshold / 5
	diskLeft   = protocol.DiskThreshold / 10
	pidsLeft   = protocol.PIDThreshold / 2

	smallDisk = protocol.RunDir + "/disk"
	kibibyte  = 1 << 10
)

var memTotal = regexp.MustCompile(`MemTotal:.*`)

// setGauges makes those read low whose resource is short, and the others true.
func setGauges(isShort func(resource string) bool) error {
	return errors.Join(
		cover("/proc/meminfo", isShort("memory"), lowMeminfo),
		cover("/proc/loadavg", isShort("pid"), highLoadavg),
		pointDiskLink(isShort("disk")),
	)
}

// cover mounts a file of its own over path and keeps it up to date, or takes it away.
func cover(path string, wanted bool, content func(now string) (string, error)) error {
	own := filepath.Join(protocol.RunDir, filepath.Base(path))
	if !wanted {
		if !isSameFile(own, path) {
			return nil
		}
		return syscall.Unmount(path, syscall.MNT_DETACH)
	}
	now, err := os.ReadFile(path) //nolint:gosec // It is one of two constants.
	if err != nil {
		return err
	}
	text, err := content(string(now))
	if err != nil {
		return err
	}
	if isSameFile(own, path) {
		return overwrite(own, text)
	}
	if err := os.WriteFile(own, []byte(text), 0o644); err != nil { //nolint:gosec // Anyone may read what it covers.
		return err
	}
	return syscall.Mount(own, path, "", syscall.MS_BIND, "")
}

// overwrite never shows a reader an empty file. The text must be as long as what it replaces.
func overwrite(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0) //nolint:gosec // It is the agent's own.
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

func isSameFile(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// lowMeminfo gives the machine little more memory than the node uses.
func lowMeminfo(now string) (string, error) {
	used, err := workingSet("/sys/fs/cgroup")
	return memTotal.ReplaceAllString(now, fmt.Sprintf("MemTotal: %14d kB", (used+memoryLeft)/kibibyte)), err
}

// workingSet is the memory that a kubelet counts as used, on either version of cgroups.
func workingSet(root string) (int64, error) {
	usage, stat, key := "memory.current", "memory.stat", "inactive_file"
	if !exists(filepath.Join(root, usage)) {
		usage, stat, key = "memory/memory.usage_in_bytes", "memory/memory.stat", "total_inactive_file"
	}
	used, errUsed := readNumber(filepath.Join(root, usage), "")
	inactive, errInactive := readNumber(filepath.Join(root, stat), key+" ")
	return max(0, used-inactive), errors.Join(errUsed, errInactive)
}

// highLoadavg counts nearly as many tasks as the kernel allows.
func highLoadavg(string) (string, error) {
	pids, errPIDs := readNumber("/proc/sys/kernel/pid_max", "")
	threads, errThreads := readNumber("/proc/sys/kernel/threads-max", "")
	return fmt.Sprintf("0.00 0.00 0.00 1/%d 1\n", min(pids, threads)-pidsLeft), errors.Join(errPIDs, errThreads)
}

// readNumber returns what follows a prefix on the first line that has it.
func readNumber(path, prefix string) (int64, error) {
	text, err := os.ReadFile(path) //nolint:gosec // It is one of the kernel's.
	if err != nil {
		return 0, err
	}
	for line := range strings.Lines(string(text)) {
		if number, ok := strings.CutPrefix(line, prefix); ok {
			return strconv.ParseInt(strings.TrimSpace(number), 10, 64)
		}
	}
	return 0, fmt.Errorf("%s has no line %q", path, prefix)
}

// mountSmallDisk comes before the kubelet starts, since it knows only the file systems that it finds then.
func mountSmallDisk() error {
	if exists(smallDisk + "/kubelet") {
		return nil
	}
	if err := os.MkdirAll(smallDisk, 0o700); err != nil {
		return err
	}
	if err := syscall.Mount("tmpfs", smallDisk, "tmpfs", 0, fmt.Sprint("size=", diskLeft)); err != nil {
		return err
	}
	return os.Mkdir(smallDisk+"/kubelet", 0o700)
}

// pointDiskLink has the kubelet measure the small disk, or its own. Its files stay where they are.
func pointDiskLink(short bool) error {
	target := "/var/lib/kubelet"
	if short {
		target = smallDisk + "/kubelet"
	}
	if now, _ := os.Readlink(protocol.DiskLink); now == target {
		return nil
	}
	next := fmt.Sprint(protocol.DiskLink, ".", os.Getpid())
	if err := os.Symlink(target, next); err != nil {
		return err
	}
	return os.Rename(next, protocol.DiskLink)
}
