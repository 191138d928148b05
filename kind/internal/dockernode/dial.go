package dockernode

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strconv"
	"syscall"
)

// dialScript prints a newline once it has connected, and then carries bytes until either side ends.
const dialScript = `exec 3<>"/dev/tcp/$1/$2" 4<&0; echo; cat <&3 & cat <&4 >&3 & wait -n; kill $(jobs -p)`

// Dial connects from the node to a pod's address, to which the host has no route. ctx bounds only that.
func (n *Node) Dial(ctx context.Context, ip string, port int32) (net.Conn, error) {
	var stderr bytes.Buffer
	command := exec.Command("docker", "exec", "-i", n.container, "bash", "-ec", dialScript, "bash", ip, strconv.Itoa(int(port)))
	command.Stderr = &stderr
	toPod, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	fromPod, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	stop := context.AfterFunc(ctx, func() { _ = command.Process.Kill() })
	_, err = io.ReadFull(fromPod, make([]byte, 1))
	if stop(); err != nil {
		if err = command.Wait(); bytes.Contains(stderr.Bytes(), []byte("Connection refused")) {
			return nil, syscall.ECONNREFUSED
		}
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("connecting from %s: %w: %s", n.container, err, bytes.TrimSpace(stderr.Bytes())))
	}
	near, far := net.Pipe()
	// An error on either side is that side's end, which closing passes on.
	go func() {
		_, _ = io.Copy(toPod, far)
		_ = toPod.Close()
	}()
	go func() {
		_, _ = io.Copy(far, fromPod)
		_, _, _ = far.Close(), fromPod.Close(), command.Wait()
	}()
	return near, nil
}
