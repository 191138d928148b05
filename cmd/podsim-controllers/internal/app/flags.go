package app

import (
	"fmt"
	"reflect"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// bindConfig makes a flag CONTROLLER.FIELD of each field of a configuration. The fields have the
// names that a scenario's options give them.
func bindConfig(flags *pflag.FlagSet, controller string, config config) {
	for field, value := range reflect.ValueOf(config).Elem().Fields() {
		name := controller + "." + field.Tag.Get("json")
		usage := fmt.Sprintf("see %s.Config.%s", controller, field.Name)
		switch p := value.Addr().Interface().(type) {
		case *metav1.Duration:
			flags.DurationVar(&p.Duration, name, p.Duration, usage)
		case *int32:
			flags.Int32Var(p, name, *p, usage)
		case *string:
			flags.StringVar(p, name, *p, usage)
		case *[]string:
			flags.StringSliceVar(p, name, *p, usage)
		case *resource.Quantity:
			flags.Var(quantityFlag{p}, name, usage)
		default:
			panic(fmt.Sprintf("no flag for %s, a %s", name, field.Type))
		}
	}
}

type quantityFlag struct{ *resource.Quantity }

func (quantityFlag) Type() string { return "quantity" }

func (q quantityFlag) Set(text string) (err error) {
	*q.Quantity, err = resource.ParseQuantity(text)
	return err
}
