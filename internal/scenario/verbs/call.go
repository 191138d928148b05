package verbs

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podsim/podsim/internal/runspec"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
)

// A Call is a verb with its arguments. No method changes those: one that returns a step returns a copy.
type Call interface {
	Verb() *Verb
	// Args returns a pointer to the arguments.
	Args() any

	// Check reports the step's mistakes. at is the path of its arguments.
	Check(c Checker, at yamlfile.Path)
	// Unavailable says why a backend cannot realise the step, or returns "".
	Unavailable(runspec.Capabilities) string
	// Shared reports whether the step changes something outside the run's namespace.
	Shared() bool
	// Waits returns the time that the step is sure to take, and the longest that it may wait besides.
	Waits() (certain, longest time.Duration)
	// Play runs the step.
	Play(context.Context, *Run) error
	// Hide returns the step without the values of Secrets.
	Hide(Hider) Step

	// Object returns the step's object, if its verb takes one.
	Object() (_ *Selector, takesOne bool)
	// Container returns the step's container, if its verb takes one.
	Container() (_ Container, takesOne bool)
	// Aim says what the step leaves open.
	Aim() Aim
	// Fits reports whether the step can have an effect on a container.
	Fits(*corev1.Container) bool
	// On returns the step with another object or pod. A verb that takes neither stays as it is.
	On(*Selector) Step
	// OnContainer returns the step with another container, if its verb takes one.
	OnContainer(Container) Step
	// OnNode returns the step with another node, if its verb takes one. "" is the only node.
	OnNode(name string) Step

	// Undo returns the ways to end what the step has begun, the usual one first. It returns none if that ends by itself.
	Undo() []Step
	// Simpler returns versions of the step with one detail less.
	Simpler() []Step
}

type call[A any] struct {
	verb *verb[A]
	row  *Verb
	args *A
	pos  Pos
}

func (c call[A]) Verb() *Verb { return c.row }

func (c call[A]) Args() any { return c.args }

func (c call[A]) Check(checker Checker, at yamlfile.Path) {
	if container, ok := c.Container(); ok {
		checker.Pod(at.To("pod"), container.Pod)
	}
	if c.verb.check != nil {
		c.verb.check(checker, at, c.args)
	}
}

func (c call[A]) Unavailable(backend runspec.Capabilities) string {
	if c.verb.unavailable == nil {
		return ""
	}
	return c.verb.unavailable(c.args, backend)
}

func (c call[A]) Shared() bool { return c.verb.shared != nil && c.verb.shared(c.args) }

func (c call[A]) Waits() (certain, longest time.Duration) {
	if c.verb.waits == nil {
		return 0, 0
	}
	return c.verb.waits(c.args)
}

func (c call[A]) Play(ctx context.Context, r *Run) error {
	if why := c.Unavailable(r.Capabilities); why != "" {
		return runspec.Unsupported("%s", why)
	}
	if !c.verb.readsOn {
		if err := r.catchUp(ctx); err != nil {
			return err
		}
	}
	return c.verb.play(ctx, r, c.args)
}

// edited returns a copy of the step, which is changed only if the verb has what the change needs.
func (c call[A]) edited(applies bool, change func(*A)) Step {
	args := *c.args
	if applies {
		change(&args)
	}
	return c.row.step(&args, c.pos)
}

func (c call[A]) Hide(h Hider) Step {
	return c.edited(c.verb.hide != nil, func(args *A) { c.verb.hide(h, args) })
}

func (c call[A]) Object() (*Selector, bool) {
	if c.verb.object == nil {
		return nil, false
	}
	return *c.verb.object(c.args), true
}

func (c call[A]) Container() (Container, bool) {
	if c.verb.container == nil {
		return Container{}, false
	}
	return *c.verb.container(c.args), true
}

func (c call[A]) Aim() Aim {
	container, takesContainer := c.Container()
	object, takesObject := c.Object()
	switch {
	case c.verb.aim != nil:
		return c.verb.aim(c.args)
	case takesContainer && container == Container{}:
		return AtContainer
	case takesContainer && container.Pod == nil:
		return AtPod
	case takesObject && object == nil:
		return AtSubject
	}
	return AtNothing
}

func (c call[A]) Fits(container *corev1.Container) bool {
	return c.verb.fits == nil || c.verb.fits(c.args, container)
}

func (c call[A]) On(selector *Selector) Step {
	if container, ok := c.Container(); ok {
		return c.OnContainer(Container{Pod: selector, Name: container.Name})
	}
	return c.edited(c.verb.object != nil, func(args *A) { *c.verb.object(args) = selector })
}

func (c call[A]) OnContainer(container Container) Step {
	return c.edited(c.verb.container != nil, func(args *A) { *c.verb.container(args) = container })
}

func (c call[A]) OnNode(name string) Step {
	return c.edited(c.verb.setNode != nil, func(args *A) { c.verb.setNode(args, name) })
}

func (c call[A]) Undo() []Step {
	if c.verb.undo == nil {
		return nil
	}
	return c.verb.undo(c.args)
}

func (c call[A]) Simpler() (steps []Step) {
	if c.verb.simpler == nil {
		return nil
	}
	for _, args := range c.verb.simpler(*c.args) {
		steps = append(steps, c.row.step(&args, c.pos))
	}
	return steps
}

// with returns a changed copy.
func with[A any](args A, change func(*A)) A {
	change(&args)
	return args
}
