// Command record plays the fake kubelet's conformance cases on kind, and shows where the real
// kubelet's writes differ from the recordings on file.
//
//	record [-out DIR] [-parallel N] [-runs N] [-cluster NAME] CASE-FOLDER...
//
// A case's pod has the name of its folder. It exits with 1 if any case differs.
package main
