package format_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"
	"github.com/xuri/excelize/v2"

	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/data/format"
)

func TestPublicParquet(t *testing.T) {
	path := public(t, "messages.parquet")
	prompts := settings{promptsOnly: true, fields: map[string]string{"input": "prompt", "expected_output": "reward_model.ground_truth"}}
	got := expect(t, path, prompts, anyCases(83, "1: ")...)
	equal(t, got[0].expected(), "142.0")
	for _, c := range got {
		if len(c.Messages) == 0 || c.Messages[len(c.Messages)-1].Role != "user" || c.input() == "" {
			t.Fatalf("case %s has the messages %v", c.ID, c.Messages)
		}
	}
}

func TestPublicWorkbook(t *testing.T) {
	path := public(t, "replies.xlsx")
	expect(t, path, settings{}, "file: *user_input, retrieved_contexts, response, reference*fields: {output: response}")
	expect(t, path, settings{fields: map[string]string{"output": "response"}}, anyCases(20, "1: The geographical horizon of the early Vedic Aryans*")...)
}

func TestTablesThatPythonWrites(t *testing.T) {
	path := written(t, "tables.py")
	const first = "007: Zoë said \"hi\",\nand left"
	t.Run("pandas", func(t *testing.T) {
		got := expect(t, path("pandas.parquet"), settings{}, first, "b: =SUM(A1)", "c! the output is null")
		equal(t, got[0].expected()+got[1].expected(), "1.0N/A")
		got = expect(t, path("pandas.xlsx"), settings{}, first, "2! cell C3 is a formula that failed or was never calculated*", "c: ")
		equal(t, got[0].expected(), "1.0")
		expect(t, path("pandas.json"), settings{}, "file: this is a whole table*")
	})
	t.Run("messages", func(t *testing.T) {
		for _, way := range []string{"none", "snappy", "gzip", "brotli", "zstd", "lz4", "v2", "old-lists"} {
			expect(t, path("chats-"+way+".parquet"), settings{}, `1: It is sunny. <weather {"city":"Oslo"}>`, "2: Hello.")
		}
	})
	t.Run("types", func(t *testing.T) {
		expect(t, path("types.parquet"), settings{}, `1: {"lists":[[1,null],[],null,[2]],"map":{"a":[1],"b":null},"numbered":{"1":"x"},"none":{},`+
			`"struct":{"a":null,"b":{"c":true}},"category":"é","floats":[142.0,0.1,1e+22],"single":0.1,"half":-1.5,"unsigned":18446744073709551615,`+
			`"decimal":-0.50,"date":"2024-02-29","time":"13:05:01.25","moment":"2024-02-29T13:05:01.25Z",`+
			`"uuid":"00000000-0000-0000-0000-0000000000ff","json":{"a": 1}}`)
		expect(t, path("int96.parquet"), settings{}, "1: 2024-02-29T13:05:01.25")
		expect(t, path("bytes.parquet"), settings{}, "1: text", `2! "output" holds bytes that are not UTF-8*`)
	})
	t.Run("sheets", func(t *testing.T) {
		shown := []string{"percent: 17.5%", "money: $1,234.50", "date: 2024-02-29", "padded: 007", "sum: 0.3", "truth: TRUE"}
		expect(t, path("shown.xlsx"), settings{}, shown...)
		expect(t, path("sheets.xlsx"), settings{}, `file: the sheets "Run 3", "Run 4" have data; name one*read: {rows: SHEET}`)
		expect(t, path("sheets.xlsx"), settings{rows: "run 3"}, shown...)
		expect(t, path("sheets.xlsx"), settings{rows: "Run 4"}, "1: later")
		expect(t, path("sheets.xlsx"), settings{rows: "Run 5"}, `file: read.rows is "Run 5", but the workbook's sheets are "Run 3", *`)
	})
}

type message struct {
	Role    string `parquet:"role"`
	Content string `parquet:"content"`
}

type chat struct {
	ID string `parquet:"id"`
	// With no list annotation, as the oldest writers have it.
	Messages []message `parquet:"messages"`
}

func chats(t *testing.T, n int, options ...parquet.WriterOption) []byte {
	t.Helper()
	var content bytes.Buffer
	w := parquet.NewGenericWriter[chat](&content, options...)
	for i := range n {
		if _, err := w.Write([]chat{{fmt.Sprint(i), []message{{"user", "Count."}, {"assistant", fmt.Sprint("It is ", i)}}}}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func TestParquetIsReadAcrossPagesWithoutBeingHeld(t *testing.T) {
	const rows = 200_000
	mapping, _ := cases.NewMapping(nil, cases.Needs{})
	reader, err := cases.Open("file", bytes.NewReader(chats(t, rows, parquet.PageBufferSize(10_000), parquet.MaxRowsPerRowGroup(150_001))), mapping, format.All())
	if err != nil {
		t.Fatal(err)
	}
	var heap []int64
	decoder := reader.NewDecoder()
	for i := range rows {
		row, err := reader.Read()
		if err != nil {
			t.Fatal(i, err)
		}
		if c, err := decoder.Decode(row); err != nil || c.Output != "It is "+c.ID || c.ID != fmt.Sprint(i) {
			t.Fatal(i, c, err)
		}
		if i == 1000 || i == rows-1000 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap = append(heap, int64(stats.HeapAlloc))
		}
	}
	if grown := heap[1] - heap[0]; grown > 1<<20 {
		t.Errorf("the heap grew by %d bytes", grown)
	}
}

func TestDamagedParquetIsAnErrorAndNeverACrash(t *testing.T) {
	whole := chats(t, 50)
	expect(t, saved(t, string(whole[:len(whole)-20])), settings{}, "file: the Parquet file is damaged, cut off*")
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		content := bytes.Clone(whole)
		content[5+random.IntN(len(content)-5)] ^= 1 << random.IntN(8)
		got := readFrom(bytes.NewReader(content), settings{})
		if len(got) > 0 && len(got) < 50 && got[len(got)-1].Case != nil {
			t.Fatalf("%d of 50 rows were read, with no error", len(got))
		}
	}
}

func workbook(t *testing.T, rows int) string {
	t.Helper()
	book := excelize.NewFile()
	for i := range rows + 1 {
		cells := []any{i, fmt.Sprint("reply ", i)}
		if i == 0 {
			cells = []any{"id", "output"}
		}
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("B", 2*i+3), &cells); err != nil {
			t.Fatal(err)
		}
	}
	content, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	return content.String()
}

// edited returns an archive with one text replaced in each entry.
func edited(t *testing.T, archive, old, replacement string) string {
	t.Helper()
	r, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	var entries []string
	for _, entry := range r.File {
		opened, _ := entry.Open()
		content, _ := io.ReadAll(opened)
		entries = append(entries, entry.Name, strings.Replace(string(content), old, replacement, 1))
	}
	return zipped(t, entries...)
}

func TestAWorkbookLosesNoRow(t *testing.T) {
	book := workbook(t, 120)
	got := expect(t, saved(t, book), settings{}, anyCases(120, "1: reply 1")...)
	equal(t, got[119].Output, "reply 120")
	expect(t, saved(t, edited(t, book, `<row r="203"`, `<row r="203" <`)), settings{}, "file: the workbook is damaged*")
	expect(t, saved(t, edited(t, book, `<si><t>reply 120</t></si>`, "")), settings{}, "file: the workbook is damaged (some of its texts are missing)*")
	const lost = "1! cell C5 is a formula that failed*"
	for cell, want := range map[string]string{
		`<c r="C5" t="str"><f>A1</f><v>shown</v></c>`: "1: shown",
		`<c r="C5" t="str"><f>A1</f><v></v></c>`:      "1: ",
		`<c r="C5"><f>A1</f></c>`:                     lost,
		`<c r="C5" t="e"><f>A1</f><v>#NAME?</v></c>`:  lost,
	} {
		expect(t, saved(t, edited(t, workbook(t, 1), `<c r="C5" t="s"><v>2</v></c>`, cell)), settings{}, want)
	}
	expect(t, saved(t, book[:len(book)/2]), settings{}, "file: the archive is damaged or cut off*")
	expect(t, saved(t, zipped(t, "[Content_Types].xml", "<Types/>", "word/document.xml", "<document/>")), settings{}, "file: this is an Office file, but no .xlsx workbook*")
}

func TestWhatExpandsPastTheLimitsIsRefused(t *testing.T) {
	const refused = "file: the file expands past the limit of 256 MiB or 500 times its size*"
	for _, name := range []string{"xl/worksheets/sheet1.xml", "samples/1_epoch_1.json"} {
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		entry, _ := w.Create(name)
		spaces := bytes.Repeat([]byte(" "), 1<<20)
		for range 257 {
			_, _ = entry.Write(spaces)
		}
		_ = w.Close()
		expect(t, saved(t, archive.String()), settings{}, refused)
	}

	type row struct{ Output string }
	var content bytes.Buffer
	w := parquet.NewGenericWriter[row](&content, parquet.Compression(&parquet.Zstd), parquet.SkipPageBounds("Output"), parquet.DataPageStatistics(false))
	spaces := strings.Repeat(" ", 1<<20)
	for range 257 {
		_, _ = w.Write([]row{{spaces}})
	}
	_ = w.Close()
	expect(t, saved(t, content.String()), settings{}, refused)
}

func TestAnEntryCannotHoldMoreThanItDeclares(t *testing.T) {
	log := []byte(zipped(t, "header.json", `{"status": "success"}`, "samples/1_epoch_1.json", strings.Repeat(" ", 1<<20)+"{}"))
	// The size of the last entry, in the archive's directory.
	size := log[bytes.LastIndex(log, []byte("PK\x01\x02"))+24:]
	copy(size, "\x10\x00\x00\x00")
	expect(t, saved(t, string(log)), settings{}, `file: cannot read "samples/1_epoch_1.json" in the log: zip: not a valid zip file`)
}

func TestAParquetPageCannotClaimMoreThanItsFileMayHold(t *testing.T) {
	type row struct {
		Output string `parquet:"output,plain"`
	}
	const magic = len("PAR1")
	for name, forge := range map[string]func(header *parquetformat.PageHeader, body []byte){
		"its size":          func(h *parquetformat.PageHeader, _ []byte) { h.CompressedPageSize = math.MaxInt32 },
		"its unpacked size": func(h *parquetformat.PageHeader, _ []byte) { h.UncompressedPageSize = math.MaxInt32 },
		"its values":        func(h *parquetformat.PageHeader, _ []byte) { h.DataPageHeader.V.NumValues = math.MaxInt32 },
		"Snappy's size":     func(_ *parquetformat.PageHeader, body []byte) { binary.PutUvarint(body, math.MaxInt32) },
	} {
		var sound bytes.Buffer
		rows := []row{{"a reply that is longer than any header grows by"}}
		if err := parquet.Write(&sound, rows, parquet.Compression(&parquet.Snappy), parquet.DataPageVersion(1)); err != nil {
			t.Fatal(err)
		}
		content := sound.Bytes()
		page := bytes.NewReader(content[magic:])
		var header parquetformat.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(page)).Decode(&header); err != nil {
			t.Fatal(err)
		}
		body := bytes.Clone(content[len(content)-page.Len():][:header.CompressedPageSize])
		end := len(content) - page.Len() + len(body)
		// The page keeps its place, so its body gives up what its header may gain.
		header.CRC = 0
		header.CompressedPageSize -= 8
		forge(&header, body)
		forged, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
		if err != nil {
			t.Fatal(err)
		}
		copy(content[magic:end], append(forged, body...))
		path := filepath.Join(t.TempDir(), "forged.parquet")
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		want := "file: the file expands past the limit*"
		if name == "its size" {
			want = "file: *does not fit its column*"
		}
		t.Run(name, func(t *testing.T) { expect(t, path, settings{}, want) })
	}
}
