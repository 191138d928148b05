package script

import (
	"slices"
	"time"
)

// WaitFor is something that a process waits for. If Annotation and Container are both set, it waits for both.
type WaitFor struct {
	// Annotation is a key that the pod must have.
	Annotation string `json:"annotation,omitempty"`
	// Container names a container of the pod that must have exited by itself. One that is killed or stopped has not.
	Container string `json:"container,omitempty"`
	// Exit is the code with which it must have. After any other the wait goes on, unless there is an Otherwise.
	Exit *int32 `json:"exit,omitempty"`
	// Otherwise is how the run ends if the container has exited with another code.
	Otherwise *Ending `json:"otherwise,omitempty"`
}

// An Ending takes the place of a Run's After, Exit, OOMKill and Message.
type Ending struct {
	After   time.Duration `json:"after,omitempty"`
	Exit    int32         `json:"exit,omitempty"`
	Message string        `json:"message,omitempty"`
}

// Exits has the codes with which each of a pod's containers has exited by itself. The zero value is ready for use.
type Exits map[string][]int32

// Add notes an exit.
func (e *Exits) Add(container string, code int32) {
	if *e == nil {
		*e = Exits{}
	}
	if !slices.Contains((*e)[container], code) {
		(*e)[container] = append((*e)[container], code)
	}
}

// MustWait reports whether the run's time does not count yet.
func (p *Process) MustWait(annotations map[string]string, exits Exits) bool {
	w := p.Run.WaitFor
	if w == nil {
		return false
	}
	if _, annotated := annotations[w.Annotation]; w.Annotation != "" && !annotated {
		return true
	}
	return w.Container != "" && (len(exits[w.Container]) == 0 || w.lacksCode(exits) && w.Otherwise == nil)
}

// GoesOtherWay reports whether a process that need wait no more must now [Process.TakeOtherWay].
func (p *Process) GoesOtherWay(exits Exits) bool {
	w := p.Run.WaitFor
	return w != nil && w.Otherwise != nil && w.lacksCode(exits)
}

// TakeOtherWay has the run end as its WaitFor's Otherwise says.
func (p *Process) TakeOtherWay() {
	run, end := &p.Run, *p.Run.WaitFor.Otherwise
	run.After, run.Exit, run.OOMKill, run.Message = end.After, &end.Exit, "", end.Message
}

func (w *WaitFor) lacksCode(exits Exits) bool {
	return w.Exit != nil && !slices.Contains(exits[w.Container], *w.Exit)
}
