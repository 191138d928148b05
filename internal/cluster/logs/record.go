package logs

import (
	"bytes"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/podsim/podsim/internal/upstream"
)

// What the common loggers call the parts of a line in JSON: zap, slog, logrus, zerolog and klog.
var (
	messageKeys = []string{"msg", "message"}
	errorKeys   = []string{"error", "err"}
	levelKeys   = []string{"level", "severity", "lvl"}
	// The log has its own times, and where a line comes from would crowd out what it says.
	droppedKeys = []string{"ts", "time", "timestamp", "@timestamp", "caller", "source", "logger", "v", "errorVerbose"}
	errorLevels = []string{"error", "dpanic", "panic", "fatal", "critical", "alert", "emergency"}
)

var (
	// consoleLine is zap's form for people: a time, a level, and then columns that end with the message and perhaps JSON.
	consoleLine = regexp.MustCompile(`^\d[^\t]*\t([A-Z]+|Level\(-?\d+\)|debug|info|warn|error|fatal)\t(.*)$`)
	klogLine    = regexp.MustCompile(`^([IWEF])\d{4} [\d:.]+ +\d+ [^ \]]+\] (.*)$`)
)

// A record is a line of a structured log.
type record struct {
	isError      bool
	message, err string
	pairs        []any
}

// parseRecord returns false for a line in no form that it knows.
func parseRecord(line string) (r record, ok bool) {
	if strings.HasPrefix(line, "{") {
		f, ok := parseFields(line)
		r.message, r.isError = f.take(messageKeys), isErrorLevel(f.take(levelKeys))
		r.addFields(f)
		return r, ok && r.message+r.err != ""
	}
	if match := klogLine.FindStringSubmatch(line); match != nil {
		return record{isError: match[1] == "E" || match[1] == "F", message: match[2]}, true
	}
	match := consoleLine.FindStringSubmatch(line)
	if match == nil {
		return r, false
	}
	columns := strings.Split(match[2], "\t")
	if f, ok := parseFields(columns[len(columns)-1]); ok && len(columns) > 1 {
		r.addFields(f)
		columns = columns[:len(columns)-1]
	}
	r.message, r.isError = columns[len(columns)-1], isErrorLevel(match[1])
	return r, true
}

func isErrorLevel(level string) bool { return slices.Contains(errorLevels, strings.ToLower(level)) }

// fields are the members of a JSON object.
type fields map[string]json.RawMessage

func parseFields(text string) (f fields, ok bool) {
	ok = strings.HasPrefix(text, "{") && json.Unmarshal([]byte(text), &f) == nil
	return f, ok
}

// A literal is a value in JSON, which needs no more quotes.
type literal string

// textOf returns a string's content, and false for any other value.
func textOf(value json.RawMessage) (text string, ok bool) {
	if value[0] == '"' && !bytes.ContainsRune(value, '\\') { // Most have no escapes, and operators log a lot.
		return string(value[1 : len(value)-1]), true
	}
	ok = value[0] == '"' && json.Unmarshal(value, &text) == nil
	return text, ok
}

// take removes and returns the first of the keys that is there.
func (f fields) take(keys []string) string {
	for _, key := range keys {
		value, ok := f[key]
		if !ok {
			continue
		}
		delete(f, key)
		if text, ok := textOf(value); ok || string(value) == "null" {
			return text
		}
		return string(value)
	}
	return ""
}

func (r *record) addFields(f fields) {
	r.err = f.take(errorKeys)
	for _, key := range slices.Sorted(maps.Keys(f)) {
		if slices.Contains(droppedKeys, key) {
			continue
		}
		if text, ok := textOf(f[key]); ok {
			r.pairs = append(r.pairs, key, text)
		} else {
			r.pairs = append(r.pairs, key, literal(f[key]))
		}
	}
}

// String puts the message and the error first, as for a controller in this process. Reports cut long lines.
func (r record) String() string {
	text := r.message
	if r.err != "" {
		text = strings.TrimPrefix(text+": "+r.err, ": ")
	}
	if r.isError {
		text = "error: " + text
	}
	return withPairs(text, r.pairs)
}

// recoveredPanic returns false unless the record, or else the line, tells of a panic that a Kubernetes library has recovered.
func (r record) recoveredPanic(line string) (value, stack string, ok bool) {
	if value, stack, ok = upstream.LoggedPanic(r.message, r.pairs); ok {
		return value, stack, true
	}
	value, ok = upstream.PanicInText(line)
	return value, "", ok
}
