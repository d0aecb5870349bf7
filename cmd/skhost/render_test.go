package main

import "testing"

func TestVideos(t *testing.T) { runScripts(t, "testdata/video") }
