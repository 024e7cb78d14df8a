package source

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/assay/assay/internal/core/text"
)

// HeadBytes is the most of a file that is looked at to tell its format, or to find its header.
const HeadBytes = 4 << 20

const readBytes = 256 << 10

// A File is a buffered stream of a file's content, with gzip undone and in UTF-8. It
// reads no further than it is asked to, so a row on a pipe is cut as soon as it is whole.
type File struct {
	// Name is for messages, and for the few choices that the content leaves open.
	Name string
	// Original is the reader that the file came from, or nil if its bytes are not the content.
	Original io.Reader
	// MaxRowBytes is [MaxRowBytes], unless a test lowers it.
	MaxRowBytes int

	content io.Reader
	buffer  []byte
	start   int // in buffer, of what has not been consumed
	line    int
	newline []byte
	ended   bool
	err     error // that ended the content early
	paused  bool  // ErrPause has been returned since the last read

	pending  pendingRow
	cleanups []func()
}

// NewFile reads enough of a stream to know its encoding and its line ending.
func NewFile(name string, original io.Reader) (*File, error) {
	f := &File{Name: name, Original: original, MaxRowBytes: MaxRowBytes, line: 1}
	buffered := bufio.NewReader(original)
	if startsWith(buffered, "\x1f\x8b") {
		unzipped, err := gunzip(buffered)
		if err != nil {
			return nil, explain(err)
		}
		buffered, f.Original = bufio.NewReader(unzipped), nil
	}
	first, err := buffered.Peek(1)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, explain(err)
	}
	f.content = buffered
	// Only a byte-order mark starts this high. Other files skip the copy through the decoder.
	if len(first) > 0 && first[0] >= 0xef {
		f.content, f.Original = transform.NewReader(buffered, unicode.BOMOverride(transform.Nop)), nil
	}
	f.newline = []byte{f.findNewline()}
	return f, nil
}

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic)) // an error comes again with the next read
	return string(start) == magic
}

func explain(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed file is cut off; copy or download it again")
	}
	return err
}

// findNewline allows for old Macs, which end lines with a carriage return alone.
func (f *File) findNewline() byte {
	afterReturn := false
	for i := f.firstLineBytes(); i < HeadBytes && f.Has(i+1); i++ {
		switch c := f.buffer[i]; {
		case c == '\n':
			return '\n'
		case c == '\r':
			afterReturn = true
		case afterReturn:
			return '\r'
		}
	}
	if afterReturn {
		return '\r'
	}
	return '\n'
}

// firstLineBytes stops soon after [HeadBytes]. A JSON document is often all one line.
func (f *File) firstLineBytes() (size int) {
	for size < HeadBytes && f.Has(size+1) {
		rest := text.View(f.buffer[size:])
		line, _, _ := strings.Cut(rest, "\n")
		line, _, _ = strings.Cut(line, "\r")
		size += len(line)
		if len(line) < len(rest) {
			break
		}
	}
	return size
}

// Newline is the byte that ends the file's lines.
func (f *File) Newline() byte { return f.newline[0] }

// Buffered returns what has been read and not consumed. Like every text from a
// File, it points into a buffer that the next read overwrites.
func (f *File) Buffered() string { return text.View(f.buffer[f.start:]) }

// Has reads until n bytes are buffered, and reports whether the file has that many.
func (f *File) Has(n int) bool {
	for len(f.buffer)-f.start < n && !f.ended {
		f.read()
	}
	return len(f.buffer)-f.start >= n
}

// Peek returns the next n bytes, or all that are left.
func (f *File) Peek(n int) string {
	if f.Has(n) {
		return f.Buffered()[:n]
	}
	return f.Buffered()
}

// HasPrefix reports whether prefix comes next. It waits for no byte past the first that differs.
func (f *File) HasPrefix(prefix string) bool {
	for n := 1; n <= len(prefix); n++ {
		if f.Peek(n) != prefix[:n] {
			return false
		}
	}
	return true
}

// PeekLines returns the next n lines, within [HeadBytes].
func (f *File) PeekLines(n int) string {
	end := 0
	for n > 0 && end < HeadBytes && f.Has(end+1) {
		rest := f.Buffered()[end:]
		if i := strings.IndexByte(rest, f.Newline()); i >= 0 {
			end += i + 1
			n--
		} else {
			end += len(rest)
		}
	}
	return f.Peek(min(end, HeadBytes))
}

// Consume passes n buffered bytes.
func (f *File) Consume(n int) {
	f.line += bytes.Count(f.buffer[f.start:f.start+n], f.newline)
	f.start += n
}

// Line is the number of the line that the next byte is on.
func (f *File) Line() int { return f.line }

// Read implements [io.Reader].
func (f *File) Read(p []byte) (int, error) {
	if !f.Has(1) {
		return 0, f.endError()
	}
	n := copy(p, f.Buffered())
	f.start += n
	return n, nil
}

// refill reads more, except that it first returns [ErrPause] once.
func (f *File) refill() error {
	switch {
	case f.ended:
		return f.endError()
	case !f.paused:
		f.paused = true
		return ErrPause
	}
	f.read()
	return nil
}

func (f *File) endError() error {
	if f.err != nil {
		return f.err
	}
	return io.EOF
}

func (f *File) read() {
	if f.start > 0 {
		kept := copy(f.buffer, f.buffer[f.start:])
		f.buffer, f.start = f.buffer[:kept], 0
	}
	size := len(f.buffer)
	if cap(f.buffer)-size < readBytes/2 {
		doubling := min(size, max(f.MaxRowBytes-size, 0))
		f.buffer = slices.Grow(f.buffer, doubling+readBytes)
	}
	n, err := f.content.Read(f.buffer[size:min(cap(f.buffer), size+readBytes)])
	f.buffer, f.paused, f.ended = f.buffer[:size+n], false, err != nil
	if err != nil && !errors.Is(err, io.EOF) {
		f.err = explain(err)
	}
}

// OnClose has Close call release.
func (f *File) OnClose(release func()) { f.cleanups = append(f.cleanups, release) }

// Close releases what a format needed to read the file. It leaves the original reader open.
func (f *File) Close() {
	for _, release := range f.cleanups {
		release()
	}
}
