package verbs

// Dice make a generator's choices.
type Dice interface {
	// Roll returns a number from 0 to sides-1. Shrinking moves it towards 0. label says what it is for.
	Roll(label string, sides int) int
}

// OneIn is true one time in n, and shrinks to false.
func OneIn(d Dice, n int, label string) bool { return d.Roll(label, n) == n-1 }

// Choose picks one of the choices, and shrinks to the first. A choice that is repeated is the likelier.
func Choose[T any](d Dice, label string, choices ...T) T { return choices[d.Roll(label, len(choices))] }

// firstChoices are dice that always take the first choice.
type firstChoices struct{}

func (firstChoices) Roll(string, int) int { return 0 }
