//go:build browser

package report_test

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"
)

// A tab is a page of a headless Chromium, driven by the DevTools protocol over two pipes.
type tab struct {
	*testing.T
	commands *os.File
	replies  *bufio.Reader
	session  string
	sent     int
	// events counts what the browser has announced, by method.
	events map[string]int
}

type params map[string]any

func openTab(t *testing.T) *tab {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	t.Cleanup(cancel)
	browser := exec.CommandContext(ctx, cmp.Or(os.Getenv("PODSIM_CHROMIUM"), "chromium"),
		"--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "--disable-gpu", "--disable-dev-shm-usage",
		"--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--window-size=1000,1000")
	if os.Geteuid() == 0 {
		browser.Args = append(browser.Args, "--no-sandbox") // it does not start as root otherwise
	}
	theirCommands, commands := pipe(t)
	replies, theirReplies := pipe(t)
	// Output through a pipe makes Wait outlast the helper processes, which write to the profile.
	var output bytes.Buffer
	browser.ExtraFiles, browser.Stderr, browser.WaitDelay = []*os.File{theirCommands, theirReplies}, &output, time.Minute
	if err := browser.Start(); err != nil {
		t.Fatalf("%v; install Chromium, or give its path in PODSIM_CHROMIUM", err)
	}
	_ = theirReplies.Close() // so that reading ends with the browser
	t.Cleanup(func() {
		_ = commands.Close() // which ends it
		if err := browser.Wait(); t.Failed() {
			t.Logf("the browser ended with %v:\n%s", err, &output)
		}
	})
	b := &tab{T: t, commands: commands, replies: bufio.NewReader(replies), events: map[string]int{}}
	var opened struct{ TargetID, SessionID string }
	b.call("Target.createTarget", params{"url": "about:blank"}, &opened)
	b.call("Target.attachToTarget", params{"targetId": opened.TargetID, "flatten": true}, &opened)
	b.session = opened.SessionID
	for _, domain := range []string{"Page", "Runtime", "Log"} {
		b.call(domain+".enable", params{}, nil)
	}
	return b
}

func pipe(t *testing.T) (read, write *os.File) {
	t.Helper()
	read, write, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = read.Close(), write.Close() })
	return read, write
}

type message struct {
	ID            int
	Method        string
	Result, Error json.RawMessage
}

func (b *tab) receive() (m message) {
	b.Helper()
	data, err := b.replies.ReadBytes(0)
	if err == nil {
		err = json.Unmarshal(data[:len(data)-1], &m)
	}
	if err != nil || m.Error != nil {
		b.Fatalf("from the browser: %v %s", err, m.Error)
	}
	b.events[m.Method]++
	return m
}

// call sends a command, and decodes its result into what the pointer points to.
func (b *tab) call(method string, p params, pointer any) {
	b.Helper()
	b.sent++
	command := params{"id": b.sent, "method": method, "params": p}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	data, _ := json.Marshal(command) // it holds only text, numbers and booleans
	if _, err := b.commands.Write(append(data, 0)); err != nil {
		b.Fatal(err)
	}
	reply := b.receive()
	for reply.ID != b.sent {
		reply = b.receive()
	}
	if err := json.Unmarshal(reply.Result, &pointer); err != nil {
		b.Fatal(err)
	}
}

// eval returns the value of a JavaScript expression, as text.
func (b *tab) eval(expression string) string {
	b.Helper()
	var reply struct {
		Result struct{ Value, Description string }
	}
	if b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}, &reply); reply.Result.Description != "" {
		b.Fatalf("%s: %s", expression, reply.Result.Description)
	}
	return reply.Result.Value
}

// loading does something that leads to a page, and waits for that page.
func (b *tab) loading(title string, do func()) {
	b.Helper()
	const loaded = "Page.loadEventFired"
	before := b.events[loaded]
	do()
	for {
		for b.events[loaded] == before {
			b.receive()
		}
		// The tab's first, blank page may be announced late.
		if before++; b.eval("location.href") != "about:blank" {
			break
		}
	}
	if got := b.eval("document.title"); got != title {
		b.Fatalf("the page is %q, not %q", got, title)
	}
}

// click presses the mouse on the middle of an element, so that whatever covers it gets the click.
func (b *tab) click(element string) {
	b.Helper()
	var x, y float64
	place := b.eval(`(e => { e.scrollIntoView({block: "center", inline: "center"}); const r = e.getBoundingClientRect();
		return [r.x + r.width / 2, r.y + r.height / 2] })(` + element + `)`)
	if _, err := fmt.Sscanf(place, "%f,%f", &x, &y); err != nil {
		b.Fatal(err)
	}
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", params{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
}

func (b *tab) press(key string) {
	b.Helper()
	b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": key}, nil)
}
