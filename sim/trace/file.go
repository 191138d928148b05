package trace

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
)

// maxLine is several times the largest object that etcd stores.
const maxLine = 16 << 20

// ErrCutShort is in the error of [Read] if the end of a trace is missing.
var ErrCutShort = errors.New("the trace is cut short")

// firstLine is a header as stored. The count shows whether the file is whole.
type firstLine struct {
	Header
	Entries *int `json:"entries,omitempty"`
}

// line is an entry as stored. O is the form that its object takes.
type line[O interface{ *Object | json.RawMessage }] struct {
	T       float64 `json:"t"`
	Type    Type    `json:"type"`
	Actor   string  `json:"actor,omitempty"`
	Object  O       `json:"object,omitempty"`
	Step    *Step   `json:"step,omitempty"`
	Fault   *Fault  `json:"fault,omitempty"`
	Defect  *Defect `json:"defect,omitempty"`
	Refusal string  `json:"refusal,omitempty"`
}

// MarshalJSON encodes the entry as its line of a trace file.
func (e Entry) MarshalJSON() ([]byte, error) {
	seconds := float64(e.At.Microseconds()) / 1e6
	return json.Marshal(line[*Object]{seconds, e.Type, e.Actor, e.Object, e.Step, e.Fault, e.Defect, e.Refusal})
}

// Write stores the trace as JSON Lines: the header, then an entry a line.
func (t *Trace) Write(w io.Writer) error {
	buffered := bufio.NewWriter(w)
	encoder := json.NewEncoder(buffered)
	header := firstLine{Header: t.Header}
	header.Version = Version
	if !t.uncounted {
		header.Entries = new(len(t.Entries))
	}
	if err := encoder.Encode(header); err != nil {
		return err
	}
	for _, entry := range t.Entries {
		if err := encoder.Encode(entry); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// Read loads a stored trace. Errors read "name:line: cause". With [ErrCutShort] it also returns what is there.
func Read(name string, r io.Reader) (*Trace, error) {
	scanner := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	scanner.Buffer(nil, maxLine)
	reader := reader{previous: map[types.UID]*Object{}}
	number := 1
	for ; scanner.Scan(); number++ {
		text := bytes.TrimSpace(scanner.Bytes())
		switch err := reader.add(text); {
		case err == nil:
		case reader.trace != nil && isUnfinished(text) && !scanner.Scan():
			return reader.trace, fmt.Errorf("%s:%d: not a trace entry: %w in the middle of this line", name, number, ErrCutShort)
		default:
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is over the limit of %d MiB", name, number, maxLine>>20)
	case err != nil:
		return nil, fmt.Errorf("%s:%d: %w", name, number, err)
	case reader.trace == nil:
		return nil, fmt.Errorf("%s:1: the file is empty; a trace begins with a header", name)
	case len(reader.trace.Entries) < reader.counted:
		return reader.trace, fmt.Errorf("%s:%d: %w: it has %d of its %d entries",
			name, number-1, ErrCutShort, len(reader.trace.Entries), reader.counted)
	}
	return reader.trace, nil
}

func isUnfinished(text []byte) bool {
	return errors.Is(json.NewDecoder(bytes.NewReader(text)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF)
}

type reader struct {
	trace    *Trace
	counted  int // by the header
	previous map[types.UID]*Object
}

func (r *reader) add(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	if r.trace == nil {
		return r.addHeader(text)
	}
	var l line[json.RawMessage]
	if err := json.Unmarshal(text, &l); err != nil {
		return fmt.Errorf("not a trace entry: %w", err)
	}
	entry := Entry{
		At:     time.Duration(math.Round(l.T*1e6)) * time.Microsecond,
		Change: Change{Type: l.Type, Actor: l.Actor},
	}
	complete := true
	switch l.Type {
	case Added, Modified, Deleted:
		object, err := decodeObject(l.Object)
		if err != nil {
			return fmt.Errorf("the %s entry's object: %w", l.Type, err)
		}
		uid := object.Meta().UID
		entry.Object, entry.Previous, r.previous[uid] = object, r.previous[uid], object
	case StepBegan:
		entry.Step, complete = l.Step, l.Step != nil
	case FaultFired:
		entry.Fault, complete = l.Fault, l.Fault != nil
	case Misbehaved:
		entry.Defect, complete = l.Defect, l.Defect != nil
	case Refused:
		entry.Refusal, complete = l.Refusal, l.Refusal != ""
	case Impaired, Restored, Gap, Resynced, Settling, Settled:
	default:
		return fmt.Errorf("unknown entry type %q", l.Type)
	}
	if !complete {
		return fmt.Errorf("the %s entry does not say what happened", l.Type)
	}
	r.trace.Entries = append(r.trace.Entries, entry)
	return nil
}

func (r *reader) addHeader(text []byte) error {
	var header firstLine
	switch err := json.Unmarshal(text, &header); {
	case err != nil:
		return fmt.Errorf("not a trace header: %w", err)
	case header.Version < 1:
		return errors.New(`not a trace header: it has no "version"`)
	case header.Version > Version:
		return fmt.Errorf("trace format %d needs a newer podsim; this one reads up to %d", header.Version, Version)
	}
	r.trace = &Trace{Header: header.Header, uncounted: header.Entries == nil}
	if header.Entries != nil {
		r.counted = *header.Entries
	}
	return nil
}

// decodeObject gives built-in kinds their Go types, as a running backend does.
func decodeObject(data []byte) (*Object, error) {
	var head metav1.PartialObjectMetadata
	if err := utiljson.Unmarshal(data, &head); err != nil {
		return nil, err
	}
	if head.Kind == "" || head.UID == "" {
		return nil, errors.New("it needs a kind and a metadata.uid")
	}
	if kind := head.GroupVersionKind(); kind.Group == "" && kind.Version != "v1" {
		return nil, fmt.Errorf("unknown apiVersion %q", head.APIVersion)
	}
	value, err := scheme.Scheme.New(head.GroupVersionKind())
	if _, hasMeta := value.(metav1.ObjectMetaAccessor); err != nil || !hasMeta {
		value = &unstructured.Unstructured{}
	}
	if err := utiljson.Unmarshal(data, value); err != nil {
		return nil, err
	}
	return &Object{value: value, lacksData: head.APIVersion == "v1" && head.Kind == "Secret"}, nil
}
