module example.com/programs

go 1.26

require sigs.k8s.io/controller-runtime/recoverer v0.0.0

replace sigs.k8s.io/controller-runtime/recoverer => ./recoverer
