package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skhost/skhost/host/suite"
	"github.com/skhost/skhost/luaapi"
)

// watchTests runs the tests after each change, until a signal ends it.
func watchTests(c *cli.Context, paths, files []string) error {
	folders := []string{"."}
	for _, file := range files {
		folders = append(folders, filepath.Dir(file))
	}
	return suite.Watch(c.Context, slices.Compact(folders), func(changed []string) {
		if changed = slices.DeleteFunc(slices.Clone(changed), func(path string) bool { return isArtefact(c, path) }); changed != nil {
			if len(changed) == 0 {
				return
			}
			fmt.Fprintf(os.Stderr, "\n%s has changed\n", luaapi.Printable(filepath.Base(changed[0])))
		}
		files, err := suite.Find(paths)
		if err == nil {
			err = runTestFiles(c, affected(files, changed))
		}
		if c.Err() != nil {
			return
		}
		if err != nil && err.Error() != "" {
			fmt.Fprintln(os.Stderr, "skhost:", luaapi.Printable(err.Error()))
		}
		fmt.Fprintln(os.Stderr, "watching for changes; Ctrl-C ends it")
	})
}

// isArtefact is true of what the flags have the run itself write.
func isArtefact(c *cli.Context, path string) bool {
	return slices.ContainsFunc([]string{"junit", "traces"}, func(flag string) bool {
		artefact, _ := filepath.Abs(c.String(flag))
		return c.IsSet(flag) && (path == artefact || flag == "traces" && filepath.Dir(path) == artefact && !strings.HasSuffix(path, ".lua"))
	})
}

// affected returns the test files that changed if nothing else did, and otherwise all.
func affected(files, changed []string) []string {
	edited := slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		path, _ := filepath.Abs(file)
		return !slices.Contains(changed, path)
	})
	if len(changed) > 0 && len(edited) == len(changed) {
		return edited
	}
	return files
}
