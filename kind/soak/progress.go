package soak

import (
	"fmt"
	"time"
)

func (s *soak) status() string {
	phases := map[string]int{}
	for _, subject := range s.subjects() {
		phases[s.session.Phase(subject)]++
	}
	delete(phases, "")
	if len(phases) == 0 {
		return s.part
	}
	return s.part + ": " + tally(phases)
}

func (s *soak) progress(text string) {
	s.lastProgress = s.session.Now()
	fmt.Fprintf(s.Progress, "%8s  %5d faults  %s\n", (s.elapsed + s.lastProgress).Round(time.Second), s.report.Fired(), text)
}
