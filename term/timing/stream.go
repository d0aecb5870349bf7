package timing

import "time"

// How long a program is kept waiting for a consumer of its output that is a whole buffer behind.
const (
	// Consumer is the longest pause between two of its calls. It is under the default timeout, so
	// that a wait for something else that needs the program still succeeds.
	Consumer = 5 * time.Second
	// ConsumerInput is how long its input may be held up, which the waiting program may be the cause of.
	ConsumerInput = 100 * time.Millisecond
)
