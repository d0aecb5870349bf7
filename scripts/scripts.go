// Package scripts embeds the Lua libraries that come with skhost.
package scripts

import (
	"embed"
	"io/fs"
)

//go:embed lib
var files embed.FS

// Libraries returns the bundled libraries: sk/NAME.lua is what require "sk.NAME" loads.
func Libraries() fs.FS {
	libraries, _ := fs.Sub(files, "lib") // it fails only for an invalid name
	return libraries
}
