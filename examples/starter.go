// Package examples holds suites to copy from. Each is run by the tests.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed starter/suite.yaml starter/cases.jsonl
var starter embed.FS

//go:embed playground
var playground embed.FS

// Playground returns the suites that the playground offers, each beside its cases.
func Playground() fs.FS {
	files, _ := fs.Sub(playground, "playground") // the name is valid
	return files
}

// Starter returns the files that `assay init` writes.
func Starter() fs.FS {
	files, _ := fs.Sub(starter, "starter") // the name is valid
	return files
}
