// Package programtests tests targets whose processes podsim builds from Go source. The programs in testdata use only the
// standard library, so that they build quickly.
package programtests
