package logs

import (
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
		fields, ok := parseFields(line)
		r.message, r.isError = take(fields, messageKeys), isErrorLevel(take(fields, levelKeys))
		r.addFields(fields)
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
	if fields, ok := parseFields(columns[len(columns)-1]); ok && len(columns) > 1 {
		r.addFields(fields)
		columns = columns[:len(columns)-1]
	}
	r.message, r.isError = columns[len(columns)-1], isErrorLevel(match[1])
	return r, true
}

func isErrorLevel(level string) bool { return slices.Contains(errorLevels, strings.ToLower(level)) }

// parseFields reads a JSON object. Values other than strings stay JSON.
func parseFields(text string) (fields map[string]string, ok bool) {
	var raw map[string]json.RawMessage
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &raw) != nil {
		return nil, false
	}
	fields = make(map[string]string, len(raw))
	for key, value := range raw {
		text := string(value)
		if value[0] == '"' {
			_ = json.Unmarshal(value, &text) // It was valid a moment ago.
		}
		fields[key] = text
	}
	return fields, true
}

// take removes and returns the first of the keys that is there.
func take(fields map[string]string, keys []string) string {
	for _, key := range keys {
		if value, ok := fields[key]; ok {
			delete(fields, key)
			return value
		}
	}
	return ""
}

func (r *record) addFields(fields map[string]string) {
	if r.err = take(fields, errorKeys); r.err == "null" {
		r.err = ""
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(droppedKeys, key) {
			r.pairs = append(r.pairs, key, fields[key])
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
