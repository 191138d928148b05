package standin

import (
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // A machine may have no time zones of its own.

	"github.com/robfig/cron/v3"
	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"
)

// A timetable is a CronJob's schedule in its time zone. With none that is UTC, whatever this machine's is.
type timetable struct {
	schedule cron.Schedule
	zone     *time.Location
}

func timetableOf(spec *batchv1.CronJobSpec) (t timetable, reason string, err error) {
	if t.zone, err = time.LoadLocation(ptr.Deref(spec.TimeZone, "")); err != nil {
		return t, "UnknownTimeZone", fmt.Errorf("invalid timeZone: %q: %w", *spec.TimeZone, err)
	}
	text := spec.Schedule
	if strings.Contains(text, "TZ=") && !strings.Contains(text, " ") {
		text += " " // The parser panics at a zone with nothing after it.
	}
	if t.schedule, err = cron.ParseStandard(text); err != nil {
		return t, "UnparseableSchedule", fmt.Errorf("unparseable schedule: %q : %w", spec.Schedule, err)
	}
	return t, "", nil
}

// next is zero for a schedule that never comes, such as the 30th of February.
func (t timetable) next(after time.Time) time.Time { return t.schedule.Next(after.In(t.zone)) }

// latest returns the last time after since that is not after now, or zero.
func (t timetable) latest(since, now time.Time) (last time.Time) {
	if first := t.next(since); first.IsZero() || first.After(now) {
		return last
	} else if every, ok := t.schedule.(cron.ConstantDelaySchedule); ok { // It counts from the last run, not by the calendar.
		return first.Add(now.Sub(first).Truncate(every.Delay))
	}
	// Looking back ever further spares a walk through all that a long suspension has missed.
	for back := time.Minute; last.IsZero(); back *= 2 {
		from := since
		if back > 0 && back < now.Sub(since) {
			from = now.Add(-back)
		}
		for at := t.next(from); !at.IsZero() && !at.After(now); at = t.next(at) {
			last = at
		}
	}
	return last
}

// missedMany reports whether over a hundred times have gone by. Like the real controller, it goes by the first interval.
func (t timetable) missedMany(since, now time.Time) bool {
	const many = 100
	first := t.next(since)
	interval := t.next(first).Sub(first)
	return interval > 0 && now.Sub(first)/interval >= many
}
