package pastrun

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/internal/results/runfolder"
)

func TestNoMarkIsLostInSilence(t *testing.T) {
	const right = `{"id":"a","reply":"1","mark":"right"}`
	r := &Run{folder: &folder{dir: t.TempDir()}}
	read := func(content string) (map[string]markLine, error) {
		if err := os.WriteFile(filepath.Join(r.folder.dir, runfolder.MarksFile), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return r.readMarks()
	}
	for _, content := range []string{"\ufeff" + right + "\r\n \n", right[:20] + "\n" + right + "\n\x00\x00", strings.Replace(right, "right", " Right", 1)} {
		if got, err := read(content); err != nil || !maps.Equal(got, map[string]markLine{"1": {"a", "1", Right}}) {
			t.Errorf("%q gave %v, %v", content, got, err)
		}
	}
	for _, line := range []string{right + "\r" + right, "[" + right + "]", `{"reply":"1"}`, `{"reply":"1","mark":"good"}`, `{"reply":"1","mark":"right",}`} {
		if _, err := read(right + "\n" + line); err == nil || !strings.Contains(err.Error(), "marks.jsonl:2: ") {
			t.Errorf("%q gave %v", line, err)
		}
	}
}
