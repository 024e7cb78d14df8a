package output

import (
	"errors"
	"io"
	"os"
	"testing"

	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/run/runner"
	"github.com/assay/assay/internal/testing/testenv"
)

func TestAClaimIsOneRunsAndWithdrawsOnlyTheVerdict(t *testing.T) {
	first := &Folder{Dir: t.TempDir()}
	testenv.Write(t, first.Dir, runfolder.SummaryFile, "{}")
	testenv.Write(t, first.Dir, runfolder.ResultsFile, "old")
	if err := first.Claim(); err != nil {
		t.Fatal(err)
	}
	if first.Has(runfolder.SummaryFile) || !first.Has(runfolder.ResultsFile) {
		t.Error("want the summary gone and the results kept")
	}
	second := &Folder{Dir: first.Dir}
	if second.Claim() == nil {
		t.Error("two runs hold the folder")
	}
	first.Release()
	if err := second.Claim(); err != nil {
		t.Fatal(err)
	}
	second.Release()
}

func TestAnInputIsNeverRemoved(t *testing.T) {
	dir := t.TempDir()
	info, err := os.Stat(testenv.Write(t, dir, runfolder.SummaryFile, "mine"))
	if err != nil {
		t.Fatal(err)
	}
	folder := &Folder{Dir: dir, Inputs: []os.FileInfo{info}}
	if err := folder.Claim(); err == nil || testenv.Read(t, dir, runfolder.SummaryFile) != "mine" {
		t.Errorf("got %v, want a refusal and the file whole", err)
	}
}

func TestResultsAreReplacedOnlyByWholeOnes(t *testing.T) {
	for want, failure := range map[string]error{"old\n": io.ErrUnexpectedEOF, "new\n": nil} {
		folder := &Folder{Dir: t.TempDir()}
		testenv.Write(t, folder.Dir, runfolder.ResultsFile, "old\n")
		err := folder.WriteLines(Contents{}, func(sinks ...runner.Sink) error {
			return errors.Join(sinks[0](&runner.Record{JSON: []byte("new")}), failure)
		})
		got := testenv.Read(t, folder.Dir, runfolder.ResultsFile)
		if !errors.Is(err, failure) || got != want || folder.Has(runfolder.ResultsFile+runfolder.Unfinished) {
			t.Errorf("got %q, %v; want %q and no unfinished file", got, err, want)
		}
	}
}
