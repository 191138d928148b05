// Package explore finds faults that nobody scripted.
//
// It watches a target run undisturbed to learn its containers, its requests and the states that it passes through. Then it
// makes a systematic pass, and random and guided runs. Each is judged by the target's rules and by checks that need none.
// Each distinct failure is shrunk to a short file to commit.
//
// # In a test
//
// [Check] does all of that, and fails the test with the reports. A podsimtest.Suite calls it for you.
//
//	explore.Check(t, target, explore.Options{Runs: 200, Seed: 1})
//
// [Options] choose the backend, the number of runs and of workers, and the folder for findings. What is generated follows from the
// target: its sample, actions, options and Exploration hints.
//
// # One seed at a time
//
// [New] returns an [Explorer]. [Explorer.Run] plays the scenario of one seed. [Explorer.Try] also shrinks it if it breaks
// an invariant, and returns an [Outcome] with the [Finding]. Add up the outcomes' [Coverage] to see which faults
// fired in which phases.
package explore
