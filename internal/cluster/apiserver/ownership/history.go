package ownership

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/internal/cluster/apiserver/kinds"
)

const (
	// exactWrites is how many writes are kept apart. After that, a run of writes by one writer counts
	// as one, which only loses a field that the run changed and changed back.
	exactWrites = 16
	// maxWrites is how many are kept at all. After that, they are replayed and forgotten.
	maxWrites = 256
)

// Write is a change that a writer asked for. Before is nil for a creation. After is the object as it
// was sent, and Stored what the server made of it.
type Write struct {
	Writer
	Before, After, Stored kinds.Object
	Time                  metav1.Time
}

// History is an object's writes, latest first. It never changes, and nil is empty.
type History struct {
	last    Write
	earlier *History
	length  int
	// replayed stands for all writes so far, when length is zero.
	replayed []metav1.ManagedFieldsEntry
}

// Add returns the history with one more write.
func (h *History) Add(w Write, convert Converter) *History {
	switch {
	case h == nil:
		return &History{last: w, length: 1}
	case h.length >= exactWrites && h.last.Writer == w.Writer && h.last.Stored == w.Before:
		w.Before = h.last.Before
		return &History{last: w, earlier: h.earlier, length: h.length}
	case h.length >= maxWrites:
		if fields, err := h.Replay(convert); err == nil {
			h = &History{replayed: fields}
		}
	}
	return &History{last: w, earlier: h, length: h.length + 1}
}

// Replay returns the managed fields that tracking each write would have left.
func (h *History) Replay(convert Converter) ([]metav1.ManagedFieldsEntry, error) {
	if h == nil {
		return nil, nil
	}
	if h.length == 0 {
		return slices.Clone(h.replayed), nil
	}
	fields, err := h.earlier.Replay(convert)
	if err != nil {
		return nil, err
	}
	w := h.last
	before := w.Kind.New()
	if w.Before != nil {
		before = kinds.Copy(w.Before)
	}
	before.SetManagedFields(fields)
	after, err := w.Update(before, kinds.Copy(w.After), convert)
	if err != nil {
		return nil, err
	}
	fields = after.GetManagedFields()
	for i, entry := range fields {
		if entry.Manager == w.Manager && entry.Subresource == w.Subresource {
			fields[i].Time = &w.Time
		}
	}
	return fields, nil
}
