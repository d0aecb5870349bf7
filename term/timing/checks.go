package timing

import "time"

// Those of the checks in tests, and of the calls that act on what is drawn.
const (
	// Glance is how long a program may take to settle before a look that is made whether or not it has.
	Glance = time.Second
	// Ticking is how long the compared part of a screen must stand while a masked part keeps the program
	// from settling. It outlasts the longest timer that counts as part of a reaction to input.
	Ticking = 350 * time.Millisecond
	// Sample is the time between two looks at such a screen.
	Sample = 20 * time.Millisecond
	// Lasting is how long a settled screen must stay before it is stored as a snapshot.
	Lasting = time.Second
	// Finishing is how long a program that is busy at the end of a test gets to show that it has crashed.
	Finishing = 300 * time.Millisecond
)
