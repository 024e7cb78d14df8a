package conformance

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/testing/testenv"
)

// The gateway's transaction is held to the same rules, since the WebAssembly module runs it too.
func TestTheEngineIsPure(t *testing.T) {
	const module = "github.com/assay/assay/"
	cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{len .IgnoredGoFiles}} {{join .Imports " "}}`, module+"engine", module+"internal/run/transaction")
	cmd.Dir = testenv.Root(t)
	out, err := cmd.Output()
	if err != nil || !strings.Contains(string(out), module+"scorers ") {
		t.Fatal(string(out), err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		if !strings.HasPrefix(line, module) {
			continue
		}
		if strings.HasPrefix(line, module+"internal/data/") {
			t.Errorf("the engine links %s, which is for reading files", fields[0])
		}
		// Its kernels are fuzzed against the portable code.
		if fields[1] != "0" && fields[0] != module+"internal/core/vector" {
			t.Errorf("%s has files for some platforms only", fields[0])
		}
		for _, imported := range fields[2:] {
			root, _, _ := strings.Cut(imported, "/")
			if slices.Contains([]string{"os", "net", "time", "syscall", "log", "runtime", "path"}, root) ||
				strings.Contains(imported, "/rand") || imported == "hash/maphash" || imported == "io/fs" {
				t.Errorf("%s imports %s", fields[0], imported)
			}
		}
	}
}
