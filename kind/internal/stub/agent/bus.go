//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

const (
	logind     = "org.freedesktop.login1"
	logindPath = "/org/freedesktop/login1"
	// busID may be any 32 hexadecimal digits.
	busID = "706f6473696d706f6473696d706f6473"
)

// bus is as much of a system bus, and of logind on it, as a kubelet's shutdown manager uses. kind's nodes have neither.
type bus struct {
	// systemd is the socket on which systemd itself listens.
	systemd string

	mu   sync.Mutex
	lock *inhibitLock
}

// inhibitLock is a kubelet's request that a shutdown wait for it.
type inhibitLock struct {
	holder   *peer
	taken    time.Time
	released chan struct{}
}

// peer is one connection to the bus.
type peer struct {
	conn   *net.UnixConn
	reader *bufio.Reader

	mu     sync.Mutex
	serial uint32
}

func (b *bus) serve(listener *net.UnixListener) {
	for {
		conn, err := listener.AcceptUnix()
		if err != nil {
			log.Print(err)
			return
		}
		go func() {
			defer conn.Close()
			if err := b.talk(&peer{conn: conn, reader: bufio.NewReader(conn)}); err != nil && !errors.Is(err, io.EOF) {
				log.Print(err)
			}
		}()
	}
}

// talk tells by a peer's first call whether it wants logind. Any other is the kubelet's cgroup driver, which prefers
// a system bus to systemd's socket.
func (b *bus) talk(p *peer) error {
	if err := p.authenticate(); err != nil {
		return err
	}
	for wantsLogind := false; ; {
		call, err := readCall(p.reader)
		if err != nil {
			return err
		}
		wantsLogind = wantsLogind || call.destination == logind
		switch {
		case call.member == "Hello":
			err = p.send(call.reply("s", new(encoder).text(":1.1")))
		case !wantsLogind:
			return p.handOver(b.systemd, call.raw)
		case call.member == "Get": // The one property that it reads is InhibitDelayMaxUSec.
			err = p.send(call.reply("v", new(encoder).signature("t").uint64(uint64(protocol.ShutdownGrace/time.Microsecond))))
		case call.member == "Inhibit":
			err = b.inhibit(p, call)
		case call.member == "AddMatch":
			err = p.send(call.reply("", new(encoder)))
		default:
			err = fmt.Errorf("the kubelet called %s, which podsim's logind lacks", call.member)
		}
		if err != nil {
			return err
		}
	}
}

// authenticate accepts anyone, since only root can reach the socket.
func (p *peer) authenticate() error {
	for {
		line, err := p.reader.ReadString('\n')
		if err != nil {
			return err
		}
		answer := "REJECTED EXTERNAL"
		switch line = strings.Trim(line, "\x00\r\n "); {
		case line == "BEGIN":
			return nil
		case line == "AUTH EXTERNAL":
			answer = "DATA"
		case strings.HasPrefix(line, "AUTH EXTERNAL "), strings.HasPrefix(line, "DATA"):
			answer = "OK " + busID
		case line == "NEGOTIATE_UNIX_FD":
			answer = "AGREE_UNIX_FD"
		}
		if _, err := io.WriteString(p.conn, answer+"\r\n"); err != nil {
			return err
		}
	}
}

// handOver joins a peer to systemd, beginning with a call that it has already made.
func (p *peer) handOver(socket string, first []byte) error {
	systemd, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return err
	}
	defer systemd.Close()
	if _, err := fmt.Fprintf(systemd, "\x00AUTH EXTERNAL %x\r\nBEGIN\r\n", fmt.Sprint(os.Getuid())); err != nil {
		return err
	}
	answers := bufio.NewReader(systemd)
	if line, err := answers.ReadString('\n'); !strings.HasPrefix(line, "OK ") {
		return errors.Join(fmt.Errorf("systemd answered %q", line), err)
	}
	if _, err := systemd.Write(first); err != nil {
		return err
	}
	ended := make(chan error, 2) //nolint:mnd // One for each direction.
	carry := func(to io.Writer, from io.Reader) {
		_, err := io.Copy(to, from)
		ended <- err
	}
	go carry(systemd, p.reader)
	go carry(p.conn, answers)
	return <-ended
}

// inhibit hands out one end of a pipe. The lock is held until that is closed.
func (b *bus) inhibit(p *peer, call call) error {
	kept, given, err := os.Pipe()
	if err != nil {
		return err
	}
	defer given.Close()
	lock := &inhibitLock{holder: p, taken: time.Now(), released: make(chan struct{})}
	go func() {
		_, _ = io.Copy(io.Discard, kept) // Any end is a release.
		_ = kept.Close()
		close(lock.released)
	}()
	b.mu.Lock()
	b.lock = lock
	b.mu.Unlock()
	reply := call.reply("h", new(encoder).uint32(0))
	reply.files = []int{int(given.Fd())} //nolint:gosec // A descriptor is small.
	return p.send(reply)
}

// heldLock returns nil if no kubelet holds one.
func (b *bus) heldLock() *inhibitLock {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.lock != nil {
		select {
		case <-b.lock.released:
			b.lock = nil
		default:
		}
	}
	return b.lock
}

// announceShutdown returns once the lock is released, or the grace is over.
func (l *inhibitLock) announceShutdown(grace time.Duration) error {
	// The kubelet asks for the signal just after it has taken the lock.
	time.Sleep(time.Until(l.taken.Add(time.Second)))
	err := l.holder.send(signal(logindPath, logind+".Manager", "PrepareForShutdown", "b", new(encoder).uint32(1)))
	if err != nil {
		return err
	}
	select {
	case <-l.released:
	case <-time.After(grace):
	}
	return nil
}

func (p *peer) send(m message) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.serial++
	var rights []byte
	if len(m.files) > 0 {
		rights = syscall.UnixRights(m.files...)
	}
	_, _, err := p.conn.WriteMsgUnix(m.encode(p.serial), rights, nil)
	return err
}
