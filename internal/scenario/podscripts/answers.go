package podscripts

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/podsim/podsim/internal/scenario/suggest"
	"github.com/podsim/podsim/internal/scenario/verbs"
	"github.com/podsim/podsim/internal/scenario/yamlfile"
	"github.com/podsim/podsim/kubeletfake"
)

const lastStatus = 599

// RefuseAnswers is for the scripts of a kubelet that runs alone, whose pods nobody can call.
func RefuseAnswers(c verbs.Problems, at yamlfile.Path, scripts []kubeletfake.PodScript) {
	refuseIn := func(at yamlfile.Path, containers map[string]kubeletfake.ContainerScript) {
		for _, key := range slices.Sorted(maps.Keys(containers)) {
			if len(containers[key].Answers) > 0 {
				c.Fail(at.To(key).To("answers"), "pods answer only in a scenario's run, and not under a kubelet that runs alone")
			}
		}
	}
	for i, script := range scripts {
		refuseIn(at.At(i).To("containers"), script.Containers)
		refuseIn(at.At(i).To("images"), script.Images)
	}
}

func checkAnswers(c verbs.Problems, at yamlfile.Path, answers []kubeletfake.Answer) {
	var moments []string
	for _, a := range answers {
		if a.As != "" {
			moments = append(moments, a.As)
		}
	}
	for i, a := range answers {
		at := at.At(i)
		c.Need(a.HTTP != nil || a.Exec != "", at.To("http"), `the answer needs an "http" or an "exec"`)
		c.Conflict(a.HTTP != nil && a.Exec != "", at, "http", "exec")
		if a.HTTP != nil {
			checkHTTPAnswer(c, at, a)
		} else if a.Exec != "" {
			checkExecAnswer(c, at, a)
		}
		if a.Until != 0 && a.Until <= a.From {
			c.Fail(at.To("until"), `"until" must be later than "from", or the answer is never given`)
		}
		if a.Since != "" && c.OneOf(at.To("since"), `"as" name`, a.Since, moments) && !canCome(answers, a.Since) {
			c.Fail(at.To("since"), "%s never comes, since each answer that names it waits for another", suggest.Quote(a.Since))
		}
	}
}

// canCome reports whether some chain of answers leads to a moment from one that waits for none.
func canCome(answers []kubeletfake.Answer, moment string) bool {
	waitedFor := []string{moment}
	for i := 0; i < len(waitedFor); i++ {
		for _, a := range answers {
			if a.As == waitedFor[i] && a.Since == "" {
				return true
			}
			if a.As == waitedFor[i] && !slices.Contains(waitedFor, a.Since) {
				waitedFor = append(waitedFor, a.Since)
			}
		}
	}
	return false
}

// refuse reports the fields that are given and belong to the other sort of answer.
func refuse(c verbs.Problems, at yamlfile.Path, sort string, given map[string]bool) {
	for _, field := range slices.Sorted(maps.Keys(given)) {
		if given[field] {
			c.Fail(at.To(field), "%q belongs to an answer with %q", field, sort)
		}
	}
}

func checkExecAnswer(c verbs.Problems, at yamlfile.Path, a kubeletfake.Answer) {
	refuse(c, at, "http", map[string]bool{"status": a.Status != 0, "headers": a.Headers != nil, "body": a.Body != ""})
	verbs.CheckGlob(c, at.To("exec"), a.Exec)
	verbs.CheckExitCode(c, at.To("exit"), a.Exit)
}

func checkHTTPAnswer(c verbs.Problems, at yamlfile.Path, a kubeletfake.Answer) {
	refuse(c, at, "exec", map[string]bool{"exit": a.Exit != 0, "stdout": a.Stdout != "", "stderr": a.Stderr != ""})
	checkHTTPMatch(c, at.To("http"), a.HTTP)
	switch status := a.HTTPStatus(); {
	case status < 0: // It has been refused as that.
	case status < http.StatusOK || status > lastStatus:
		c.Fail(at.To("status"), "a status is from %d to %d, not %d", http.StatusOK, lastStatus, status)
	case a.Body != "" && (status == http.StatusNoContent || status == http.StatusNotModified):
		c.Fail(at.To("body"), "an answer with the status %d has no body", status)
	}
	for _, name := range slices.Sorted(maps.Keys(a.Headers)) {
		switch at := at.To("headers").To(name); {
		case !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(a.Headers[name]):
			c.Fail(at, "%s is no valid header", suggest.Quote(name+": "+a.Headers[name]))
		case slices.Contains([]string{"Content-Length", "Transfer-Encoding"}, http.CanonicalHeaderKey(name)):
			c.Fail(at, "%s follows from the body; leave it out", suggest.Quote(name))
		}
	}
}

func checkHTTPMatch(c verbs.Problems, at yamlfile.Path, m *kubeletfake.HTTPMatch) {
	c.Need(m.Port != 0, at.To("port"), `"http" needs a "port"`)
	verbs.CheckPort(c, at.To("port"), m.Port)
	if m.Method != "" && (m.Method != strings.ToUpper(m.Method) || !httpguts.ValidHeaderFieldName(m.Method)) {
		c.Fail(at.To("method"), "a method is one word in capitals, such as GET, not %s", suggest.Quote(m.Method))
	}
	verbs.CheckPath(c, at.To("path"), m.Path)
	verbs.CheckGlob(c, at.To("body"), m.Body)
	for _, name := range slices.Sorted(maps.Keys(m.Query)) {
		verbs.CheckGlob(c, at.To("query").To(name), m.Query[name])
	}
}
