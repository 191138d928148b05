// Package machine is the life of one pod on one node, as a pure state machine: it makes no API call,
// reads no clock and starts no goroutine.
//
// It has the parts that a real node has, because the odd things that kubelets write come from how
// those parts lag behind one another:
//
//   - The runtime holds the truth: a sandbox and containers, whose processes follow a [Script].
//   - The agent is the kubelet's memory of the pod, which is lost when the kubelet stops.
//   - Once a second the agent relists the runtime. All that it does is based on the last relist.
//   - A sync first reports what was seen, then acts. Why an action failed is kept in a reason cache,
//     and so shows only in the next sync's report.
//   - Probers change a report between syncs.
//   - A report is merged with the API's status as it is written, and a terminal phase is held back
//     until nothing of the pod runs.
//
// A driver feeds a [Pod] with what happens, calls [Pod.Advance] when [Pod.Due] says so, and carries
// out what [Pod.Requests] asks for.
package machine
