// Package upstream holds all that podsim relies on in other projects beyond their documented APIs: fields that are
// found by reflection, the names of unexported functions, and the texts of logs and goroutine dumps.
//
// Each reliance has one file, and a test that fails when the other project changes. A program may link other versions
// than those tests saw, so what could change a verdict is also checked once in each process, by [CheckControllerRuntime]
// and [PrepareVirtualClock]. They return a [*MismatchError].
package upstream
