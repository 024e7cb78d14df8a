//go:build linux

package main

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func (b bench) teamLimits() []limit {
	const local = anyCheck + "data: cases"
	rows := func(n int) string { return strings.Repeat(outputRow("1"), n) }
	return []limit{
		exactly("records in a dataset", 1_000_000, "at most", func(n int) (answer, error) {
			return b.askWith("", numbered(`{"input":"q%d","output":"1","expected_output":"1"}`+"\n", n), "dataset", "import", "cases", "--name", "full")
		}),
		exactly("cases in a test", 1_000_000, "split it", func(n int) (answer, error) { return b.askWith(local, rows(n), "ci", "suite") }),
		exactly("tests in a session", 1000, "split it", func(n int) (answer, error) {
			return b.askWith(local, rows(1), strings.Fields("ci"+strings.Repeat(" suite", n))...)
		}),
		exactly("traces", 10_000, "--traces takes", func(n int) (answer, error) { return b.askWith(local, rows(n), "ci", "suite", "--traces") }),
		{"MiB in a dataset", 1023, 1025, "1024 MiB", func(n int) (answer, error) { return b.askSession(n, 1) }},
		// Only a dataset's tests upload their replies.
		{"tests of 100 MiB in an upload", 20, 21, "2048 MiB", func(n int) (answer, error) { return b.askSession(100, n) }},
	}
}

// askSession publishes a dataset of the size, and runs so many tests of it.
func (b bench) askSession(mebibytes, tests int) (answer, error) {
	if err := b.saveMebibytes(mebibytes); err != nil {
		return answer{}, err
	}
	name := "size" + strconv.Itoa(mebibytes)
	if imported, err := b.ask("dataset", "import", "cases", "--name", name); err != nil || !imported.served {
		return imported, err
	}
	if published, err := b.ask("dataset", "publish", name); err != nil || !published.served {
		return published, err
	}
	return b.askWith(anyCheck+"dataset: "+name, "", strings.Fields("ci"+strings.Repeat(" suite", tests))...)
}

// saveMebibytes writes the file cases, with four rows to each MiB.
func (b bench) saveMebibytes(n int) error {
	file, err := os.Create(filepath.Join(b.scratch, "cases"))
	if err != nil {
		return err
	}
	const rowsInMebibyte = 4
	for i := 0; i < n*rowsInMebibyte && err == nil; i++ {
		_, err = file.WriteString(padded(`{"input":"q`+strconv.Itoa(i)+`","expected_output":"1","output":"`, "\"}\n", 1<<20/rowsInMebibyte))
	}
	return errors.Join(err, file.Close())
}
