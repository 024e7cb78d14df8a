// Package xlsx reads one sheet of a workbook, with its cells as they are shown.
package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/data/format/seekable"
	"github.com/assay/assay/internal/data/format/table"
	"github.com/assay/assay/internal/data/source"
)

const (
	// maxBytes is the size of the largest workbook, unpacked. It is held in memory.
	maxBytes = 1 << 30
	// largeBytes is the size from which memory matters more than the time to tidy it.
	largeBytes = 32 << 20
)

// Open is the [source.Format] of .xlsx workbooks.
func Open(file *source.File, options source.Options) (source.Source, error) {
	if !source.IsWorkbook(file) {
		return nil, source.ErrOtherFormat
	}
	book, err := openBook(file)
	if err != nil {
		return nil, err
	}
	name, chosen, err := chooseSheet(book, options)
	if err != nil {
		return nil, err
	}
	s, err := openSheet(book, name)
	if err != nil {
		return nil, damaged(err)
	}
	header, found := table.FindHeader(s.ahead, options)
	if !found {
		return nil, fmt.Errorf("the sheet %q has no header in its first %d rows", name, table.HeadRows)
	}
	s.ahead, s.line = s.ahead[header.Index+1:], header.Index+1
	for _, name := range header.Names {
		s.isRead = append(s.isRead, options.IsKnown(name))
	}
	return &table.Table{Cells: s, Header: header.Names, Binary: true, Chosen: chosen}, nil
}

func damaged(cause error) error {
	return fmt.Errorf("the workbook is damaged (%w); open it and save it again", cause)
}

func openBook(file *source.File) (*excelize.File, error) {
	content, err := seekable.Open(file)
	if err != nil {
		return nil, err
	}
	archive, expanded, err := seekable.Zip(content)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(archive.File, func(entry *zip.File) bool { return entry.Name == "xl/workbook.xml" }) {
		return nil, errors.New("this is an Office file, but no .xlsx workbook; save the cases as .xlsx or CSV")
	}
	if expanded > maxBytes {
		return nil, fmt.Errorf("the workbook expands past the limit of %d GiB; save the sheet as CSV", maxBytes>>30)
	}
	// With the two limits equal, nothing goes to temporary files, so there is nothing to close.
	book, err := excelize.OpenReader(content, excelize.Options{UnzipSizeLimit: maxBytes, UnzipXMLSizeLimit: maxBytes})
	if err != nil {
		return nil, damaged(err)
	}
	if expanded > largeBytes {
		trim(book)
	}
	return book, nil
}

// trim gives back two thirds of the memory that opening took. excelize reads each part
// into a buffer of its size, and then moves it to one of twice that.
func trim(book *excelize.File) {
	runtime.GC()
	for name, part := range book.Pkg.Range {
		if content, isRaw := part.([]byte); isRaw {
			book.Pkg.Store(name, bytes.Clone(content))
		}
	}
	runtime.GC()
}

// chooseSheet returns the sheet that the suite names, or else the only visible one with data.
func chooseSheet(book *excelize.File, options source.Options) (name string, chosen bool, err error) {
	names := book.GetSheetList()
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, options.Rows) }); i >= 0 {
		return names[i], true, nil
	}
	if options.Rows != "" && !options.RowsMayBeElsewhere {
		return "", false, fmt.Errorf("read.rows is %q, but the workbook's sheets are %s", options.Rows, quoted(names))
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		visible, _ := book.GetSheetVisible(name) // the name is the book's own
		return !visible || isEmpty(book, name)
	})
	switch len(names) {
	case 0:
		return "", false, errors.New("no visible sheet of the workbook has any data")
	case 1:
		return names[0], false, nil
	}
	return "", false, fmt.Errorf("the sheets %s have data; name one in the suite with read: {rows: SHEET}", quoted(names))
}

func quoted(names []string) string {
	var all []string
	for _, name := range names {
		all = append(all, strconv.Quote(name))
	}
	return strings.Join(all, ", ")
}

// isEmpty is false for a sheet that cannot be read, which must not be passed over.
func isEmpty(book *excelize.File, name string) bool {
	rows, err := book.Rows(name)
	for err == nil && rows.Next() {
		var cells []string
		cells, err = rows.Columns()
		if text.Strip(strings.Join(cells, "")) != "" {
			return false
		}
	}
	return err == nil
}

// A sheet is a table's [table.Cells].
type sheet struct {
	rows *excelize.Rows
	// ahead holds the rows that were read to find the header.
	ahead  [][]string
	audit  audit
	isRead []bool // by column of the header
	line   int

	text  []byte
	cells []int32
}

func openSheet(book *excelize.File, name string) (s *sheet, err error) {
	s = &sheet{}
	if s.audit, err = auditSheet(book, name); err != nil {
		return nil, err
	}
	if s.rows, err = book.Rows(name); err != nil {
		return nil, err
	}
	for len(s.ahead) < table.HeadRows && s.rows.Next() {
		cells, err := s.rows.Columns()
		if err != nil {
			return nil, err
		}
		s.ahead = append(s.ahead, cells)
	}
	// Reading a row has loaded the shared texts.
	if s.audit.sharedTexts > 0 && (book.SharedStrings == nil || len(book.SharedStrings.SI) < s.audit.sharedTexts) {
		return nil, errors.New("some of its texts are missing")
	}
	return s, s.rows.Error()
}

// Next gives a row exactly as wide as the header. Nothing can shift a workbook's
// cells, so one past the header is a note in the margin.
func (s *sheet) Next(row *source.Row) error {
	cells, err := s.nextCells()
	if err != nil {
		return err
	}
	s.line++
	s.text, s.cells = text.Recycle(s.text), s.cells[:0]
	for i := range s.isRead {
		if i < len(cells) {
			s.text = append(s.text, cells[i]...)
		}
		if len(s.text) > source.MaxRowBytes {
			*row = source.Row{Line: s.line, Problem: source.ErrTooLong}
			return nil
		}
		s.cells = append(s.cells, int32(len(s.text)))
		s.text = append(s.text, '\t')
	}
	*row = source.Row{Line: s.line, Text: text.View(s.text), Cells: s.cells, Problem: s.formulaProblem()}
	return nil
}

func (s *sheet) nextCells() ([]string, error) {
	if len(s.ahead) > 0 {
		cells := s.ahead[0]
		s.ahead = s.ahead[1:]
		return cells, nil
	}
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return nil, damaged(err)
		}
		return nil, io.EOF
	}
	cells, err := s.rows.Columns()
	if err != nil {
		return nil, damaged(err)
	}
	return cells, nil
}

func (s *sheet) formulaProblem() error {
	for _, column := range s.audit.valueless[s.line] {
		if column < len(s.isRead) && s.isRead[column] {
			cell, _ := excelize.CoordinatesToCellName(column+1, s.line) // they came from a cell's name
			return fmt.Errorf("cell %s is a formula that failed or was never calculated; "+
				"if it is a text that starts with =, store it as text, and otherwise calculate the workbook and save it", cell)
		}
	}
	return nil
}

func (*sheet) AppendCell(dst []byte, row source.Row, i int) []byte {
	return append(dst, row.Cell(i)...)
}

func (*sheet) IsBlank(row source.Row, i int) bool { return text.Strip(row.Cell(i)) == "" }
