package main

import "testing"

func TestTestCommand(t *testing.T) { runScripts(t, "testdata/test") }
