//go:build linux

package main

import (
	"errors"
	"log"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

const (
	tick = 200 * time.Millisecond
	// warmUp lets a new kubelet admit the pods that it finds. Under pressure it would refuse them, not evict them.
	warmUp         = 3 * time.Second
	systemdSocket  = "/run/systemd/private"
	networkConfigs = "/etc/cni/net.d"
)

// serve keeps the node as podsim's files say, until it has shut down.
func serve() error {
	if err := errors.Join(os.MkdirAll(protocol.RunDir, 0o700), os.RemoveAll(protocol.BusSocket), mountSmallDisk()); err != nil {
		return err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: protocol.BusSocket})
	if err != nil {
		return err
	}
	bus := &bus{systemd: systemdSocket}
	go bus.serve(listener)
	if err := notifySystemd(); err != nil {
		return err
	}
	for ; ; time.Sleep(tick) {
		lock := bus.heldLock()
		isShort := func(resource string) bool {
			return lock != nil && time.Since(lock.taken) > warmUp && exists(filepath.Join(protocol.ShortagesDir, resource))
		}
		err := errors.Join(setGauges(isShort), chainNetworkPlugin(networkConfigs), noteListening(lock != nil))
		if exists(protocol.ShutdownFile) && !exists(protocol.OffFile) {
			err = errors.Join(err, shutDown(bus))
		}
		if err != nil {
			log.Print(err)
		}
	}
}

func notifySystemd() error {
	conn, err := net.DialUnix("unixgram", nil, &net.UnixAddr{Name: os.Getenv("NOTIFY_SOCKET")})
	if err != nil {
		return err
	}
	_, err = conn.Write([]byte("READY=1"))
	return errors.Join(err, conn.Close())
}

func noteListening(listens bool) error {
	switch {
	case listens == exists(protocol.ListeningFile):
		return nil
	case listens:
		return touch(protocol.ListeningFile)
	default:
		return os.Remove(protocol.ListeningFile)
	}
}

// shutDown does as logind and systemd would: it warns the kubelet, waits for it, and stops it.
func shutDown(bus *bus) error {
	isStarting := func() bool { return bus.heldLock() == nil && run("systemctl", "is-active", "kubelet") == nil }
	for began := time.Now(); isStarting() && time.Since(began) < protocol.ShutdownGrace; {
		time.Sleep(tick)
	}
	var err error
	if lock := bus.heldLock(); lock != nil {
		err = lock.announceShutdown(protocol.ShutdownGrace)
	}
	return errors.Join(err, run("systemctl", "stop", "kubelet"), touch(protocol.OffFile))
}
