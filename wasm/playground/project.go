package playground

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/examples"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/suitefile"
)

// maxCasesBytes is the largest file of cases that the page takes.
const maxCasesBytes = 256 << 20

// A project is a suite with its cases, as the page opens it.
type project struct {
	// Origin changes with anything in the project, so that the page never takes a draft of another for one of this.
	Origin string            `json:"origin"`
	Title  string            `json:"title"`
	Suite  string            `json:"suite"`
	Files  map[string]string `json:"files"`
	// Cases is an example's JSON Lines. The user's own are at CasesURL, since they may be large.
	Cases    string `json:"cases,omitempty"`
	CasesURL string `json:"cases_url,omitempty"`
	// JoinedFields is set where the rows hold the replies from the suite's outputs. It lists the fields that now have their usual names.
	JoinedFields []string `json:"joined_fields,omitempty"`

	// content is the rows, as JSON Lines.
	content []byte
}

func exampleProjects() (projects []*project) {
	for _, example := range []struct{ name, title string }{
		{"support", "Support replies"},
		{"rubric", "A rubric with a judge"},
		{"guard", "Guarding a stream"},
	} {
		suite, _ := fs.ReadFile(examples.Playground(), example.name+".yaml") // they are embedded
		cases, _ := fs.ReadFile(examples.Playground(), example.name+".jsonl")
		projects = append(projects, &project{
			Origin: "example:" + example.name, Title: example.title, Suite: string(suite), Files: map[string]string{},
			Cases: string(cases), content: cases,
		})
	}
	return projects
}

// loadProject also returns the suite's models, whose addresses and keys the user has thereby chosen.
func loadProject(path string) (*project, models, error) {
	file, err := suitefile.Load(path, engine.Options{})
	if err != nil {
		return nil, models{}, err
	}
	p := &project{Title: filepath.Base(path), Suite: string(file.Source), Files: map[string]string{}}
	// Without plug-ins, the files that a suite reads are those that the page will ask for.
	_, err = engine.Parse(path, file.Source, engine.Options{ReadFile: func(name string) ([]byte, error) {
		content, err := file.ReadFile(name)
		p.Files[name] = string(content)
		return content, err
	}})
	if err != nil {
		return nil, models{}, err
	}
	if err := p.loadRows(file); err != nil {
		return nil, models{}, err
	}
	hash := sha256.New()
	hash.Write([]byte(jsonscan.Encode(p)))
	hash.Write(p.content)
	p.Origin = "suite:" + hex.EncodeToString(hash.Sum(nil))
	return p, modelsOf(file.Program), nil
}

// readCases returns a file that is small enough for the page.
func readCases(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxCasesBytes {
		return nil, errTooLarge(path)
	}
	return os.ReadFile(path)
}

func errTooLarge(name string) error {
	return fmt.Errorf("%s is larger than the %d MiB that the playground takes; try the suite on part of it", name, maxCasesBytes>>20)
}
