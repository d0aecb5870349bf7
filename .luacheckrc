-- skhost's Lua is 5.1 with parts of the 5.4 library.
std = "max"
read_globals = { "sk" }
max_line_length = 140
exclude_files = { "dist", "bin" }
