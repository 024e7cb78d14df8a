//go:build linux

package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
)

const inspectHead = `{"version":2,"status":"success","eval":{"task_id":"t","config":{}},"samples":[` +
	`{"id":"a","epoch":1,"input":"q","target":"","output":{"choices":[{"message":{"role":"assistant","content":"1"},"stop_reason":"stop"}]},`

func (b bench) fileLimits() []limit {
	repeat := strings.Repeat
	rows := func(suite, format string) func(int) (answer, error) {
		return func(n int) (answer, error) { return b.askRun(anyCheck+suite, numbered(format+"\n", n)) }
	}
	transcript := func(extra string) (answer, error) {
		return b.askRun(anyCheck, `{"messages":[{"role":"user","content":"q","x":`+extra+`},{"role":"assistant","content":"1"}]}`)
	}
	return []limit{
		exactly("bytes in a row", 64<<20, "longer than the limit", func(n int) (answer, error) {
			return b.askRun("checks: [{type: no_personal_data}, {type: word_count, max_words: 1}]", `{"output":"`+repeat("a ", n)[:n-13]+"\"}\r\n")
		}),
		exactly("cells in a row", 65_536, "65536 cells", func(n int) (answer, error) {
			return b.askRun(anyCheck, "output,b\n1"+repeat(",", n-1)+"\n")
		}),
		exactly("rows down to the header", 100, `no "output"`, func(n int) (answer, error) {
			return b.askRun(anyCheck, repeat("title\n", n-1)+"output,b\n1,2\n")
		}),
		{"bytes above the header", 4<<20 - 100, 4 << 20, `no "output"`, func(n int) (answer, error) {
			return b.askRun(anyCheck, repeat(padded("", "\n", n/50), 50)+"output,b\n1,2\n")
		}},
		exactly("levels in a transcript", 256, "deep", func(n int) (answer, error) { return transcript(nested(n - 2)) }),
		{"values in a transcript", 1<<21 - 20, 1 << 21, "values", func(n int) (answer, error) { return transcript("[" + repeat("[],", n) + "1]") }},
		{"bytes in an Inspect sample's messages", 64 << 20, 64<<20 + 10, "64 MiB", func(n int) (answer, error) {
			return b.askRun(anyCheck, inspectHead+`"messages":`+padded(`[{"role":"user","content":"`, `"}]`, n)+"}]}")
		}},
		{"bytes in an Inspect event", 64 << 20, 64<<20 + 10, "64 MiB", func(n int) (answer, error) {
			return b.askRun(anyCheck, inspectHead+`"events":[`+padded(`{"event":"info","data":"`, `"}`, n)+"]}]}")
		}},
		exactly("groups", 1000, "(others)", rows("group_by: g", `{"output":1,"g":%d}`)),
		exactly("stored variants", 100, "more than 100 variants", rows("fields: {variant: v}", `{"id":1,"output":1,"v":"m%d"}`)),
		exactly("stored attempts", 10_000, "more than 10000 attempts", rows("fields: {attempt: n}", `{"id":1,"output":1,"n":%d}`)),
	}
}

func (b bench) largeFileLimits() []limit {
	return []limit{
		{"MiB that a small gzip file expands to", 256, 258, "expands past", func(n int) (answer, error) {
			var file bytes.Buffer
			packer := gzip.NewWriter(&file)
			err := errors.Join(writeTimes(packer, padded(`{"output":"`, "\"}\n", 1<<20), n), packer.Close())
			got, runErr := b.askRun(anyCheck, file.String())
			return got, errors.Join(err, runErr)
		}},
		{"MiB in an Inspect sample", 255, 257, "256 MiB", func(n int) (answer, error) {
			call := padded(`{"event":"model","output":{"model":"`, `"}},`, 1<<20)
			return b.askRun(anyCheck, inspectHead+`"events":[`+strings.Repeat(call, n)+"{}]}]}")
		}},
		{"MiB in a workbook", 1023, 1024, "1 GiB", func(n int) (answer, error) {
			file, err := workbook(n)
			got, runErr := b.askRun(anyCheck, file)
			return got, errors.Join(err, runErr)
		}},
		{"MiB of cases in the playground", 255, 257, "256 MiB", func(n int) (answer, error) {
			return b.askWith(anyCheck+"data: cases", strings.Repeat(padded(`{"output":"`, "\"}\n", 1<<20), n), "playground", "suite", "--export", "site")
		}},
	}
}

func writeTimes(w io.Writer, s string, times int) (err error) {
	for i := 0; i < times && err == nil; i++ {
		_, err = io.WriteString(w, s)
	}
	return err
}

// workbook returns one whose sheet has so many MiB of rows.
func workbook(mebibytes int) (string, error) {
	const row = `<row><c t="inlineStr"><is><t>%s</t></is></c></row>`
	const rowBytes = 16 << 10
	long := fmt.Sprintf(row, strings.Repeat(prose, rowBytes)[:rowBytes-len(row)+2])
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range [][2]string{
		{"xl/workbook.xml", `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" ` +
			`xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"><sheets><sheet name="s" sheetId="1" r:id="a"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" Target="worksheets/sheet1.xml"/></Relationships>`},
		{"_rels/.rels", `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" ` +
			`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
	} {
		entry, err := archive.Create(part[0])
		if err == nil {
			_, err = io.WriteString(entry, part[1])
		}
		if err != nil {
			return "", err
		}
	}
	sheet, err := archive.Create("xl/worksheets/sheet1.xml")
	if err != nil {
		return "", err
	}
	err = errors.Join(
		writeTimes(sheet, "<worksheet><sheetData>"+fmt.Sprintf(row, "output"), 1),
		writeTimes(sheet, long, mebibytes<<20/rowBytes),
		writeTimes(sheet, "</sheetData></worksheet>", 1),
		archive.Close())
	return file.String(), err
}
