module sigs.k8s.io/controller-runtime/recoverer

go 1.26
