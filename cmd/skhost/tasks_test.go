package main

import "testing"

func TestTasksAsAPerson(t *testing.T) { runAsPerson(t, "testdata/tasks/*_test.lua") }
