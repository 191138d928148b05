package verbs

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

// Answer fails the controller's calls to containers and outside hosts. A field that is left out matches any call.
type Answer struct {
	Pod       *Selector `json:"pod,omitempty"`
	Container string    `json:"container,omitempty"`
	// Host is an outside host or a glob.
	Host string `json:"host,omitempty"`
	Port int32  `json:"port,omitempty"`
	// Path is a glob for the path of an HTTP call, and Exec one for a command.
	Path  string              `json:"path,omitempty"`
	Exec  string              `json:"exec,omitempty"`
	Fault runspec.CallFailure `json:"fault,omitempty"` // default error
	// Times is how many calls fail. Zero means all, until the fault is cleared.
	Times int `json:"times,omitempty"`
}

func init() {
	define(verb[Answer]{
		name: "answer", help: "Fails the controller's calls to containers and outside hosts.",
		form: Form{Word: "fault", FieldHelp: map[string]string{
			"pod":   "Only calls to this pod. By default, to any.",
			"host":  "Only calls to this outside host, a name or a glob.",
			"path":  "Only HTTP calls whose path matches this glob.",
			"exec":  "Only commands that match this glob.",
			"fault": "By default error, which is a 500 or the exit code 1.",
			"times": "How many calls fail. By default all do, until a clear step.",
		}},
		removesNothing: true, onController: true,
		check:  checkAnswer,
		play:   playAnswer,
		faults: answerFaults,
		undo: func(a *Answer) []Step {
			if 0 < a.Times && a.Times <= fewFailures {
				return nil
			}
			return []Step{{Clear: &Clear{}}}
		},
		simpler: func(a Answer) []Answer {
			return []Answer{
				with(a, func(a *Answer) { a.Times = 1 }),
				with(a, func(a *Answer) { a.Fault = "" }),
				with(a, func(a *Answer) { a.Container, a.Host, a.Port, a.Exec = "", "", 0, "" }),
			}
		},
		effect: func(trace.Fault) Effect { return Effect{FailsRequest: true} },
	})
}

func checkAnswer(c Checker, at yamlfile.Path, a *Answer) {
	c.Pod(at.To("pod"), a.Pod)
	c.Conflict(a.Host != "" && a.Pod != nil, at, "host", "pod")
	c.Conflict(a.Host != "" && a.Container != "", at, "host", "container")
	c.Conflict(a.Exec != "" && a.Host != "", at, "exec", "host")
	c.Conflict(a.Exec != "" && a.Port != 0, at, "exec", "port")
	c.Conflict(a.Exec != "" && a.Path != "", at, "exec", "path")
	c.Conflict(a.Fault == runspec.CallRefused && a.Path != "", at, "fault: refused", "path")
	CheckPort(c, at.To("port"), a.Port)
	CheckPath(c, at.To("path"), a.Path)
	CheckGlob(c, at.To("host"), a.Host)
	CheckGlob(c, at.To("exec"), a.Exec)
}

const maxPort = 65535

// CheckPort refuses a number that no port can have.
func CheckPort(c Problems, at yamlfile.Path, port int32) {
	if port > maxPort {
		c.Fail(at, "a port is at most %d, not %d", maxPort, port)
	}
}

// CheckPath refuses a glob that the path of no HTTP call could match. It may be empty.
func CheckPath(c Problems, at yamlfile.Path, glob string) {
	CheckGlob(c, at, glob)
	_, afterMark, _ := strings.Cut(glob, "?")
	switch {
	case glob != "" && glob[0] != '/' && glob[0] != '*':
		c.Fail(at, "a path begins with a slash, and %s does not", suggest.Quote(glob))
	case strings.Contains(afterMark, "="):
		c.Fail(at, "a path is matched without its query, which %s has", suggest.Quote(glob))
	}
}

func playAnswer(ctx context.Context, r *Run, a *Answer) error {
	var pod types.UID
	if a.Pod != nil {
		q, err := r.Scope.PodQuery(a.Pod)
		if err != nil {
			return err
		}
		found, err := r.Reader.Await(ctx, r.Patience, func(*trace.Entry) (bool, error) {
			object, err := r.Scope.Only(q)
			if object != nil {
				pod = object.Meta().UID
			}
			return object != nil, err
		})
		if err != nil {
			return err
		}
		if !found {
			return r.noContainer(q, nil)
		}
	}
	calls := runspec.Calls{Container: a.Container, Host: a.Host, Port: a.Port, Path: a.Path, Exec: a.Exec}
	armed := r.Cluster.FaultAnswers(runspec.AnswerFault{Calls: calls, Fault: a.Fault, Times: a.Times}, pod)
	return r.arm(Armed{Armed: armed, Idle: "the controller made no matching call to a running container or an outside host"})
}

// answerFaults each end by themselves. After failures without end, a controller may back off for longer than a run goes on.
func answerFaults(k *Knowledge) []Fault {
	weight, called := 2, k.Answered
	if len(called) == 0 {
		weight, called = 0, []runspec.Calls{{}}
	}
	of := func(failure runspec.CallFailure, times ...int) Fault {
		return Fault{Name: "answer/" + string(failure), Weight: weight, Early: true, Draw: drawing(func(d Dice) Step {
			calls := Choose(d, "called", called...)
			return Step{Answer: &Answer{
				Container: calls.Container, Host: calls.Host, Port: calls.Port, Exec: calls.Exec,
				Fault: failure, Times: Choose(d, "times", times...),
			}}
		})}
	}
	several := []int{1, 1, 2, 3, 12}
	return []Fault{
		of(runspec.CallError, several...), of(runspec.CallRefused, several...), of(runspec.CallReset, several...),
		of(runspec.CallHang, 1, 1, 2, 3),
	}
}
