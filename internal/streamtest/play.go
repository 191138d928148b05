package streamtest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing/fstest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/podsim/podsim/internal/release"
	"github.com/podsim/podsim/internal/streamtest/caller"
	"github.com/podsim/podsim/scenarios"
	"github.com/podsim/podsim/sim"
)

// InProcess is the caller in the test's process.
func InProcess() sim.Controller {
	return sim.Controller{Run: func(ctx context.Context, config *rest.Config, env sim.Env) error {
		return caller.Run(ctx, config, env.Namespace, env.HTTPTransport())
	}}
}

// AsProgram is the caller as a process of its own.
func AsProgram() sim.Controller {
	const program = "github.com/podsim/podsim/internal/streamtest/caller/program"
	return sim.Controller{Processes: []sim.Process{{Name: "caller", Go: program}}}
}

// Target gives a controller the handlers that the conversation needs.
func Target(controller sim.Controller) *scenarios.Target {
	return &scenarios.Target{
		Name: "caller", Controller: controller, Settle: time.Second,
		Sample: scenarios.Fields{"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "subject"}},
		Handlers: []sim.Handler{
			{Container: "shell", Exec: func(_ sim.Callee, c sim.Command) int {
				input, _ := io.ReadAll(c.Stdin)
				fmt.Fprint(c.Stdout, strings.ToUpper(string(input)))
				fmt.Fprintf(c.Stderr, "%q", c.Args)
				return len(c.Args) - 1
			}},
			{Container: "shell", Port: 9000, HTTP: func(c sim.Callee) http.Handler {
				return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, c.Pod.Name, r.URL.Path) })
			}},
		},
	}
}

// A Conversation has one of these on each line:
//
//	> DEED        an order to the caller; " & " separates deeds that it does side by side
//	< ANSWER      what must come of the latest order, with \n and \r for those, and * for any text
//	verb: ...     any other step
type Conversation string

// onceKubeletsTakeWebSockets stands between an answer and what later releases give in its place.
const onceKubeletsTakeWebSockets = " or, later, "

// Play runs the conversation, and lists each way in which it went otherwise.
func (c Conversation) Play(ctx context.Context, target *scenarios.Target, o scenarios.RunOptions) (*scenarios.Result, []string) {
	text := "apiVersion: podsim/v1\nkind: Scenario\n" + dbScript
	if strings.Contains(string(c), string(Everywhere)) {
		text += otherScripts
	}
	text += "steps:\n"
	var deeds, wanted []string
	for line := range strings.Lines(string(c)) {
		line = strings.TrimSpace(line)
		if deed, ok := strings.CutPrefix(line, "> "); ok {
			text += fmt.Sprintf("  - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: order-%d}, data: {do: %s}}\n",
				len(deeds), strconv.Quote(strings.ReplaceAll(deed, " & ", "\n")))
			deeds, wanted = append(deeds, deed), append(wanted, "")
		} else if answer, ok := strings.CutPrefix(line, "<"); ok {
			text += fmt.Sprintf("  - expect: {object: ConfigMap/order-%d, cel: has(object.data.did), within: 1m}\n", len(deeds)-1)
			wanted[len(deeds)-1] = strings.TrimSpace(answer)
		} else if line != "" {
			text += "  - " + line + "\n"
		}
	}
	loaded, err := scenarios.Loader{Default: target, FS: fstest.MapFS{"talk.yaml": {Data: []byte(text)}}}.Load("talk.yaml")
	if err != nil {
		return nil, []string{err.Error()}
	}
	result := scenarios.Run(ctx, loaded[0], o)
	var wrong []string
	if result.Verdict != scenarios.Passed {
		wrong = append(wrong, result.Report(""))
	}
	did := answersIn(result)
	for i, want := range wanted {
		want, later, differs := strings.Cut(want, onceKubeletsTakeWebSockets)
		if differs && releaseOfNodes(result).Has(release.WebSocketsToKubelet) {
			want = later
		}
		pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\*`, ".*") + "$")
		if got, ok := did[fmt.Sprint("order-", i)]; ok && !pattern.MatchString(strings.TrimSpace(got)) {
			wrong = append(wrong, fmt.Sprintf("%s\n\t got %s\n\twant %s", deeds[i], got, want))
		}
	}
	return result, wrong
}

func releaseOfNodes(result *scenarios.Result) release.Release {
	for _, entry := range result.Trace.Entries {
		if entry.Object == nil {
			continue
		}
		if node, ok := entry.Object.Value().(*corev1.Node); ok {
			r, _ := release.Nearest(node.Status.NodeInfo.KubeletVersion)
			return r
		}
	}
	return release.Default
}

func answersIn(result *scenarios.Result) map[string]string {
	did := map[string]string{}
	if result.Trace == nil {
		return did
	}
	for _, entry := range result.Trace.Entries {
		if entry.Object == nil {
			continue
		}
		if order, ok := entry.Object.Value().(*corev1.ConfigMap); ok && len(order.Data) > 1 {
			did[order.Name] = strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(order.Data["did"])
		}
	}
	return did
}

// Notes returns what a run's timeline says that podsim could not answer.
func Notes(result *scenarios.Result) (notes []string) {
	for _, entry := range result.Trace.Entries {
		if entry.Refusal != "" {
			notes = append(notes, entry.Refusal)
		}
	}
	return notes
}
