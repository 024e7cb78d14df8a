package store

import (
	"compress/gzip"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/testing/testenv"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// firstSchema returns a copy of the store that docs/tutorial.md left under schema version 1.
func firstSchema(t *testing.T) string {
	dir, packed := t.TempDir(), must(os.Open("testdata/version1.db.gz"))
	defer packed.Close()
	testenv.Write(t, dir, FileName, string(must(io.ReadAll(must(gzip.NewReader(packed))))))
	return dir
}

func checkWhole(t *testing.T, s *Store) {
	t.Helper()
	defer s.Close()
	version, run := must(s.Version(t.Context(), "support")), must(s.Runs(t.Context(), Filter{}))[0]
	var lines []string
	for _, id := range []TextID{version.Rows, run.Records} {
		if err := s.Lines(t.Context(), id, 0, false, func(l Line) bool { lines = append(lines, l.Text); return true }); err != nil {
			t.Fatal(err)
		}
	}
	checks := suites.CheckNames(must(version.Pinned.Compile(nil)))
	if len(lines) != 4 || !strings.Contains(lines[3], "I cannot share credentials.") || !slices.Equal(checks, []string{"exact_match", "no_credentials"}) ||
		must(s.Session(t.Context(), Filter{}, run.SessionID)).Receipt.State != "passed" || len(must(s.Keys(t.Context()))) != 1 {
		t.Errorf("got %q and %q", lines, checks)
	}
}

func TestEveryReleasedSchemaOpensWhole(t *testing.T) {
	checkWhole(t, must(Open(t.Context(), firstSchema(t))))
}

func TestAMigrationIsWholeOrNotAtAll(t *testing.T) {
	dir := firstSchema(t)
	if _, err := open(t.Context(), dir, append(slices.Clip(migrations), "DROP TABLE keys; no such statement")); err == nil {
		t.Fatal("a broken migration succeeded")
	}
	checkWhole(t, must(open(t.Context(), dir, append(slices.Clip(migrations), "ALTER TABLE keys ADD COLUMN later TEXT"))))
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "needs a newer assay") {
		t.Errorf("got %v", err)
	}
}

func TestAStalledReaderDoesNotHoldTheLog(t *testing.T) {
	s, rows := must(Open(t.Context(), t.TempDir())), NewText()
	defer s.Close()
	defer rows.Close()
	for range 3 {
		rows.Add([]byte(strings.Repeat("x", chunkBytes)), false)
	}
	draft, _, err := s.Import(t.Context(), "big", rows, false)
	if err != nil {
		t.Fatal(err)
	}
	visits := 0
	err = s.Lines(t.Context(), draft.Rows, 0, false, func(Line) bool {
		visits++
		// Even the text that is being read may be replaced meanwhile.
		other := NewText()
		defer other.Close()
		other.Add([]byte(rand.Text()), false)
		if _, _, err := s.Import(t.Context(), "big", other, false); err != nil {
			t.Fatal(err)
		}
		var busy, logged, moved int
		err := s.db.QueryRow("PRAGMA wal_checkpoint(PASSIVE)").Scan(&busy, &logged, &moved)
		if err != nil || moved != logged {
			t.Errorf("only %d of the log's %d pages could be moved to the database (%v)", moved, logged, err)
		}
		return true
	})
	if err != nil || visits != 3 {
		t.Errorf("%d lines, and %v", visits, err)
	}

	must(s.db.Exec("DELETE FROM chunks WHERE first = 1"))
	if err := s.Lines(t.Context(), draft.Rows, 0, false, func(Line) bool { return true }); err == nil {
		t.Error("a text with a chunk missing was read as whole")
	}
}

func TestLinesArePagedAcrossChunks(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "an odd? #name%")
	s, rows := must(Open(t.Context(), dir)), NewText()
	defer s.Close()
	defer rows.Close()
	for i := range 1000 {
		rows.Add([]byte(strings.Repeat("x", 2*i)), i%400 == 399)
	}
	draft, _, err := s.Import(t.Context(), "a", rows, false)
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		from    int
		flagged bool
		want    []int
	}{{998, false, []int{998, 999}}, {0, true, []int{399, 799}}, {400, true, []int{799}}, {1000, false, nil}} {
		var got []int
		err := s.Lines(t.Context(), draft.Rows, test.from, test.flagged, func(l Line) bool { got = append(got, (l.Number+len(l.Text))/3); return true })
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %v, %v", test, got, err)
		}
	}
	var picked []int
	pick := func(_ int, line string) error {
		picked = append(picked, len(line)/2)
		return nil
	}
	if want := []int{0, 3, 3, 700, 999}; s.Pick(t.Context(), draft.Rows, want, pick) != nil || !slices.Equal(picked, want) {
		t.Errorf("picked %v", picked)
	}
	if err := s.Pick(t.Context(), draft.Rows, []int{1000}, pick); err == nil {
		t.Error("a line past the end was picked")
	}
	if info := must(os.Stat(filepath.Join(dir, FileName))); info.Mode().Perm()&0o077 != 0 && os.PathSeparator == '/' {
		t.Errorf("others can read the store: %v", info.Mode())
	}
}
