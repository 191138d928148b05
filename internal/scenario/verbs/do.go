package verbs

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"
	"k8s.io/client-go/util/retry"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/secrets"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/sim/trace"
)

// Do runs an action that the target defines.
type Do struct {
	Action string    `json:"action"`
	Object *Selector `json:"object,omitempty"`
	// Args are the action's parameters. In a file they stand beside action.
	Args map[string]string `json:"-"`
}

// An Action is something that a user or another system does to a subject. Give Steps or Run.
type Action struct {
	Params []Param
	// When is CEL over the subject, as in an expect. Exploration and soak run the action only on
	// a subject of which it holds. A do step waits for it to hold, and fails if it does not.
	When string
	// Steps run in place of the do step, with its object as their subject.
	Steps []Step
	// Run does it in Go. args holds every parameter, defaults included. It must
	// not sleep, and is called again if it returns a conflict.
	Run func(ctx context.Context, env runspec.Env, subject *trace.Object, args map[string]string) error
	// BeforeSubject lets Run be called, with a nil subject, before a scenario has created one.
	// It is for actions that prepare a stand-in.
	BeforeSubject bool
}

func init() {
	define(verb[Do]{
		name: "do", help: "Runs an action that the target defines.", form: Form{Word: "action", OpenKeys: true},
		object:  func(do *Do) **Selector { return &do.Object },
		check:   checkDo,
		play:    playDo,
		faults:  doFaults,
		simpler: func(do Do) []Do { return []Do{{Action: do.Action, Object: do.Object}} },
	})
}

// WithActions yields some steps, and then those of the actions that they run. It has no end if an action runs itself.
func WithActions(steps []Step, actions map[string]Action) iter.Seq[Step] {
	return func(yield func(Step) bool) {
		for queue := [][]Step{steps}; len(queue) > 0; queue = queue[1:] {
			for _, step := range queue[0] {
				if !yield(step) {
					return
				}
				if step.Do != nil {
					queue = append(queue, actions[step.Do.Action].Steps)
				}
			}
		}
	}
}

// RunsItself reports whether an action runs itself, directly or not.
func RunsItself(name string, actions map[string]Action) bool {
	seen := map[string]bool{}
	var reaches func(from string) bool
	reaches = func(from string) bool {
		return slices.ContainsFunc(actions[from].Steps, func(step Step) bool {
			if step.Do == nil || seen[step.Do.Action] {
				return false
			}
			seen[step.Do.Action] = true
			return step.Do.Action == name || reaches(step.Do.Action)
		})
	}
	return reaches(name)
}

func (do *Do) decode(d *Decoder, n *yaml.Node, at yamlfile.Path) bool {
	for _, pair := range d.Pairs(n, at) {
		if slices.Contains(yamlfile.Names(reflect.TypeFor[Do]()), pair.Key) {
			d.Struct([]yamlfile.Pair{pair}, do)
			continue
		}
		var arg string
		if d.Decode(pair.Value, pair.Path, &arg); do.Args == nil {
			do.Args = map[string]string{}
		}
		do.Args[pair.Key] = arg
	}
	return true
}

func (do Do) flow(e yamlfile.Encoder) string {
	return yamlfile.Mapping(append(e.Entries(do), e.Entries(do.Args)...))
}

func checkDo(c Checker, at yamlfile.Path, do *Do) {
	if do.Object != nil {
		c.Object(at, do.Object)
	}
	if c.Need(do.Action != "", at.To("action"), `"do" needs an "action"`); do.Action == "" {
		return
	}
	if target := c.Target(at); target != nil && c.OneOf(at.To("action"), "action", do.Action, slices.Sorted(maps.Keys(target.Actions))) {
		CheckArgs(c, at, "parameter", do.Args, target.Actions[do.Action].Params)
	}
}

func doFaults(k *Knowledge) (faults []Fault) {
	for _, name := range slices.Sorted(maps.Keys(k.Actions)) {
		faults = append(faults, Fault{Name: "do/" + name, Weight: 3, SoakWeight: 6, Aim: AtSubject, Draw: drawing(func(d Dice) Step {
			params := k.Actions[name].Params
			args := DrawArgs(d, name, params, 2)
			if k.Brief {
				args = withBriefDurations(params, args)
			}
			return Step{Do: &Do{Action: name, Args: args}}
		})})
	}
	return faults
}

// withBriefDurations shortens the durations among an action's arguments, defaults included, unless they are from a fixed set.
func withBriefDurations(params []Param, given map[string]string) map[string]string {
	const longest = 30 * time.Second
	args := WithDefaults(params, given)
	for _, param := range params {
		if length, _ := time.ParseDuration(args[param.Name]); param.Type == Duration && len(param.Values) == 0 && length > longest {
			args[param.Name] = longest.String()
		}
	}
	return args
}

func playDo(ctx context.Context, r *Run, do *Do) error {
	action := r.Actions[do.Action]
	if action.BeforeSubject && action.Run != nil && do.Object == nil && r.Scope.Subject == nil {
		r.record(trace.Fault{Kind: "do/" + do.Action})
		if err := action.Run(ctx, r.Cluster.Env(), nil, WithDefaults(action.Params, do.Args)); err != nil {
			return fmt.Errorf("action %s: %w", do.Action, err)
		}
		return r.catchUp(ctx)
	}
	began := time.Now()
	subject, err := r.existing(ctx, do.Object)
	if err != nil {
		return err
	}
	if action.When != "" {
		if subject, err = r.awaitFit(ctx, do.Action, subject); err != nil {
			return err
		}
	}
	r.record(trace.Fault{Kind: "do/" + do.Action, Object: subject.String(), UID: subject.Meta().UID})
	if action.Run == nil {
		waited := waitsSince(began)
		done, err := r.playOn(ctx, subject, action.Steps)
		if err != nil {
			r.halfDone = slices.Concat(waited, aimedAt(do.Object, done))
		}
		return err
	}
	// No pause between tries: under virtual time it would let others run behind the driver's back.
	const mostTries = 10
	tries := retry.DefaultRetry
	tries.Duration, tries.Steps = 0, mostTries
	act := func() error {
		live := handle(subject)
		if err := r.client().Get(ctx, subject.Key(), live); err != nil {
			return err
		}
		return action.Run(ctx, r.Cluster.Env(), trace.NewObject(live), WithDefaults(action.Params, do.Args))
	}
	if err := r.write(ctx, func() error { return retry.RetryOnConflict(tries, act) }); err != nil {
		return r.refused(fmt.Errorf("action %s: %w", do.Action, err))
	}
	return r.written(ctx, subject)
}

// awaitFit waits for an action's When to hold of a subject, and returns that version of it.
func (r *Run) awaitFit(ctx context.Context, name string, subject *trace.Object) (*trace.Object, error) {
	when, exists := r.Actions[name].When, true
	fits, err := r.Reader.Await(ctx, r.Patience, func(*trace.Entry) (bool, error) {
		if subject, exists = r.Scope.World.Last(subject.Meta().UID); !exists {
			return true, nil
		}
		return r.Expectations.Holds(when, subject)
	})
	switch {
	case err != nil:
		return nil, err
	case !exists:
		return nil, r.failf("%s was deleted before the action %s applied to it", subject, name)
	case !fits:
		return nil, r.Reader.Fail(subject, fmt.Sprintf("the action %s does not apply to %s: its \"when\" was false for %s: %s",
			name, subject, r.Patience, secrets.HideOwnedInCEL(when)))
	}
	return subject, nil
}

// LimitedActions returns the names of the actions that have a When and are not avoided, sorted.
func LimitedActions(actions map[string]Action, hints Exploration) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(actions)), func(name string) bool {
		return actions[name].When == "" || hints.Avoids("do/"+name)
	})
}

// playOn plays steps with another subject. If one fails, done are steps that do as much as was done.
func (r *Run) playOn(ctx context.Context, subject *trace.Object, steps []Step) (done []Step, _ error) {
	defer func(usual *Selector) { r.Scope.Subject = usual }(r.Scope.Subject)
	r.Scope.Subject = nil
	r.adopt(handle(subject))
	for i, step := range steps {
		call, began := Of(step), time.Now()
		// This learns the values of a Secret that may never be stored, and that an error may quote.
		call.Hide(Hider{Values: r.Secrets, SubjectKind: subject.GroupKind().Kind, Scope: r.Scope})
		if err := call.Play(ctx, r); err != nil {
			return slices.Concat(steps[:i], r.TakeHalfDone(began)), err
		}
	}
	return steps, nil
}

// TakeHalfDone returns steps that have the effect of one that has just failed: those of its action that worked, and its waits.
func (r *Run) TakeHalfDone(began time.Time) []Step {
	done := r.halfDone
	if r.halfDone = nil; done == nil {
		return waitsSince(began)
	}
	return done
}

func waitsSince(began time.Time) []Step {
	if waited := time.Since(began).Truncate(time.Microsecond); waited > 0 {
		return []Step{Wait(waited)}
	}
	return nil
}

// aimedAt spells out the subject in the steps of an action, unless it is the scenario's.
func aimedAt(subject *Selector, steps []Step) (aimed []Step) {
	for _, step := range steps {
		if object, takesObject := Of(step).Object(); subject != nil && takesObject && object == nil && Of(step).Aim() == AtSubject {
			step = Of(step).On(subject)
		}
		aimed = append(aimed, step)
	}
	return aimed
}
