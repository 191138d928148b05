package rbac

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"
)

// Missing is what a 403 says that a user lacks.
type Missing struct {
	// User is "" if the answer does not say.
	User string
	// Rules are YAML, ready to be pasted into a role.
	Rules []string
	// Namespace is "" if they must hold in the whole cluster, or if Granting is set: then the answer does not say.
	Namespace string
	// Granting says that the user tried to give others the rules.
	Granting bool
	// Unresolved names the roles that the user is bound to, and that do not exist.
	Unresolved string
}

var (
	denial = regexp.MustCompile(`forbidden: User "(.+?)" cannot (\S+) ` +
		`(?:path "(.*?)"|resource "(.*?)" in API group "(.*?)" (?:at the cluster scope|in the namespace "(.*?)"))(?:: RBAC: (.+))?`)
	escalation = regexp.MustCompile(`forbidden: user "(.+?)" \(groups=.*\) ` + grantsTooMuch + `\n((?s).*)`)
	signing    = regexp.MustCompile(`forbidden: user not permitted to (approve|sign) requests with signerName "(.+)"$`)
	ruleLine   = regexp.MustCompile(`(?m)^\{.*?\]\}`)
	ruleField  = regexp.MustCompile(`(\w+):\[(.*?)\]`)
	plainWord  = regexp.MustCompile(`^[a-zA-Z/][-\w./]*$`)

	fieldNames = map[string]string{
		"APIGroups": "apiGroups", "Resources": "resources", "ResourceNames": "resourceNames", "NonResourceURLs": "nonResourceURLs",
		"Verbs": "verbs",
	}
)

// ReadDenial returns false for a message that is not RBAC's, such as a quota's or a webhook's.
func ReadDenial(message string) (Missing, bool) {
	if strings.HasPrefix(message, "admission webhook ") { // It may quote a denial of its own.
		return Missing{}, false
	}
	if m := denial.FindStringSubmatch(message); m != nil {
		rule := fmt.Sprintf("{apiGroups: [%s], resources: [%s], verbs: [%s]}", word(m[5]), word(m[4]), word(m[2]))
		if m[3] != "" {
			rule = fmt.Sprintf("{nonResourceURLs: [%s], verbs: [%s]}", word(html.UnescapeString(m[3])), word(m[2]))
		}
		return Missing{User: m[1], Rules: []string{rule}, Namespace: m[6], Unresolved: m[7]}, true
	}
	if m := signing.FindStringSubmatch(message); m != nil {
		const rule = "{apiGroups: [certificates.k8s.io], resources: [signers], resourceNames: [%s], verbs: [%s]}"
		return Missing{Rules: []string{fmt.Sprintf(rule, word(m[2]), m[1])}}, true
	}
	m := escalation.FindStringSubmatch(message)
	if m == nil {
		return Missing{}, false
	}
	missing := Missing{User: m[1], Granting: true}
	for _, line := range ruleLine.FindAllString(m[2], -1) {
		var fields []string
		for _, f := range ruleField.FindAllStringSubmatch(line, -1) {
			values := strings.Split(strings.TrimSuffix(strings.TrimPrefix(f[2], `"`), `"`), `" "`)
			for i := range values {
				values[i] = word(values[i])
			}
			fields = append(fields, fmt.Sprintf("%s: [%s]", fieldNames[f[1]], strings.Join(values, ", ")))
		}
		missing.Rules = append(missing.Rules, "{"+strings.Join(fields, ", ")+"}")
	}
	return missing, true
}

func word(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
