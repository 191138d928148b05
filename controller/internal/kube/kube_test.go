package kube_test

import (
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/events"

	"github.com/podsim/podsim/controller/internal/kube"
)

func TestShortName(t *testing.T) {
	if got := kube.ShortName("ws-a"); got != "ws-a" {
		t.Errorf("a short name became %q", got)
	}
	stem := strings.Repeat("a", 51) + "." + strings.Repeat("b", 40)
	one, two := kube.ShortName(stem+"1"), kube.ShortName(stem+"2")
	if one == two {
		t.Errorf("two names both became %q", one)
	}
	if problems := append(validation.IsValidLabelValue(one), validation.IsDNS1123Subdomain(one)...); len(problems) > 0 {
		t.Errorf("%q: %v", one, problems)
	}
}

func TestAlarmKeepsTheEarliestDeadlineStillToCome(t *testing.T) {
	now := time.Unix(1000, 0)
	var alarm kube.Alarm
	if !alarm.Due(now, now) || alarm.Result(now).RequeueAfter != 0 {
		t.Error("a deadline that has come must be due, and set nothing")
	}
	for _, wait := range []time.Duration{time.Hour, time.Minute, 2 * time.Minute} {
		if alarm.Due(now.Add(wait), now) {
			t.Errorf("due %s early", wait)
		}
	}
	if got := alarm.Result(now).RequeueAfter; got != time.Minute {
		t.Errorf("it rings after %s", got)
	}
	if alarm.Result(now.Add(time.Hour)).RequeueAfter <= 0 {
		t.Error("an alarm that a slow pass overran was lost")
	}
}

func TestEventCutsALongNoteBetweenCharacters(t *testing.T) {
	recorder := events.NewFakeRecorder(1)
	kube.Event(recorder, &corev1.Pod{}, "Warning", "Failed", "100%"+strings.Repeat("€", 400))
	note := strings.TrimPrefix(<-recorder.Events, "Warning Failed ")
	if len(note) > 1024 || !utf8.ValidString(note) || !strings.HasPrefix(note, "100%€") {
		t.Errorf("the note has %d bytes: %q", len(note), note)
	}
}
