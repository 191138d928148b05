//go:build unix

package kubeletfake_test

import (
	"context"
	"flag"
	"fmt"
	"runtime"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/podsim/podsim/kubeletfake"
	"github.com/podsim/podsim/sim"
)

var scalePods = flag.Int("pods", 10_000, "the size of BenchmarkScale's smaller cluster")

const (
	podsPerNode = 100
	mebibyte    = 1 << 20
)

// BenchmarkScale brings a cluster to Running on the memory backend, and then one of ten times the
// size. Run it alone and with -benchtime 1x: the peaks are the whole process's.
func BenchmarkScale(b *testing.B) {
	for b.Loop() {
		small, large := fill(b, *scalePods), fill(b, 10**scalePods)
		report := func(unit string, small, large float64) {
			b.ReportMetric(small, "small-"+unit)
			b.ReportMetric(large, "large-"+unit)
			b.ReportMetric(large/small, "ratio-"+unit)
		}
		report("cpu-s", small.cpu.Seconds(), large.cpu.Seconds())
		report("wall-s", small.wall.Seconds(), large.wall.Seconds())
		report("live-MiB", float64(small.live)/mebibyte, float64(large.live)/mebibyte)
		report("peak-MiB", float64(small.peak)/mebibyte, float64(large.peak)/mebibyte)
		report("writes", float64(small.writes), float64(large.writes))
	}
}

// TestAFullClusterComesUp keeps the benchmark working.
func TestAFullClusterComesUp(t *testing.T) {
	const pods, leastWritesEach = 2 * podsPerNode, 4
	if c := fill(t, pods); c.writes < pods*leastWritesEach {
		t.Errorf("%d pods came up with only %d writes", pods, c.writes)
	}
}

type cost struct {
	cpu, wall time.Duration
	// live is the heap in use at the end, and peak all that the process has taken from the system.
	live, peak uint64
	writes     int
}

func cpuTime(tb testing.TB) time.Duration {
	tb.Helper()
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		tb.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// fill runs until every pod is Running, and every tenth has been in CrashLoopBackOff.
func fill(tb testing.TB, pods int) (c cost) {
	tb.Helper()
	crash := kubeletfake.ContainerScript{Runs: []kubeletfake.Run{{After: 2 * time.Second, Exit: ptr.To[int32](1)}}}
	scripts := []kubeletfake.PodScript{{Images: map[string]kubeletfake.ContainerScript{crashingImage: crash}}}
	spec := &sim.Spec{Seed: 1, Nodes: pods / podsPerNode, Scripts: scripts}
	runtime.GC()
	began, cpuBefore := time.Now(), cpuTime(tb)
	var filled *sim.Cluster
	err := sim.Memory().Run(tb.Context(), spec, func(ctx context.Context, cluster *sim.Cluster) (err error) {
		filled = cluster
		c.writes, err = bringUp(ctx, cluster, pods)
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	c.cpu, c.wall = cpuTime(tb)-cpuBefore, time.Since(began)
	// Within the run, the watchdog would take the collection of so large a heap for a spin.
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	runtime.KeepAlive(filled)
	c.live, c.peak = stats.HeapAlloc, stats.Sys
	return c
}

const crashingImage = "crashing:1"

// bringUp creates the pods as fast as the API takes them, and counts the writes until all have arrived.
func bringUp(ctx context.Context, cluster *sim.Cluster, pods int) (writes int, err error) {
	arrived := make(map[types.UID]bool, pods)
	follow := func(until time.Duration) error {
		for len(arrived) < pods {
			entry, ok, err := cluster.Next(ctx, until)
			if !ok {
				return err
			}
			if writes++; entry.Object != nil && hasArrived(entry.Object.Pod()) {
				arrived[entry.Object.Meta().UID] = true
			}
		}
		return nil
	}
	for i := 0; i < pods && err == nil; i++ {
		pod := &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Env().Namespace, Name: fmt.Sprint("pod-", i)},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app:1"}}},
		}
		if i%10 == 0 {
			pod.Spec.Containers[0].Image = crashingImage
		}
		if err = cluster.Env().Client.Create(ctx, pod); err == nil {
			err = follow(0)
		}
	}
	if err == nil {
		err = follow(time.Hour)
	}
	if err == nil && len(arrived) < pods {
		err = fmt.Errorf("only %d of %d pods came up", len(arrived), pods)
	}
	return writes, err
}

func hasArrived(pod *corev1.Pod) bool {
	if pod == nil || pod.Status.Phase != corev1.PodRunning {
		return false
	}
	waiting := pod.Status.ContainerStatuses[0].State.Waiting
	return pod.Spec.Containers[0].Image != crashingImage || waiting != nil && waiting.Reason == "CrashLoopBackOff"
}
