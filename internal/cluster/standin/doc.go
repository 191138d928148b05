// Package standin stands in for kube-scheduler and kube-controller-manager.
//
// Each stand-in is an ordinary API client that does what a controller under test can observe of its real
// counterpart, with the same timings and wording. None has a goroutine, an informer or a timer: the owner of a
// [ControlPlane] gives it every change with [ControlPlane.Observe], asks [ControlPlane.Due] when there is work, and
// calls [ControlPlane.Step]. The same changes at the same times always lead to the same requests.
package standin
