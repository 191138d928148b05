package kubeletfake

import (
	"slices"
	"time"

	"github.com/podsim/podsim/kubeletfake/internal/machine"
)

// A graceful shutdown stops the ordinary pods, and then the critical ones. The kubelet outlives them by a moment.
const (
	ordinaryPodsGet = 20 * time.Second
	criticalPodsGet = 10 * time.Second
	powerOffTakes   = 3 * time.Second
)

type shutdownStage int

const (
	notShuttingDown shutdownStage = iota
	stoppingOrdinary
	stoppingCritical
	poweringOff
)

// shutdown is how far a node has come on its way down.
type shutdown struct {
	task
	stage shutdownStage
	// until is when the stage ends, even if pods still run.
	until time.Time
	// returns says that the node is to start again as soon as it is off.
	returns bool
}

// shutDown just cuts the power of a node whose kubelet is not there to hear of it.
func (k *Kubelet) shutDown(n *node) {
	switch s := &n.shutdown; {
	case n.down:
		k.powerOff(n)
	case s.stage == notShuttingDown:
		n.shared.ShuttingDown, n.pending.status = true, true
		k.beginStage(n, stoppingOrdinary)
	default:
		s.returns = false
	}
}

func (s *shutdown) stops(m *machine.Pod) bool {
	return s.stage != poweringOff && m.Active() && machine.IsCritical(m.API()) == (s.stage == stoppingCritical)
}

func (k *Kubelet) beginStage(n *node, stage shutdownStage) {
	s, now := &n.shutdown, time.Now()
	lasts := [...]time.Duration{stoppingOrdinary: ordinaryPodsGet, stoppingCritical: criticalPodsGet, poweringOff: powerOffTakes}[stage]
	s.stage, s.until = stage, now.Add(lasts)
	k.eachPod(n, func(m *machine.Pod) {
		if s.stops(m) {
			m.ShutDown(now, lasts)
		}
	})
	k.schedule(&k.work, &s.task, now)
}

func (k *Kubelet) continueShutdown(n *node) {
	switch s, now := &n.shutdown, time.Now(); {
	case now.Before(s.until) && s.stage == poweringOff:
		k.schedule(&k.work, &s.task, s.until)
	case now.Before(s.until) && slices.ContainsFunc(n.machines(), s.stops):
		k.schedule(&k.work, &s.task, earliest(s.until, now.Add(k.scaled(pollPeriod))))
	case s.stage != poweringOff:
		k.beginStage(n, s.stage+1)
	default:
		returns := s.returns
		if k.powerOff(n); returns {
			k.startKubelet(n, rebootTakes)
		}
		k.scheduleNode(n)
	}
}

// powerOff ends all that runs on a node, and any shutdown that is under way.
func (k *Kubelet) powerOff(n *node) {
	now := time.Now()
	k.stopKubelet(n)
	k.eachPod(n, func(m *machine.Pod) { m.PowerOff(now) })
	k.setRuntimeDown(n, false)
	n.shutdown.stage, n.shutdown.returns, n.shared.ShuttingDown = notShuttingDown, false, false
	k.schedule(&k.work, &n.shutdown.task, time.Time{})
}
