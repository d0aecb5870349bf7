package scripts_test

import (
	"testing"

	"github.com/skhost/skhost/host/hosttest"
)

func TestExamples(t *testing.T) { hosttest.Run(t, "examples/*_test.lua") }
