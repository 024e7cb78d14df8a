package runfolder

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/text"
)

// maxLineBytes leaves room for a repeated case's replies.
const maxLineBytes = 1 << 30

// A Line is one result. It is valid only during the call that it is given to.
type Line struct {
	engine.Result
	Number int   // in its file, from 1
	Offset int64 // of its first byte there
	Size   int   // in bytes, as the file has it
	Text   string
	// Hashes and RowHashes are its lines of InputsFile and RowsFile, or empty if unknown.
	Hashes, RowHashes string
}

// Set reads a line as its file has it. A blank one leaves Text empty, and is no error.
func (l *Line) Set(written string) error {
	l.Size = len(written)
	l.Text = text.Strip(strings.TrimPrefix(written, "\ufeff"))
	if l.Text == "" {
		return nil
	}
	return l.Parse(l.Text)
}

// ErrStop ends [Part.Each] early, with no error.
var ErrStop = errors.New("stop")

// LineFiles are the content of the files that have a line for each result. Only Results must be set.
type LineFiles struct {
	Results, Inputs, Rows io.Reader
	// MayEndEarly drops a last line that is cut off.
	MayEndEarly bool
}

// Each visits the results in order.
func (p *Part) Each(visit func(*Line) error) error {
	results, err := os.Open(p.Path)
	if err != nil {
		return err
	}
	defer results.Close()
	files := LineFiles{Results: results}
	for name, content := range map[string]*io.Reader{InputsFile: &files.Inputs, RowsFile: &files.Rows} {
		if p.Run == nil {
			break
		}
		if file, err := os.Open(p.beside(name)); err == nil {
			defer file.Close()
			*content = file
		}
	}
	return p.EachIn(files, visit)
}

// EachIn is [Part.Each] for a caller that has opened the files.
func (p *Part) EachIn(files LineFiles, visit func(*Line) error) error {
	lines, hashes, rowHashes := NewScanner(files.Results), NewScanner(files.Inputs), NewScanner(files.Rows)
	var line Line
	count := 0
	for lines.Scan() {
		line.Number++
		line.Offset = lines.Offset
		if err := line.Set(text.View(lines.Bytes())); err != nil {
			if files.MayEndEarly && !lines.Scan() {
				break
			}
			return fmt.Errorf("%s:%d: %w; it must hold the lines that assay run writes", p.Path, line.Number, err)
		}
		if line.Text == "" {
			continue
		}
		count++
		hashes.Scan()
		rowHashes.Scan()
		line.Hashes, line.RowHashes = text.View(hashes.Bytes()), text.View(rowHashes.Bytes())
		line.Partial = line.Partial || p.Summary != nil && p.Summary.Partial
		if err := visit(&line); errors.Is(err, ErrStop) {
			return nil
		} else if err != nil {
			return err
		}
	}
	if lines.Err() == nil && p.Summary != nil && p.Summary.Cases != count {
		return fmt.Errorf("%s has %d results, and its summary counts %d; one of them is cut off or from another run", p.Path, count, p.Summary.Cases)
	}
	return lines.Err()
}

// A Scanner gives a file's lines.
type Scanner struct {
	*bufio.Scanner
	// Offset is that of the last line.
	Offset int64
	next   int64
}

// NewScanner returns one for a file. A nil file has no lines.
func NewScanner(file io.Reader) *Scanner {
	if file == nil {
		file = strings.NewReader("")
	}
	s := &Scanner{Scanner: bufio.NewScanner(file)}
	s.Buffer(make([]byte, 256<<10), maxLineBytes)
	s.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		advance, line, err := bufio.ScanLines(data, atEOF)
		s.Offset = s.next
		s.next += int64(advance)
		return advance, line, err
	})
	return s
}
