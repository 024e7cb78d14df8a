package playground

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/abi"
	"github.com/assay/assay/web"
)

const (
	pageName = "index.html"
	// rowsForCall keeps an operation's input below its limit.
	rowsForCall = 8
)

// Export writes a site that any static host can serve, under any path. It has no judges.
// Without a module it is one page, which shows the graded cases and cannot grade again.
func (p *Playground) Export(dir string) error {
	if err := refuseToOverwrite(dir); err != nil {
		return err
	}
	s := p.newStart()
	files := map[string][]byte{moduleName: p.module}
	if p.own != nil {
		files[casesName] = p.own.content
	}
	if !p.HasModule() {
		var err error
		s.Recorded, err = record(cmp.Or(p.own, s.Examples[0]))
		if err != nil {
			return err
		}
		s.Own, s.Examples, files = nil, []*project{}, map[string][]byte{}
	}
	var page bytes.Buffer
	_ = web.Playground().Write(&page, title, []byte(jsonscan.Encode(s))) // a buffer takes all
	files[pageName] = page.Bytes()

	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Cases from an earlier export must not stay public.
	if err := os.Remove(filepath.Join(dir, casesName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func refuseToOverwrite(dir string) error {
	page, _ := os.ReadFile(filepath.Join(dir, pageName)) // usually there is none
	if bytes.Contains(page, []byte("<title>"+title+"</title>")) {
		return nil
	}
	for _, name := range []string{pageName, casesName} {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			return fmt.Errorf("%s is not the playground's, and would be overwritten; choose another folder", path)
		}
	}
	return nil
}

// A recording is a project with what the engine made of it. web/src/playground/sharing.ts describes it.
type recording struct {
	Title        string            `json:"title"`
	Suite        string            `json:"suite"`
	Files        map[string]string `json:"files"`
	Rows         []string          `json:"rows"`
	JoinedFields []string          `json:"joined_fields,omitempty"`
	Graded       struct {
		Description json.RawMessage `json:"description"`
		Results     string          `json:"results"`
		Summary     json.RawMessage `json:"summary,omitempty"`
		Fault       string          `json:"fault,omitempty"`
		Cases       string          `json:"cases"`
	} `json:"graded"`
}

// record grades a project as the page would, and returns the recording, compressed.
func record(p *project) ([]byte, error) {
	r := recording{Title: p.Title, Suite: p.Suite, Files: p.Files, JoinedFields: p.JoinedFields}
	var e localEngine
	var failure error
	call := func(name string, handle int32, input string) (int32, string) {
		status, output := e.call(name, handle, []byte(input))
		if status == abi.Failed && failure == nil {
			var f abi.Failure
			_ = json.Unmarshal([]byte(output), &f) // the engine wrote it
			failure = errors.New(f.Error)
		}
		return status, output
	}
	source := abi.Source{Source: p.Suite, Files: p.Files, Converted: &abi.Converted{JoinedFields: p.JoinedFields}}
	suite, description := call("compile", 0, jsonscan.Encode(source))
	var described struct{ Cases []string }
	_ = json.Unmarshal([]byte(description), &described) // the engine wrote it
	r.Rows = described.Cases
	if p.content != nil {
		r.Rows = strings.Split(strings.TrimSuffix(string(p.content), "\n"), "\n")
	}

	var results, cases strings.Builder
	file, _ := call("open_file", suite, jsonscan.Encode(abi.FileOptions{Name: "cases.jsonl", EachRow: true}))
	for rows := range slices.Chunk(r.Rows, rowsForCall) {
		lines := strings.Join(rows, "\n") + "\n"
		_, graded := call("feed", file, lines)
		results.WriteString(graded)
		_, shown := call("show", suite, lines)
		cases.WriteString(shown)
	}
	_, last := call("end", file, "")
	if failure != nil {
		return nil, failure
	}
	r.Graded.Description, r.Graded.Results, r.Graded.Cases = json.RawMessage(description), results.String()+last, cases.String()
	_, summary := call("summary", file, "")
	if failure == nil {
		r.Graded.Summary = json.RawMessage(summary)
	} else {
		r.Graded.Fault = failure.Error()
	}

	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	_, err := packer.Write([]byte(jsonscan.Encode(r)))
	err = errors.Join(err, packer.Close())
	return packed.Bytes(), err
}
