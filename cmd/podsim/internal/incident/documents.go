package incident

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

type shape int

const (
	null shape = iota
	scalar
	array
	object
)

// A value is a part of a JSON or YAML document, not yet decoded. Its errors are lineErrors.
type value interface {
	line() int
	shape() shape
	// fields returns those of the named fields that an object has.
	fields(names ...string) (map[string]value, error)
	eachItem(visit func(value) error) error
	decode(into any) error
}

var (
	separator = regexp.MustCompile(`(?m)^---[ \t]*$`)
	// jsonStart tells JSON by its first key, which is quoted. Its group is the blank lines and comments before it.
	jsonStart = regexp.MustCompile(`\A((?:\s|#.*\n)*)[\[\s]*\{\s*"`)
	described = regexp.MustCompile(`(?m)^Name: +\S+ *\n(?:.*\n)??(?:Namespace|Node|Labels): `)
)

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}

// eachDocument visits each value at the top of a text. Between two "---" there may be YAML, or any number of JSON values.
func eachDocument(text []byte, visit func(value) error) error {
	if at := described.FindIndex(text); at != nil {
		return &lineError{lineAt(text, at[0]), "this is the output of kubectl describe, which leaves too much out; " + advice}
	}
	unread := 0 // where the YAML begins that has been passed over so far
	for start := 0; start < len(text); {
		end, next := len(text), len(text)
		if at := separator.FindIndex(text[start:]); at != nil {
			end, next = start+at[0], start+at[1]
		}
		if lead := jsonStart.FindSubmatch(text[start:end]); lead != nil {
			if err := eachYAML(text, unread, start, visit); err != nil {
				return err
			}
			if err := eachJSON(text, start+len(lead[1]), end, visit); err != nil {
				return err
			}
			unread = end
		}
		start = next
	}
	return eachYAML(text, unread, len(text), visit)
}

// mismatch words an error of decoding that lies on a line or after it. It quotes no value that could be a secret.
func mismatch(file []byte, line int, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		got, _, _ := strings.Cut(wrong.Value, " ")
		return &lineError{line, fmt.Sprintf("this %s does not fit %s of type %s", got, wrong.Field, wrong.Type)}
	}
	if wrong, ok := errors.AsType[*time.ParseError](err); ok {
		line = max(line, lineAt(file, max(0, bytes.Index(file, []byte(wrong.Value)))))
		return &lineError{line, fmt.Sprintf("the time %q is not of the form 2006-01-02T15:04:05Z", wrong.Value)}
	}
	return &lineError{line, "the pod that begins here cannot be read: " + err.Error()}
}

// maxPodBytes is more than an API server stores in one object, even with indentation.
const maxPodBytes = 4 << 20

func tooLarge(v value) error {
	return &lineError{v.line(), fmt.Sprintf("the pod is over the limit of %d MiB", maxPodBytes>>20)}
}
