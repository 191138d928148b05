package main

import (
	"fmt"
	"os"
	"time"

	"github.com/podsim/podsim/internal/script"
	"github.com/podsim/podsim/kind/internal/stub/protocol"
)

// process is one start of a container.
type process struct {
	protocol.Start
	url    string
	probes *probes
	// runEnds fires when the Run's After has passed, and termEnds when OnTerm's has.
	runEnds, termEnds <-chan time.Time
	// awaitsEviction keeps the script from ending the process: the kubelet takes many seconds to notice a full disk.
	awaitsEviction bool
}

// run follows the script served at url, and returns the exit code.
func run(url string, terms <-chan os.Signal) (int32, error) {
	start, commands, err := fetch(url)
	if err != nil {
		return 0, err
	}
	p := &process{Start: start, url: url, probes: newProbes(start)}
	if err := p.begin(); err != nil {
		return 0, err
	}
	onTerm, portFailures := p.Script.OnTerm(), listen(url, start.Ports)
	var exit *protocol.Exit
	for exit == nil {
		select {
		case command := <-commands:
			exit, err = p.obey(command)
		case err = <-portFailures:
		case <-p.runEnds:
			exit, err = p.endRun()
		case <-terms:
			if !onTerm.Ignore && !p.awaitsEviction && p.termEnds == nil {
				p.termEnds = time.After(onTerm.After)
			}
		case <-p.termEnds:
			exit = &protocol.Exit{Code: onTerm.Exit, Message: onTerm.Message}
		}
		if err != nil {
			return 0, err
		}
	}
	return exit.Code, p.writeMessage(exit.Message)
}

// begin writes the logs and the message at once, so that they are there however the process ends.
func (p *process) begin() error {
	if err := p.probes.serve(p.ProbePort); err != nil {
		return err
	}
	if p.Script.Run.WaitFor == nil {
		p.runEnds = time.After(p.Script.Run.After)
	}
	fmt.Print(p.Script.Run.Logs)
	return p.writeMessage(p.Script.Run.Message)
}

// obey returns how the process ends, or nil if it goes on.
func (p *process) obey(c protocol.Command) (*protocol.Exit, error) {
	p.probes.override(c.Probes)
	switch {
	case c.EndWait && c.OtherWay:
		p.Script.TakeOtherWay()
		p.runEnds = time.After(p.Script.Run.After)
		return nil, os.WriteFile(p.MessagePath, []byte(p.Script.Run.Message), 0o600) // an empty one too replaces the run's
	case c.EndWait:
		p.runEnds = time.After(p.Script.Run.After)
	case c.FillDisk:
		p.awaitsEviction = true
		return nil, fillDisk()
	case c.OOMKill:
		return &protocol.Exit{Code: script.KilledCode}, p.runOutOfMemory()
	case c.Exit != nil:
		p.noteExit(c.Exit.Code)
	}
	return c.Exit, nil
}

// endRun does what the script says once After has passed. It returns how the process ends, or nil if it goes on.
func (p *process) endRun() (*protocol.Exit, error) {
	if p.awaitsEviction {
		return nil, nil
	}
	victim := p.Script.Run.OOMKill
	if victim != "" {
		if err := p.runOutOfMemory(); err != nil {
			return nil, err
		}
	}
	code, ends := p.Script.ExitCode()
	if !ends {
		return nil, nil
	}
	if victim != script.OOMMain {
		p.noteExit(code)
	}
	return &protocol.Exit{Code: code}, nil
}

func (p *process) runOutOfMemory() error {
	if err := post(p.url, protocol.LimitMemory); err != nil {
		return err
	}
	if err := oomKillChild(); err != nil {
		return err
	}
	return post(p.url, protocol.AwaitOOM)
}

// noteExit fails only if podsim is gone, and then nothing waits for this container.
func (p *process) noteExit(code int32) {
	_ = post(p.url, fmt.Sprintf("%s?%s=%d", protocol.NoteExit, protocol.ExitCodeParam, code))
}

// writeMessage writes the termination message.
func (p *process) writeMessage(message string) error {
	if message == "" {
		return nil
	}
	return os.WriteFile(p.MessagePath, []byte(message), 0o600)
}
