package runtime

import (
	"internal/stringslite"
)

// PodsimStuck calls found for each goroutine that began to wait after from and no later than to, if it waits for a lock
// or in the middle of an item of work.
func PodsimStuck(from, to int64, found func(id uint64, since int64)) {
	forEachGRace(func(gp *g) {
		if gp.waitsince > from && gp.waitsince <= to && readgstatus(gp) == _Gwaiting && !isSystemGoroutine(gp, false) && podsimAtWork(gp) {
			found(gp.goid, gp.waitsince)
		}
	})
}

// A worker of controller-runtime, of Knative or in client-go's style takes items in a method named processNext-something,
// and works on one in Reconcile or in sync-something.
func podsimAtWork(gp *g) bool {
	var calls [128]uintptr
	onItem := false
	for _, pc := range calls[:gcallers(gp, 0, calls[:])] {
		name := funcname(findfunc(pc - 1))
		if name == "sync.(*Once).doSlow" && !onItem {
			return false // What runs once may run for ever.
		}
		if onItem && stringslite.Index(name, ".processNext") >= 0 {
			return true
		}
		onItem = onItem || stringslite.HasSuffix(name, ".Reconcile") || stringslite.Index(name, ").sync") >= 0
	}
	return gp.waitreason.isMutexWait()
}
