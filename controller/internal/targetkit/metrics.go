package targetkit

import "sigs.k8s.io/controller-runtime/pkg/metrics"

// Counters returns the total of each counter in controller-runtime's registry, over all of its labels.
func Counters() (map[string]float64, error) {
	families, err := metrics.Registry.Gather()
	totals := map[string]float64{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			totals[family.GetName()] += series.GetCounter().GetValue()
		}
	}
	return totals, err
}
