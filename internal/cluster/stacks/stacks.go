package stacks

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/upstream"
)

// shownStacks bounds the evidence of one defect.
const shownStacks = 5

// libraries matches the functions that a diagnosis looks past, to name the user's own code.
var libraries = regexp.MustCompile(`^(` + strings.Join([]string{
	`k8s\.io/(api|apimachinery|apiserver|client-go|klog|utils)/`,
	`sigs\.k8s\.io/controller-runtime/`,
	`golang\.org/x/`,
	`github\.com/podsim/podsim/((sim|scenarios)\.|(scenarios/)?internal/)`,
	`go\.uber\.org/zap|github\.com/go-logr/`,
	`(runtime|sync|time|testing|internal|context|net|io|os|syscall|bufio|encoding|reflect|fmt|log|bytes|strings|strconv)[./]`,
	`(errors|slices|maps|sort|math|crypto|regexp|unicode)[./]`,
}, "|") + `)`)

// inUserCode counts podsim's own external test packages as a user's.
func inUserCode(f upstream.Frame) bool {
	return !libraries.MatchString(f.Function) || strings.Contains(f.Function, "_test.")
}

// Location names a goroutine's innermost function in the user's code, or else its innermost one, with the file and line.
func Location(g upstream.Goroutine) string {
	frames := g.Frames()
	if len(frames) == 0 {
		return "an unknown function"
	}
	frame := frames[max(0, slices.IndexFunc(frames, inUserCode))]
	return fmt.Sprintf("%s (%s)", path.Base(frame.Function), path.Base(frame.Location))
}

// userCodeFirst puts the goroutines that are in the user's code before the others.
func userCodeFirst(all []upstream.Goroutine) []upstream.Goroutine {
	var own, others []upstream.Goroutine
	for _, g := range all {
		if slices.ContainsFunc(g.Frames(), inUserCode) {
			own = append(own, g)
		} else {
			others = append(others, g)
		}
	}
	return append(own, others...)
}

// Likeliest returns the goroutine that is most likely to be at fault.
func Likeliest(all []upstream.Goroutine) upstream.Goroutine {
	if len(all) == 0 {
		return upstream.Goroutine{}
	}
	return userCodeFirst(all)[0]
}

// Describe returns the first few stacks, those in the user's code first.
func Describe(all []upstream.Goroutine) string {
	var stacks []string
	for _, g := range userCodeFirst(all)[:min(shownStacks, len(all))] {
		stacks = append(stacks, g.Stack)
	}
	if more := len(all) - len(stacks); more > 0 {
		stacks = append(stacks, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(stacks, "\n\n")
}
