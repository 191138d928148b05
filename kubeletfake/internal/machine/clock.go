package machine

import (
	"slices"
	"time"
)

// span is how long something takes: usually, and at the least and most when timing varies.
type span struct{ usual, least, most time.Duration }

const ms = time.Millisecond

// A node's own latencies, which Config.Fast shrinks.
var (
	admitTakes        = span{20 * ms, 10 * ms, 100 * ms}
	mountTakes        = span{300 * ms, 300 * ms, 400 * ms}
	unmountTakes      = span{20 * ms, 10 * ms, 100 * ms}
	sandboxStartTakes = span{150 * ms, 100 * ms, 500 * ms}
	sandboxStopTakes  = span{150 * ms, 100 * ms, 300 * ms}
	pullTakes         = span{50 * ms, 30 * ms, 100 * ms}
	startTakes        = span{50 * ms, 40 * ms, 400 * ms}
	exitTakes         = span{20 * ms, 10 * ms, 200 * ms}
	relistTakes       = span{10 * ms, 5 * ms, 100 * ms}
	probeTakes        = span{40 * ms, 20 * ms, 90 * ms}
)

// The kubelet's periods, which it jitters.
var (
	failedSyncPeriod = span{12500 * ms, 10 * time.Second, 15 * time.Second}
	resyncPeriod     = span{75 * time.Second, 60 * time.Second, 90 * time.Second}
	reconcilePeriod  = span{5 * time.Second, 100 * ms, 10 * time.Second}
)

const (
	relistPeriod = time.Second
	fastFactor   = 100
)

// When timing varies, each of these races is lost once in so many times.
const (
	// The garbage collector takes a container that is about to start, or has just ended, for the
	// newest dead one, and removes the one before.
	collectorOdds = 20
	// A relist catches a process that exits at once.
	instantExitSeenOdds = 8
	// The events that follow a death in one relist fold into the same sync.
	foldOdds = 3
	// The worker sets off between two other events of one relist, and so syncs twice.
	unfoldOdds = 5
	// The write of started gets away before the sync's, which adds ready.
	splitOdds = 2
)

type timer struct {
	at time.Time
	// ofAgent timers die with the kubelet, and wait while the runtime is down.
	ofAgent bool
	fire    func()
}

func (p *Pod) pick(s span) time.Duration {
	if !p.Vary {
		return s.usual
	}
	return s.least + time.Duration(p.Rand.Int64N(int64(s.most-s.least)))
}

func (p *Pod) scaled(d time.Duration) time.Duration { return Scaled(d, p.Fast) }

// Scaled shortens one of a node's own delays, if the node is fast.
func Scaled(d time.Duration, fast bool) time.Duration {
	if fast {
		return d / fastFactor
	}
	return d
}

func (p *Pod) latency(s span) time.Duration { return p.scaled(p.pick(s)) }

// sometimes is true once in n times, and only when timing varies.
func (p *Pod) sometimes(n int) bool { return p.Vary && p.Rand.IntN(n) == 0 }

func (p *Pod) setClock(now time.Time) {
	if now.After(p.now) {
		p.now = now
	}
}

// schedule keeps timers in order of time, and those of one instant in order of scheduling.
func (p *Pod) schedule(t *timer) *timer {
	i := len(p.timers)
	for i > 0 && p.timers[i-1].at.After(t.at) {
		i--
	}
	p.timers = slices.Insert(p.timers, i, t)
	return t
}

func (p *Pod) cancel(t *timer) {
	if i := slices.Index(p.timers, t); i >= 0 {
		p.timers = slices.Delete(p.timers, i, i+1)
	}
}

func (p *Pod) isSet(t *timer) bool { return t != nil && slices.Contains(p.timers, t) }

func (p *Pod) nextTimer() *timer {
	for _, t := range p.timers {
		if !t.ofAgent || !p.runtimeDown {
			return t
		}
	}
	return nil
}

// Due says when Advance next has work.
func (p *Pod) Due() (time.Time, bool) {
	t := p.nextTimer()
	if t == nil {
		return time.Time{}, false
	}
	return t.at, true
}

// Advance moves the pod's clock to Due, and does the one thing that is due then.
func (p *Pod) Advance() {
	t := p.nextTimer()
	if t == nil {
		return
	}
	p.cancel(t)
	p.setClock(t.at)
	t.fire()
	p.armProbers()
}

func (a *agent) at(when time.Time, fire func()) *timer {
	return a.schedule(&timer{at: when, ofAgent: true, fire: fire})
}

func (a *agent) after(d time.Duration, fire func()) *timer { return a.at(a.now.Add(d), fire) }

// tickAfter returns the first instant later than t of a ticker that began at origin.
func tickAfter(t, origin time.Time, period time.Duration) time.Time {
	if t.Before(origin) {
		return origin
	}
	return origin.Add(t.Sub(origin).Truncate(period) + period)
}

// backOff doubles a wait from 10 s to 5 min, and forgets it after 10 quiet minutes.
type backOff struct {
	wait    time.Duration
	updated time.Time
}

const (
	firstBackOff = 10 * time.Second
	maxBackOff   = 5 * time.Minute
)

func (b backOff) forgotten(at time.Time) bool {
	return b.wait == 0 || at.Sub(b.updated) > 2*maxBackOff
}

func (b backOff) next(failedAt, now time.Time) backOff {
	if b.forgotten(failedAt) {
		return backOff{firstBackOff, now}
	}
	return backOff{min(2*b.wait, maxBackOff), now}
}
