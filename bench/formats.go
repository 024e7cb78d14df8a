//go:build linux

package main

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/assay/assay/internal/core/jsonscan"
)

// A fileFormat writes an input's first rows. Its name tells it from every other.
type fileFormat struct {
	name  string
	write func(w io.Writer, in input, rows int) error
}

// In these templates $N is the row's number, $REPLY and $EXPECTED are its sample, and $NEXT is the next one's reply.
const (
	plainRow = `{"id":"$N","input":"A question?","output":$REPLY,"expected_output":$EXPECTED`
	chatRow  = `{"id":"$N","messages":[{"role":"user","content":"A question?"},` +
		`{"role":"assistant","content":null,"tool_calls":[{"id":"c","type":"function","function":{"name":"search","arguments":"{\"page\":$N}"}}]},` +
		`{"role":"tool","tool_call_id":"c","content":"Found."},{"role":"assistant","content":$REPLY}]}`
	anthropicRow = `{"id":"$N","messages":[{"role":"user","content":"A question?"},` +
		`{"role":"assistant","content":[{"type":"tool_use","id":"c","name":"search","input":{"page":$N}}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":"Found."}]},{"role":"assistant","content":[{"type":"text","text":$REPLY}]}]}`
	inspectSample = `{"id":"$N","epoch":1,"input":"A question?","target":$EXPECTED,` +
		`"messages":[{"role":"user","content":"A question?"},{"role":"assistant","content":$REPLY}],` +
		`"output":{"model":"m","choices":[{"message":{"role":"assistant","content":$REPLY},"stop_reason":"stop"}]}}`
	traceRow = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"$TRACE","spanId":"00000000000000a1","name":"chat",` +
		`"startTimeUnixNano":"1000000","endTimeUnixNano":"9000000","attributes":[{"key":"openinference.span.kind","value":{"stringValue":"LLM"}},` +
		`{"key":"llm.input_messages.0.message.role","value":{"stringValue":"user"}},{"key":"llm.input_messages.0.message.content","value":{"stringValue":"A question?"}},` +
		`{"key":"llm.output_messages.0.message.role","value":{"stringValue":"assistant"}},{"key":"llm.output_messages.0.message.content","value":{"stringValue":$REPLY}}]}]}]}]}`
)

func (b bench) formatLines() (lines []line) {
	for _, f := range []fileFormat{
		{"JSON Lines", usualTrial.format().write},
		{"Gzipped", writeGzipped},
		{"A JSON array", templated("[", plainRow+"}", ",", "]")},
		{"CSV", writeCSV},
		{"Parquet", writeParquet},
		{"A workbook", writeWorkbook},
		{"Transcripts, OpenAI Chat", templated("", chatRow, "\n", "\n")},
		{"Transcripts, Anthropic", templated("", anthropicRow, "\n", "\n")},
		{"An Inspect log", templated(`{"version":2,"status":"success","eval":{"eval_id":"e","run_id":"r","task":"t","task_id":"t","model":"m"},"samples":[`, inspectSample, ",", "]}")},
		{"Traces", templated("", traceRow, "\n", "\n")},
	} {
		lines = append(lines, simply(f.name, b.throughRun(usualTrial, f)))
	}
	return lines
}

// file writes the rows unless an earlier cell has, and returns their path.
func (b bench) file(f fileFormat, in input, rows int) (string, error) {
	path := filepath.Join(b.scratch, fmt.Sprintf("cases-%x-%d", crc32.ChecksumIEEE([]byte(f.name+in.name)), rows))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	var content bytes.Buffer
	if err := f.write(&content, in, rows); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, content.Bytes(), 0o600)
}

func templated(opening, template, between, closing string) func(io.Writer, input, int) error {
	return func(w io.Writer, in input, rows int) error {
		filled := make([]string, rows)
		for row := range filled {
			filled[row] = os.Expand(template, func(name string) string { return in.valueOf(name, row) })
		}
		_, err := io.WriteString(w, opening+strings.Join(filled, between)+closing)
		return err
	}
}

func (in input) valueOf(name string, row int) string {
	switch name {
	case "REPLY":
		return in.quoted(in.at(row).reply)
	case "NEXT":
		return in.quoted(in.at(row + 1).reply)
	case "EXPECTED":
		return in.quoted(in.at(row).expected)
	case "TRACE":
		return fmt.Sprintf("%032x", row+1)
	}
	return strconv.Itoa(row)
}

func (in input) quoted(text string) string {
	quoted := jsonscan.Encode(text)
	if !in.isEscaped {
		return quoted
	}
	const hex = "0123456789abcdef"
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(quoted)) {
		if unit <= unicode.MaxASCII {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = append(escaped, '\\', 'u', hex[unit>>12], hex[unit>>8&15], hex[unit>>4&15], hex[unit&15])
		}
	}
	return string(escaped)
}

func writeGzipped(w io.Writer, in input, rows int) error {
	zipper := gzip.NewWriter(w)
	return errors.Join(usualTrial.format().write(zipper, in, rows), zipper.Close())
}

// cells begins with the header. A table has no escapes.
func (in input) cells(rows int) ([][]string, error) {
	if in.isEscaped {
		return nil, errNoFigure
	}
	cells := [][]string{{"id", "input", "output", "expected_output"}}
	for row := range rows {
		cells = append(cells, []string{strconv.Itoa(row), "A question?", in.at(row).reply, in.at(row).expected})
	}
	return cells, nil
}

func writeCSV(w io.Writer, in input, rows int) error {
	cells, err := in.cells(rows)
	if err != nil {
		return err
	}
	return csv.NewWriter(w).WriteAll(cells)
}

func writeParquet(w io.Writer, in input, rows int) error {
	type record struct {
		ID       string `parquet:"id"`
		Input    string `parquet:"input"`
		Output   string `parquet:"output"`
		Expected string `parquet:"expected_output"`
	}
	cells, err := in.cells(rows)
	if err != nil {
		return err
	}
	var records []record
	for _, c := range cells[1:] {
		records = append(records, record{c[0], c[1], c[2], c[3]})
	}
	return parquet.Write(w, records, parquet.Compression(&parquet.Snappy))
}

func writeWorkbook(w io.Writer, in input, rows int) error {
	cells, err := in.cells(rows)
	if err != nil || len(in.at(0).reply) > excelize.TotalCellChars {
		return errNoFigure
	}
	book := excelize.NewFile()
	sheet, err := book.NewStreamWriter("Sheet1")
	if err != nil {
		return err
	}
	for row, c := range cells {
		err = errors.Join(err, sheet.SetRow(fmt.Sprint("A", row+1), []any{c[0], c[1], c[2], c[3]}))
	}
	return errors.Join(err, sheet.Flush(), book.Write(w), book.Close())
}
