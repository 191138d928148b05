package ordering

// A Kind is a sort of operation.
type Kind int

// The kinds of operation.
const (
	// A Request is a write, or the start of a watch.
	Request Kind = iota
	// A Read is a request that changes nothing. Identical ones share a turn, since nothing could say which is first.
	Read
	// A Delivery hands the controller a watch event or a delayed answer.
	Delivery
	Reconcile
)

// An Operation is what a goroutine waits to do.
type Operation struct {
	Kind Kind
	// Name is the same in every run, and decides the operation's rank. The lowest rank goes first.
	Name string
	// Content tells apart the operations that park under one name at one instant.
	Content uint64
	// Collection is set if Name covers many objects. Then only Content shows whether two operations are on the same one.
	Collection bool
}
