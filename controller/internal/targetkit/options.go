package targetkit

import (
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podsim/podsim/properties"
	"github.com/podsim/podsim/scenarios"
)

// Options offers each field of a controller's configuration as an option, under its JSON name.
// examples lists, by that name, the values that exploration tries.
func Options[Config any](defaults Config, examples map[string][]string) []scenarios.Param {
	var params []scenarios.Param
	for name, field := range fields(&defaults) {
		param := scenarios.Param{Name: name, Examples: examples[name]}
		switch value := field.(type) {
		case *metav1.Duration:
			param.Type, param.Default = scenarios.Duration, value.Duration.String()
		case *int32:
			param.Type, param.Default = scenarios.Integer, strconv.Itoa(int(*value))
		case *string:
			param.Default = *value
		case *[]string:
			param.Default = strings.Join(*value, ",")
		default:
			continue
		}
		params = append(params, param)
	}
	return params
}

// Configure returns config with the fields that [Options] offers set from option, where it gives a value.
func Configure[Config any](config Config, option func(name string) string) (Config, error) {
	for name, field := range fields(&config) {
		if text := option(name); text != "" {
			if err := parse(text, field); err != nil {
				return config, fmt.Errorf("option %s: %w", name, err)
			}
		}
	}
	return config, nil
}

// DurationOption returns the value that a duration option has in the run that is being judged.
func DurationOption(s *properties.State, name string) time.Duration {
	d, _ := time.ParseDuration(s.Option(name)) // the runner has checked it
	return d
}

func parse(text string, field any) (err error) {
	switch value := field.(type) {
	case *metav1.Duration:
		value.Duration, err = time.ParseDuration(text)
	case *int32:
		var n int64
		n, err = strconv.ParseInt(text, 10, 32)
		*value = int32(n)
	case *string:
		*value = text
	case *[]string:
		*value = strings.Split(text, ",")
	}
	return err
}

// fields yields a pointer to each of the struct's fields that has a JSON name.
func fields[Config any](config *Config) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for field, value := range reflect.ValueOf(config).Elem().Fields() {
			if name := field.Tag.Get("json"); name != "" && !yield(name, value.Addr().Interface()) {
				return
			}
		}
	}
}
