package evaltest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/cases"
	"github.com/assay/assay/internal/grading"
)

// A row is a case, or why it cannot be graded.
type row struct {
	Case
	mistake string
}

func (eval *Eval) load(program *engine.Program) (rows []row, err error) {
	hasTarget := eval.Predict != nil || program.Suite().Target != nil
	for i, c := range eval.Cases {
		if c.ID = cmp.Or(c.ID, strconv.Itoa(i+1)); hasTarget && (c.Output != "" || c.ToolCalls != nil) {
			return nil, fmt.Errorf("case %s: %w", c.ID, cases.ErrStoredReply)
		}
		rows = append(rows, row{Case: c})
	}
	if eval.Data != "" {
		if rows, err = readRows(eval.Data, program, hasTarget); err != nil {
			return nil, err
		}
	}
	if len(rows) == 0 {
		return nil, grading.ErrNoCases
	}
	seen := map[string]bool{}
	for i := range rows {
		if r := &rows[i]; r.mistake == "" && seen[r.ID] {
			r.mistake = "repeated id; give each case its own"
		} else if r.mistake == "" {
			seen[r.ID] = true
		}
	}
	return rows, nil
}

func readRows(path string, program *engine.Program, hasTarget bool) ([]row, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := grading.Open(path, file, program, grading.Needs(program, hasTarget))
	if err != nil {
		return nil, err
	}
	var rows []row
	for {
		next, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, reader.Unmatched()
		} else if err != nil {
			return nil, err
		}
		c, err := reader.Own(next)
		if rows = append(rows, row{Case: *c}); err != nil {
			err = fmt.Errorf("%s:%d: %w", path, next.Line, err)
			rows[len(rows)-1].mistake = err.Error()
		}
		if errors.Is(err, cases.ErrStoredReply) {
			return nil, err
		}
	}
}
