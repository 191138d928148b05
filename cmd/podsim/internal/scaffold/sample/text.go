package sample

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"k8s.io/utils/ptr"
)

var byFormat = map[string]string{
	"date-time": "2030-01-01T00:00:00Z", "date": "2030-01-01", "duration": "1m", "byte": "c2FtcGxl", "uri": "https://example.com",
	"hostname": "example.com", "email": "sample@example.com", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "cidr": "192.0.2.0/24",
	"uuid": "00000000-0000-4000-8000-000000000000",
}

// usual are values that mean something, each with the fields that it suits. A schema
// seldom says that a text is a duration, and yet the controller cannot decode another.
var usual = []struct {
	field *regexp.Regexp
	text  string
}{
	{regexp.MustCompile(`(?i)image$`), "example.com/app:1"},
	{regexp.MustCompile(`(?i)(size|storage|memory|capacity)$`), "1Gi"},
	{regexp.MustCompile(`(?i)(interval|timeout|duration|period|ttl)$`), "1m"},
	{regexp.MustCompile(`(?i)(schedule|cron)$`), "*/5 * * * *"},
	{regexp.MustCompile(`(?i)(url|uri|endpoint)$`), "https://example.com"},
	{regexp.MustCompile(`(?i)(host|hostname|domain)$`), "example.com"},
	{regexp.MustCompile(`(?i)version$`), "1.0.0"},
	{regexp.MustCompile(`(?i)version$`), "v1.0.0"},
}

// textOf returns the most natural text that fits. If none does, validation names the field.
func textOf(name string, s *schema) string {
	if text, ok := byFormat[s.Format]; ok {
		return text
	}
	shortest, longest := int(min(ptr.Deref(s.MinLength, 0), maxFilled)), int(max(0, ptr.Deref(s.MaxLength, 1<<16)))
	plain := "sample" + strings.Repeat("x", max(0, shortest-len("sample")))
	plain = plain[:min(len(plain), longest)]
	var suited, others []string
	for _, u := range usual {
		if others = append(others, u.text); u.field.MatchString(name) {
			suited = append(suited, u.text)
		}
	}
	pattern, err := regexp.Compile(s.Pattern)
	if err != nil {
		return plain
	}
	candidates := slices.Concat(suited, []string{plain, "1"}, others)
	if parsed, err := syntax.Parse(s.Pattern, syntax.Perl); err == nil {
		for repeats := range maxFilled {
			candidates = append(candidates, matching(parsed, repeats))
		}
	}
	for _, text := range candidates {
		if length := utf8.RuneCountInString(text); length >= max(1, shortest) && length <= longest && pattern.MatchString(text) {
			return text
		}
	}
	return plain
}

// matching spells out a pattern. Its outermost repetitions go round that many more times than they must.
func matching(r *syntax.Regexp, repeats int) string {
	switch r.Op {
	case syntax.OpLiteral:
		return string(r.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		return memberOf(r.Rune)
	case syntax.OpCapture, syntax.OpAlternate:
		return matching(r.Sub[0], repeats)
	case syntax.OpStar:
		return strings.Repeat(matching(r.Sub[0], 0), repeats)
	case syntax.OpPlus:
		return strings.Repeat(matching(r.Sub[0], 0), 1+repeats)
	case syntax.OpRepeat:
		if r.Max >= 0 {
			repeats = min(repeats, r.Max-r.Min)
		}
		return strings.Repeat(matching(r.Sub[0], 0), r.Min+repeats)
	case syntax.OpConcat:
		var text strings.Builder
		for _, part := range r.Sub {
			text.WriteString(matching(part, repeats))
		}
		return text.String()
	default:
		return ""
	}
}

// memberOf returns a character of a class, which is given as pairs of bounds.
func memberOf(bounds []rune) string {
	for _, wanted := range "a1A" {
		for pair := range slices.Chunk(bounds, 2) {
			if pair[0] <= wanted && wanted <= pair[1] {
				return string(wanted)
			}
		}
	}
	return string(bounds[:min(1, len(bounds))])
}
