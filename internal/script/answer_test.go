package script

import (
	"maps"
	"strings"
	"testing"
	"time"
)

func TestACommandGetsTheFirstAnswerThatApplies(t *testing.T) {
	answers := []Answer{
		{HTTP: &HTTPMatch{}, Body: "for HTTP"},
		{Exec: "pg_isready*", Times: 1, Stdout: "starting"},
		{Exec: "*/pg_ctl promote", As: "promoted", Stdout: "promoting"},
		{Exec: "pg_isready*", Since: "promoted", From: time.Minute, Stdout: "primary"},
		{Exec: "pg_isready*", Until: time.Hour, Stdout: "replica"},
	}
	var history History
	for _, c := range []struct {
		age           time.Duration
		command, want string
	}{
		{0, "pg_isready -h /tmp", "starting"},
		{0, "pg_isready", "replica"},
		{0, "sh -c pg_isready", ""},
		{time.Hour, "pg_isready", ""},
		{time.Hour, "/usr/bin/pg_ctl promote", "promoting"},
		{time.Hour + 59*time.Second, "/usr/bin/pg_ctl promote", "promoting"},
		{time.Hour + 59*time.Second, "pg_isready", ""},
		{time.Hour + time.Minute, "pg_isready", "primary"},
	} {
		if got, ok := history.Pick(answers, Call{Command: strings.Fields(c.command)}, c.age); got.Stdout != c.want || ok != (c.want != "") {
			t.Errorf("%s at %s: got %+v, want %q", c.command, c.age, got, c.want)
		}
	}
}

func TestAPortOpensWithItsEarliestAnswer(t *testing.T) {
	on := func(port int32) *HTTPMatch { return &HTTPMatch{Port: port} }
	got := Ports([]Answer{
		{HTTP: on(1), From: time.Hour}, {HTTP: on(1), From: time.Minute}, {HTTP: on(2), Since: "a", From: time.Hour}, {Exec: "*"},
	})
	if want := map[int32]time.Duration{1: time.Minute, 2: 0}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheGlobOfATextMatchesItAlone(t *testing.T) {
	const text = `psql -c "select * from t[1] where a \? b?"`
	if glob := GlobOf(text); !GlobMatches(glob, text) || GlobMatches(glob, strings.Replace(text, "*", "id", 1)) {
		t.Errorf("got %s", glob)
	}
}
