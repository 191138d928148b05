// Package differential holds the tests that send the same requests to the in-process API server and
// to a real kube-apiserver, and compare the answers.
//
//	go test ./internal/cluster/apiserver/differential -timeout 0 -sequences 10000 -seed 7
//
// testdata/subjects.yaml gives the objects and the edits, valid and not, that requests are made of.
package differential
