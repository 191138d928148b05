package derived

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	imageName = regexp.MustCompile(`(^i|I)mage(Name)?$`)
	// versionEnd finds the last number of the first version in a tag, as the 3 in "v1.2.3-alpine4".
	versionEnd = regexp.MustCompile(`^(\D*(?:\d+\.)*)(\d{1,9})(.*)$`)
)

func isImage(f field) bool {
	text, _ := f.current().(string)
	return text != "" && (imageName.MatchString(f.name()) || isTag(f))
}

// isTag reports whether a field holds an image's tag alone.
func isTag(f field) bool {
	return f.name() == "imageTag" || f.name() == "tag" && imageName.MatchString(f.parent.name())
}

// otherImage returns the field's image under another tag, or "" if the schema allows none that it can think of.
func otherImage(f field) string {
	now, _ := f.current().(string)
	// A digest would outweigh the tag.
	prefix, tag := "", now
	if image, _, _ := strings.Cut(now, "@"); !isTag(f) {
		prefix, tag = image+":", ""
		if colon := strings.LastIndex(image, ":"); colon > strings.LastIndex(image, "/") {
			prefix, tag = image[:colon+1], image[colon+1:]
		}
	}
	var others []string
	if parts := versionEnd.FindStringSubmatch(tag); parts != nil {
		number, _ := strconv.Atoi(parts[2]) // it is a few digits
		others = append(others, prefix+parts[1]+strconv.Itoa(number+1)+parts[3])
	}
	others = append(others, prefix+"v2", prefix+"2", prefix+"2.0.0", prefix+"v2.0.0")
	for _, value := range f.enum() {
		if text, _ := value.(string); text != "" {
			others = append(others, text)
		}
	}
	for _, other := range others {
		matches, _ := regexp.MatchString(f.schema.Pattern, other) // a run refuses a CRD with a bad pattern
		if matches && other != now && f.allows(other) && (f.schema.MaxLength == nil || int64(len(other)) <= *f.schema.MaxLength) {
			return other
		}
	}
	return ""
}
