// Package ownership does field management: who owns which field, and server-side apply.
//
// Tracking ownership costs many times what the rest of a write does, and most objects are never
// applied to. So an object only keeps a History of its writes, which is replayed into managed fields
// when they are first needed. From then on every write is tracked as it happens.
package ownership
