package derived

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	countName = regexp.MustCompile(`(?i)(replicas|instances|parallelism|members|nodes|workers|shards)$|` +
		`^(cluster|pool|group)?size$|(^|replicas?|instance|member|node|worker|shard|pod|server)count$`)
	boundName = regexp.MustCompile(`^(min|max)(?:imum)?([A-Z].*)?$`)
)

func (w *walker) isCount(f field) bool {
	_, isInteger := f.current().(int64)
	isNamedSo := countName.MatchString(f.name()) && !boundName.MatchString(f.name())
	return (isInteger || f.schema.Type == "integer") && (isNamedSo || w.isScale(f))
}

// otherCounts returns the next count up, the next down and zero, as far as they are allowed.
func otherCounts(f field) (counts []int64) {
	least, most := bounds(f)
	now, known := f.current().(int64)
	if !known {
		now = max(1, least) // what most controllers take an absent count for
	}
	step := int64(1)
	if multiple := f.schema.MultipleOf; multiple != nil && *multiple >= 1 {
		step = int64(*multiple)
	}
	near := []int64{0, (now - 1) / step * step, (now/step + 1) * step}
	for _, value := range f.enum() {
		if count, ok := value.(int64); ok {
			near = append(near, count)
		}
	}
	near = slices.DeleteFunc(near, func(count int64) bool { return count == now || count < least || count > most || !f.allows(count) })
	slices.Sort(near)
	above, _ := slices.BinarySearch(near, now)
	if above < len(near) {
		counts = append(counts, near[above])
	}
	if above > 0 {
		counts = append(counts, near[above-1])
	}
	if above > 0 && near[0] == 0 {
		counts = append(counts, 0)
	}
	return slices.Compact(counts)
}

// bounds returns the limits that the schema sets, and fields beside f such as minReplicas.
func bounds(f field) (least, most int64) {
	most = math.MaxInt32
	if limit := f.schema.Minimum; limit != nil && *limit >= 0 {
		if least = int64(math.Ceil(*limit)); f.schema.ExclusiveMinimum && float64(least) == *limit {
			least++
		}
	}
	if limit := f.schema.Maximum; limit != nil && *limit <= math.MaxInt32 {
		if most = int64(math.Floor(*limit)); f.schema.ExclusiveMaximum && float64(most) == *limit {
			most--
		}
	}
	for _, sibling := range f.parent.children() {
		limit, isSet := sibling.current().(int64)
		switch parts := boundName.FindStringSubmatch(sibling.name()); {
		case !isSet || parts == nil || !strings.HasSuffix(strings.ToLower(f.name()), strings.ToLower(parts[2])):
		case parts[1] == "min":
			least = max(least, limit)
		default:
			most = min(most, limit)
		}
	}
	return least, most
}
