package runtime

import (
	"internal/stringslite"
)

// PodsimStuck calls found for each goroutine that began to wait after from and no later than to, if it waits for a lock
// or in the middle of an item of work.
func PodsimStuck(from, to int64, found func(id uint64, since int64)) {
	forEachGRace(func(gp *g) {
		waits := gp.waitsince > from && gp.waitsince <= to && readgstatus(gp) == _Gwaiting
		if waits && !isSystemGoroutine(gp, false) && podsimAtWork(gp) {
			found(gp.goid, gp.waitsince)
		}
	})
}

// A worker of controller-runtime, of Knative or in client-go's style takes items in a method named processNext-something,
// and works on one in Reconcile or in sync-something.
func podsimAtWork(gp *g) bool {
	var calls [128]uintptr
	onItem, inLock, behindOnce := false, true, false
	for _, pc := range calls[:gcallers(gp, 0, calls[:])] {
		name := funcname(findfunc(pc - 1))
		if onItem && stringslite.Index(name, ".processNext") >= 0 {
			return true
		}
		onItem = onItem || stringslite.HasSuffix(name, ".Reconcile") || stringslite.Index(name, ").sync") >= 0
		behindOnce = behindOnce || inLock && name == "sync.(*Once).doSlow"
		name = stringslite.TrimPrefix(name, "internal/")
		inLock = inLock && (stringslite.HasPrefix(name, "runtime.") || stringslite.HasPrefix(name, "sync."))
	}
	// What runs once may run for ever, and a second caller then waits.
	return gp.waitreason.isMutexWait() && !behindOnce
}
