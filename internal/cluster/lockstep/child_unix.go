//go:build linux || darwin

package lockstep

import (
	"encoding/binary"
	"errors"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/podsim/podsim/internal/upstream/overlay"
	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
)

// A child is the operating system's process. It is reached by plain system calls: the goroutines and the poller
// behind os/exec and os.File would leave the bubble's clock standing.
type child struct {
	pid                     int
	orders, reports, output int
	counters                int    // a file, which stays open after the process has ended
	unread                  []byte // the beginning of a frame
	buffer                  []byte

	reaped sync.Once
	ending string
}

// lifeline returns the end of a pipe that closes when this process ends, however it does.
var lifeline = sync.OnceValues(func() (int, error) {
	ends, err := pipe()
	if err != nil {
		return 0, err
	}
	return ends[0], unix.SetNonblock(ends[0], true)
})

func pipe() (ends [2]int, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err = unix.Pipe(ends[:]); err == nil {
		unix.CloseOnExec(ends[0])
		unix.CloseOnExec(ends[1])
	}
	return ends, err
}

// descriptors remembers what has been opened, and the first failure.
type descriptors struct {
	theirs, ours []int
	err          error
}

func (d *descriptors) open(path string) int {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if d.err = errors.Join(d.err, err); err == nil {
		d.theirs = append(d.theirs, fd)
	}
	return fd
}

// shared makes an empty file with no name, for both processes.
func (d *descriptors) shared(folder string) int {
	fd, err := namelessFile(folder)
	if d.err = errors.Join(d.err, err); err == nil {
		d.ours = append(d.ours, fd)
	}
	return fd
}

// pipe gives the child the end with an index.
func (d *descriptors) pipe(index int) (theirs, ours int) {
	ends, err := pipe()
	if d.err = errors.Join(d.err, err); err == nil {
		d.theirs, d.ours = append(d.theirs, ends[index]), append(d.ours, ends[1-index])
		d.err = errors.Join(d.err, unix.SetNonblock(ends[1-index], true))
	}
	return ends[index], ends[1-index]
}

func closeAll(descriptors ...int) {
	for _, fd := range descriptors {
		_ = unix.Close(fd)
	}
}

func startChild(command Command, seed uint64, now time.Time) (*child, error) {
	const readEnd, writeEnd, bufferLength = 0, 1, 64 << 10
	c, d := &child{buffer: make([]byte, bufferLength)}, &descriptors{}
	var files [overlay.CountersFD + 1]int
	files[podsimlink.LifelineFD], d.err = lifeline()
	files[unix.Stdin], files[podsimlink.FolderFD] = d.open(os.DevNull), d.open(command.Folder)
	files[unix.Stdout], c.output = d.pipe(writeEnd)
	files[unix.Stderr] = files[unix.Stdout]
	files[podsimlink.OrdersFD], c.orders = d.pipe(readEnd)
	files[podsimlink.ReportsFD], c.reports = d.pipe(writeEnd)
	c.counters = d.shared(command.Folder)
	files[overlay.CountersFD] = c.counters
	defer func() { closeAll(d.theirs...) }()
	if d.err == nil {
		_, d.err = unix.Write(c.orders, appendTime(binary.LittleEndian.AppendUint64([]byte(podsimlink.Greeting), seed), now))
	}
	if d.err == nil {
		// In a group of its own, an interrupt at the terminal is not taken for the program's own exit.
		attributes := &syscall.ProcAttr{Dir: command.Dir, Env: command.Env, Sys: &syscall.SysProcAttr{Setpgid: true}}
		for _, fd := range files {
			attributes.Files = append(attributes.Files, uintptr(fd))
		}
		c.pid, d.err = syscall.ForkExec(command.Path, command.Args, attributes)
	}
	if d.err != nil {
		closeAll(d.ours...)
		return nil, d.err
	}
	return c, nil
}

// kill ends the process, unless it has ended, and says how it did.
func (c *child) kill() string {
	c.reaped.Do(func() {
		_ = unix.Kill(c.pid, unix.SIGKILL)
		var status unix.WaitStatus
		for err := error(unix.EINTR); errors.Is(err, unix.EINTR); {
			_, err = unix.Wait4(c.pid, &status, 0, nil)
		}
		if c.ending = "exit status " + strconv.Itoa(status.ExitStatus()); status.Signaled() {
			c.ending = "signal: " + status.Signal().String()
		}
		closeAll(c.orders, c.reports, c.output)
	})
	return c.ending
}

// reached returns the blocks of code that the process has entered. It must be at rest, or have ended.
func (c *child) reached() ([]uint32, error) {
	var info unix.Stat_t
	if err := unix.Fstat(c.counters, &info); err != nil {
		return nil, err
	}
	file := make([]byte, info.Size)
	if _, err := unix.Pread(c.counters, file, 0); err != nil {
		return nil, err
	}
	return overlay.Reached(file)
}

func (c *child) closeCounters() { closeAll(c.counters) }
