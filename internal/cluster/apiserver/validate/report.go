package validate

import (
	"slices"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podsim/podsim/internal/release"
)

// report collects what is wrong with one object.
type report struct {
	release release.Release
	errs    field.ErrorList
}

func (r *report) add(errs ...*field.Error) { r.errs = append(r.errs, errs...) }

// invalid adds an error for each problem, of which there may be none.
func (r *report) invalid(path *field.Path, value any, problems ...string) {
	for _, problem := range problems {
		r.add(field.Invalid(path, value, problem))
	}
}

func (r *report) forbidden(path *field.Path, why string) { r.add(field.Forbidden(path, why)) }

// require reports whether the field is present, and adds an error if it isn't.
func (r *report) require(path *field.Path, present bool) bool {
	if !present {
		r.add(field.Required(path, ""))
	}
	return present
}

// name requires a value, and that it pass the rule.
func (r *report) name(path *field.Path, value string, rule func(string) []string) {
	if r.require(path, value != "") {
		r.invalid(path, value, rule(value)...)
	}
}

func (r *report) nonNegative(path *field.Path, value *int32) {
	if value != nil {
		r.add(apivalidation.ValidateNonnegativeField(int64(*value), path)...)
	}
}

func (r *report) immutable(path *field.Path, value, before any) {
	if !Equal(value, before) {
		r.invalid(path, value, apivalidation.FieldImmutableErrorMsg)
	}
}

func (r *report) labels(path *field.Path, set map[string]string) {
	r.add(metavalidation.ValidateLabels(set, path)...)
}

func (r *report) selector(path *field.Path, selector *metav1.LabelSelector) {
	r.add(metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, path)...)
}

func (r *report) conditions(conditions []metav1.Condition) {
	r.add(metavalidation.ValidateConditions(conditions, statusPath.Child("conditions"))...)
}

func oneOf[T ~string](r *report, path *field.Path, value T, allowed ...T) {
	if !slices.Contains(allowed, value) {
		r.add(field.NotSupported(path, value, allowed))
	}
}

// seen finds repeated values.
type seen[T comparable] []T

func (s *seen[T]) again(value T) bool {
	repeated := slices.Contains(*s, value)
	*s = append(*s, value)
	return repeated
}

func countTrue(conditions ...bool) (n int) {
	for _, condition := range conditions {
		if condition {
			n++
		}
	}
	return n
}
