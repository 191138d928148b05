//go:build linux

package main

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheWorkingSetOnEitherVersionOfCgroups(t *testing.T) {
	for version, files := range map[string]map[string]string{
		"v1": {"memory/memory.usage_in_bytes": "900\n", "memory/memory.stat": "inactive_file 1\ntotal_inactive_file 200\n"},
		"v2": {"memory.current": "900\n", "memory.stat": "active_file 1\ninactive_file 200\n"},
	} {
		dir := t.TempDir()
		write(t, dir, files)
		if got, err := workingSet(dir); got != 700 || err != nil {
			t.Errorf("%s: got %d, %v", version, got, err)
		}
	}
}

func TestTheChainFollowsTheNetworksOwnConfiguration(t *testing.T) {
	dir := t.TempDir()
	for _, subnet := range []string{"a", "b"} {
		write(t, dir, map[string]string{"10-kindnet.conflist": `{"name": "kindnet", "plugins": [{"subnet": "` + subnet + `"}]}`})
		err := chainNetworkPlugin(dir)
		want := `{"name":"kindnet","plugins":[{"subnet":"` + subnet + `"},{"type":"podsim"}]}`
		if got := string(must(os.ReadFile(filepath.Join(dir, chainedConfig)))); got != want || err != nil {
			t.Errorf("got %s, %v", got, err)
		}
	}
	if err := os.Remove(filepath.Join(dir, "10-kindnet.conflist")); err != nil {
		t.Fatal(err)
	}
	if err := chainNetworkPlugin(dir); err != nil || exists(filepath.Join(dir, chainedConfig)) {
		t.Errorf("the copy outlived the original: %v", err)
	}
}

func failing(want string) asker {
	return func(namespace, pod, part string) string {
		if namespace+"/"+pod+"/"+part == want {
			return "broken"
		}
		return ""
	}
}

func TestTheNetworkPluginFailsOnlyTheScriptedPod(t *testing.T) {
	for call, want := range map[[2]string]string{
		{"ADD", "bad"}:  `{"cniVersion":"0.3.1","code":100,"msg":"broken"}`,
		{"ADD", "good"}: `{"ips":[1]}`,
		{"DEL", "bad"}:  "",
	} {
		env := map[string]string{"CNI_COMMAND": call[0], "CNI_ARGS": "K8S_POD_NAMESPACE=ns;K8S_POD_NAME=" + call[1]}
		var out strings.Builder
		config := strings.NewReader(`{"cniVersion": "0.3.1", "prevResult": {"ips": [1]}}`)
		err := runNetworkPlugin(func(name string) string { return env[name] }, config, &out, failing("ns/bad/sandbox"))
		if got := strings.TrimSpace(out.String()); got != want || (err != nil) != strings.Contains(want, "broken") {
			t.Errorf("%v: got %s, %v", call, got, err)
		}
	}
}

func TestTheVolumeDriverFailsOnlyTheScriptedVolume(t *testing.T) {
	for volume, want := range map[string]string{"bad": `{"message":"broken","status":"Failure"}`, "good": `{"status":"Success"}`} {
		options := `{"kubernetes.io/pod.namespace": "ns", "kubernetes.io/pod.name": "p", "kubernetes.io/pvOrVolumeName": "` + volume + `"}`
		var out strings.Builder
		err := runVolumeDriver("mount", []string{"/dir", options}, &out, failing("ns/p/volumes/bad"))
		if got := strings.TrimSpace(out.String()); got != want || err != nil {
			t.Errorf("%s: got %s, %v", volume, got, err)
		}
	}
}

func listen(t *testing.T) *net.UnixListener {
	t.Helper()
	listener := must(net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(t.TempDir(), "s")}))
	t.Cleanup(func() { listener.Close() })
	return listener
}

func methodCall(destination, member string) []byte {
	fields := new(encoder).field(fieldPath, "o").text("/")
	fields.field(fieldDestination, "s").text(destination).field(fieldMember, "s").text(member)
	return message{kind: 1, fields: fields, bodySignature: "s", body: new(encoder).text("x")}.encode(7)
}

// join connects to a bus, as far as the reply to Hello.
func join(t *testing.T, b *bus) *net.UnixConn {
	t.Helper()
	listener := listen(t)
	go b.serve(listener)
	conn := must(net.DialUnix("unix", nil, listener.Addr().(*net.UnixAddr)))
	t.Cleanup(func() { conn.Close() })
	must(io.WriteString(conn, "\x00AUTH EXTERNAL 30\r\n"))
	if line := must(bufio.NewReader(conn).ReadString('\n')); !strings.HasPrefix(line, "OK ") {
		t.Fatalf("the bus answered %q", line)
	}
	must(conn.Write(append([]byte("BEGIN\r\n"), methodCall("org.freedesktop.DBus", "Hello")...)))
	must(readCall(conn))
	return conn
}

func TestAShutdownWaitsForTheLock(t *testing.T) {
	b := &bus{}
	conn := join(t, b)
	must(conn.Write(methodCall(logind, "Inhibit")))
	rights := make([]byte, syscall.CmsgSpace(4))
	if _, _, _, _, err := conn.ReadMsgUnix(make([]byte, 1024), rights); err != nil {
		t.Fatal(err)
	}
	files := must(syscall.ParseUnixRights(&must(syscall.ParseSocketControlMessage(rights))[0]))

	lock, over := b.heldLock(), make(chan error)
	go func() { over <- lock.announceShutdown(time.Hour) }()
	if got := must(readCall(conn)).member; got != "PrepareForShutdown" {
		t.Errorf("the signal is %q", got)
	}
	select {
	case <-over:
		t.Fatal("the shutdown did not wait")
	case <-time.After(50 * time.Millisecond):
	}
	syscall.Close(files[0])
	if err := <-over; err != nil || b.heldLock() != nil {
		t.Errorf("the lock is still held: %v", err)
	}
}

func TestOtherCallsGoToSystemd(t *testing.T) {
	listener := listen(t)
	conn, sent := join(t, &bus{systemd: listener.Addr().String()}), methodCall("org.freedesktop.systemd1", "StartTransientUnit")
	must(conn.Write(sent))
	systemd := must(listener.AcceptUnix())
	defer systemd.Close()
	p := &peer{conn: systemd, reader: bufio.NewReader(systemd)}
	if err := p.authenticate(); err != nil {
		t.Fatal(err)
	}
	got := must(readCall(p.reader))
	if err := p.send(got.reply("s", new(encoder).text("the job"))); err != nil || !bytes.Equal(got.raw, sent) {
		t.Fatalf("systemd got %q, %v", got.raw, err)
	}
	if reply := must(readCall(conn)).raw; !bytes.Contains(reply, []byte("the job")) {
		t.Errorf("the reply is %q", reply)
	}
}
