package lockstep

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/podsim/podsim/internal/upstream/overlay/podsimlink"
	"github.com/podsim/podsim/sim/trace"
)

// A turn is what a program did between an order and its next rest, or its end.
type turn struct {
	at      time.Time // on the program's clock, when the turn was over
	frames  []frame
	printed []byte
	// ending is set if the program has ended, and hang if podsim has ended it.
	ending string
	hang   *trace.Defect
}

// takeTurn sets the program's clock, hands it what has been sent to it, and waits for it to rest.
func (p *Process) takeTurn(now, horizon time.Time) *turn {
	var order []byte
	if p.begun { // The first turn needs no order.
		order = p.order(now, horizon)
	}
	p.begun = true
	t := p.child.exchange(order, p.group.o.Bubble.Excuse)
	if t.at.Before(now) {
		t.at = now
	}
	return t
}

func (p *Process) order(now, horizon time.Time) []byte {
	p.group.mu.Lock()
	defer p.group.mu.Unlock()
	order := appendTime(appendTime(make([]byte, 0, podsimlink.OrderHeader), now), horizon)
	order = append(binary.LittleEndian.AppendUint32(order, 0), p.unsent...)
	// Connections were written to side by side.
	slices.SortFunc(p.toFlush, func(a, b *conn) int { return cmp.Compare(a.number, b.number) })
	for _, c := range p.toFlush {
		order, c.unsent = append(order, c.unsent...), nil
	}
	p.unsent, p.toFlush = nil, nil
	binary.LittleEndian.PutUint32(order[podsimlink.OrderHeader-4:], uint32(len(order)-podsimlink.OrderHeader))
	return order
}

// applyHeld makes the last turn take effect, and returns once the bubble is blocked again.
func (p *Process) applyHeld() {
	t, settle := p.held, p.group.o.Bubble.Settle
	p.held = nil
	_, _ = p.command.Output.Write(t.printed) // It is a log.
	for i, f := range t.frames {
		p.apply(f)
		if f.kind == podsimlink.Idle {
			continue
		}
		// Otherwise two connections' requests would race to the gate.
		if next := t.frames[min(i+1, len(t.frames)-1)]; next.kind != podsimlink.Data || next.number != f.number {
			settle()
		}
	}
	if t.hang != nil {
		p.group.o.Journal.AddDefect(*t.hang)
	}
	if t.ending != "" {
		p.end(t.ending, t.hang != nil)
	}
	settle()
}

func (p *Process) apply(f frame) {
	switch f.kind {
	case podsimlink.Idle:
		p.nextTimer = timeIn(f.data[timeLength:])
		p.countWakeUps(int(f.number))
	case podsimlink.Dial:
		p.dial(f.number, string(f.data))
	case podsimlink.LookUp:
		p.lookUp(f.number, string(f.data))
	case podsimlink.Data, podsimlink.End, podsimlink.Reset:
		p.receive(f)
	case podsimlink.Listen, podsimlink.Unlisten:
		p.setListening(int(f.number), f.kind == podsimlink.Listen)
	case podsimlink.Refused:
		p.noteRefusal(string(f.data))
	case podsimlink.Unordered:
		p.group.o.Gate.NoteUnordered(string(f.data) + ", in " + p.name)
	default:
		p.noteSymptom(f)
	}
}

// noteRefusal records each refusal once in a run, since programs try again and again.
func (p *Process) noteRefusal(attempt string) {
	text := p.name + " could not " + attempt
	if refused := p.group.refused; !refused[text] {
		refused[text] = true
		p.group.o.Journal.Add(trace.Entry{Change: trace.Change{Type: trace.Refused}, Refusal: text})
	}
}
