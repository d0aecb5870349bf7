// Package timing is the one table of the lengths of time that a terminal's waits reason with.
// The front ends derive theirs from it.
package timing

import "time"

const (
	// Timeout is the default of every wait.
	Timeout = 10 * time.Second
	// Ready is how long input waits for the program to want it.
	Ready = time.Second
	// Quiet is how long a screen must be still where the kernel gives no proof.
	Quiet = 200 * time.Millisecond
	// Handover is how long a terminal waits for a Relay's reader, before it takes that to be slow and goes on without it.
	Handover = 20 * time.Millisecond
	// LastWords is how long Close lets a slow Show writer finish.
	LastWords = time.Second
)
