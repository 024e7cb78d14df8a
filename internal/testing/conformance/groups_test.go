package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testing/testenv"
)

// groups are the layers of the code. A package may import its own group, and those before it.
// The last ones are what users run or import, and so stand on all the rest.
var groups = [][]string{
	{"internal/core/"},
	{"internal/system/"},
	{"scorers", "engine", "internal/engine/"},
	{"wasm/plugin", "wasm/internal/wasmrt"},
	{"web"},
	{"internal/provider/"},
	{"internal/data/"},
	{"internal/results/"},
	{"internal/run/"},
	{"internal/team/"},
	{"engine/", "gateway", "gateway/", "wasm", "wasm/", "cmd/", "examples", "examples/", "bench", "bench/", "internal/testing/"},
}

// groupOf returns -1 for a package that is in none. A name that ends in a slash stands for all that is under it.
func groupOf(path string) int {
	return slices.IndexFunc(groups, func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return path == name || strings.HasSuffix(name, "/") && strings.HasPrefix(path, name)
		})
	})
}

func TestGroupsImportOnlyThoseAboveThem(t *testing.T) {
	const module = "github.com/assay/assay/"
	listing := testenv.Run(t, testenv.Root(t), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	checked := 0
	for line := range strings.Lines(listing) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], module)
		if groupOf(importer) < 0 {
			t.Errorf("%s is in no group", importer)
		}
		for _, path := range paths[1:] {
			imported, isOwn := strings.CutPrefix(path, module)
			if !isOwn {
				continue
			}
			checked++
			if groupOf(imported) > groupOf(importer) {
				t.Errorf("%s imports %s, which is in a later group", importer, imported)
			}
		}
	}
	if checked == 0 {
		t.Error("no import was found")
	}
}

// The runner is in the WebAssembly module too, where there are no files, sockets or processes.
func TestTheRunnerOpensNothingItself(t *testing.T) {
	imports := testenv.Run(t, testenv.Root(t), "go", "list", "-f", `{{join .Imports " "}}`, "./internal/run/runner")
	for path := range strings.FieldsSeq(imports) {
		root, _, _ := strings.Cut(path, "/")
		if root == "os" || root == "net" || strings.Contains(path, "/internal/provider/") || strings.Contains(path, "/internal/system/") {
			t.Errorf("it imports %s", path)
		}
	}
}
