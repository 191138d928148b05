// Package ordering makes the goroutines of a synctest bubble take turns in an order
// that a seed decides.
//
// A goroutine parks at the [Gate] under a stable name before each operation that
// others could observe. When the whole bubble is blocked, its driver lets exactly
// one go on. The choice is a hash of the seed, the name and how often that name
// has parked, so it does not depend on the order of arrival, and removing one
// step from a scenario disturbs little of the order of the rest. Operations that park
// under one name at one instant are told apart by their content.
package ordering
