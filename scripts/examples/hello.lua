#!/usr/bin/env skhost
-- Types two commands into a shell, and prints its screen.
local sh = sk.spawn { "sh", cols = 60, rows = 10, env = { PS1 = "$ ", ENV = false } }
sh:line "echo hello from $((6 * 7))"
sh:wait "hello from 42"
sh:line "stty size"
sh:wait "10 60"
print((sh:settle()))
sh:line "exit"
assert(sh:wait_exit().code == 0)
