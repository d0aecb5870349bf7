// Package term runs a program on a pseudo-terminal and drives it as a person
// would: it types, watches the screen, and waits until the program is ready.
//
// A [Terminal] offers two views of the output. The stream is every byte in
// order; [Terminal.Expect] searches and consumes it. The screen is what a person
// would see now; [Terminal.Wait] searches it and consumes nothing.
//
// Every method that blocks takes a context and has a finite timeout. A duration
// of zero means the default, and [Forever] means none. Methods that take a
// variadic options argument use at most one. Failures are an [*Error], or the
// context's own error. Rows and columns count from 1.
package term
