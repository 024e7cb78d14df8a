package playground

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/fieldmap"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/casefile"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/join"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/run/suitefile"
)

// loadRows gives the project its cases as JSON Lines. They are read here, since the module reads
// neither every format nor a second file of replies.
func (p *project) loadRows(file *suitefile.File) (err error) {
	name, content := file.Data(""), []byte(file.Program.Suite().Cases)
	switch {
	case name != "" && name != suitefile.Stdio:
		content, err = readCases(name)
		if err != nil {
			return err
		}
	case len(content) == 0 || file.Outputs() == "":
		return nil // the page takes inline cases from the suite
	}
	name = filepath.Base(cmp.Or(name, file.Path))

	needs := suiterows.Needs(file.Program, false)
	needs.Input, needs.AnyHeader = true, true
	var replies *join.Replies
	if file.Outputs() != "" {
		replies, err = join.Open(file.Outputs(), file.Program)
		if err != nil {
			return err
		}
		defer replies.Close()
		replies.Complete(&needs)
		p.JoinedFields = joinedFields()
	}
	reader, err := casefile.Open(name, bytes.NewReader(content), file.Program, needs)
	if err != nil {
		return err
	}
	defer reader.Close()
	p.CasesURL = casesName
	p.content, err = rowsOf(name, reader, replies)
	return err
}

// joinedFields are the id, and all that comes from a file of replies.
func joinedFields() []string {
	names := append([]string{fieldmap.Name(fieldmap.ID)}, fieldmap.ProducedNames()...)
	for fact := range fieldmap.FactCount {
		names = append(names, fieldmap.FactName(fact))
	}
	return names
}

// rowsOf writes a row that is broken as a string that says why, which keeps it an error wherever it is graded.
func rowsOf(name string, reader *cases.Reader, replies *join.Replies) (rows []byte, err error) {
	addBroken := func(why string) { rows = append(jsonscan.AppendString(rows, why), '\n') }
	decoder := reader.NewDecoder()
	err = suiterows.Each(reader.NewDecoder(), func(row cases.Row, c *engine.Case, ungradable error) bool {
		object, err := decoder.AppendRow(nil, row)
		if err == nil && replies != nil {
			object, err = withReply(string(object), c), ungradable
		}
		if err != nil {
			addBroken(suiterows.Rejected(c, name, row, err).Error)
		} else {
			rows = append(append(rows, object...), '\n')
		}
		return len(rows) <= maxCasesBytes
	})
	if replies != nil {
		for stray := range replies.Strays() {
			addBroken(fmt.Sprintf("%s:%d: %v", replies.Name, stray.Line, stray.Cause))
		}
	}
	if len(rows) > maxCasesBytes {
		return nil, errTooLarge(name)
	}
	return rows, err
}

// withReply returns a case's row with the id and the reply that the join gave it.
func withReply(object string, c *engine.Case) []byte {
	members := []cases.Member{{Key: fieldmap.Name(fieldmap.ID), Value: c.ID}}
	sources := []string{jsonscan.Encode(c.Reply()), object}
	if !c.CallsUnsaid {
		// A reply leaves out an empty list, and a row without one does not say what was called.
		sources = append(sources, `{"tool_calls":[]}`)
	}
	for _, source := range sources {
		for key, value := range jsonscan.Items(source) {
			if !slices.ContainsFunc(members, func(m cases.Member) bool { return m.Key == key }) {
				members = append(members, cases.Member{Key: key, Value: value, IsJSON: true})
			}
		}
	}
	return cases.AppendObject(nil, members)
}
