package luaapi_test

import (
	"testing"

	"github.com/skhost/skhost/host/hosttest"
)

func TestLua(t *testing.T) { hosttest.Run(t, "testdata/*_test.lua") }
