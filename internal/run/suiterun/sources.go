package suiterun

import (
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/rowhash"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/run/output"
)

// contents says where the run's cases are, so that they can be found again.
func (r *run) contents() output.Contents {
	contents := output.Contents{Traces: r.session != nil}
	if r.data == nil {
		return contents
	}
	contents.Cases = r.data.text
	contents.Sources = r.suite.Sources(r.hasTarget())
	file := &contents.Sources.Files[0]
	file.Name, file.Path = r.data.name, r.data.path
	if contents.Cases != "" {
		file.Path = r.folder.Path(runfolder.CasesFile)
	}
	if r.dataset != nil {
		file.IsDataset = true
		file.Fields, file.Rows = nil, ""
	}
	return contents
}

// rowHashes returns what appends a case's line of row-hashes.txt.
func (r *run) rowHashes(reader *cases.Reader) func(dst []byte, row, id string) []byte {
	fields := r.suite.Program.Suite().Fields
	if r.dataset != nil {
		fields = nil
	}
	hasher := rowhash.New(reader, fields)
	return func(dst []byte, row, id string) []byte {
		dst = rowhash.Append(dst, hasher.Of(row))
		if r.replies == nil {
			return dst
		}
		if hash, found := r.replies.RowHash(id); found {
			dst = rowhash.Append(append(dst, rowhash.Separator...), hash)
		}
		return dst
	}
}
