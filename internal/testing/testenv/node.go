package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// NodeModule returns the path of a file among the workspace's npm packages.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(t), "node_modules", name)
	if _, err := os.Stat(path); err != nil {
		missing(t, name+", which `npm ci` installs")
	}
	return path
}
