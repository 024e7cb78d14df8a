package sink

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"
)

// Stdout is the path that stands for standard output.
const Stdout = "-"

// Open switches to a suite's files, or leaves the old ones if it cannot. A path may be empty.
func (s *Sink) Open(logPath, recordPath string) error {
	if recordPath != "" && (recordPath == logPath || recordPath == Stdout) {
		return errors.New("gateway.record holds text, so it needs a file of its own")
	}
	log, logErr := openLineFile(logPath)
	record, recordErr := openLineFile(recordPath)
	if err := errors.Join(logErr, recordErr); err != nil {
		log.close()
		record.close()
		return fmt.Errorf("cannot write gateway.log or gateway.record: %w", err)
	}
	s.log.switchTo(log)
	s.record.switchTo(record)
	return nil
}

// A lineFile only ever gains whole lines. Its zero value discards them.
type lineFile struct {
	file *os.File
	// torn is set where the file ends within a line that could not be taken back.
	torn bool
}

// openLineFile returns a file that can be closed even with an error.
func openLineFile(path string) (*lineFile, error) {
	switch path {
	case "":
		return &lineFile{}, nil
	case Stdout:
		return &lineFile{file: os.Stdout}, nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return &lineFile{}, err
	}
	f := &lineFile{file: file}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return f, err
	}
	f.torn = endsWithinLine(path, info.Size())
	return f, file.Chmod(0o600)
}

// endsWithinLine finds what a crash left.
func endsWithinLine(path string, size int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return err == nil && last[0] != '\n'
}

// write returns the size of the lines that were written whole.
func (f *lineFile) write(lines []byte) (written int, err error) {
	if f.file == nil || len(lines) == 0 {
		return len(lines), nil
	}
	if f.torn {
		if _, err := f.file.WriteString("\n"); err != nil {
			return 0, err
		}
		f.torn = false
	}
	n, err := f.file.Write(lines)
	written = bytes.LastIndexByte(lines[:n], '\n') + 1
	if written < n {
		f.torn = f.takeBack(n-written) != nil
	}
	return written, err
}

func (f *lineFile) takeBack(size int) error {
	// Others may write to it too, and it need not have been opened to append.
	if f.file == os.Stdout {
		return errors.ErrUnsupported
	}
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	return f.file.Truncate(info.Size() - int64(size))
}

// interrupt ends a write to a named pipe that has not finished in time.
func (f *lineFile) interrupt(after time.Duration) {
	if f.file != nil && f.file != os.Stdout {
		_ = f.file.SetWriteDeadline(time.Now().Add(after)) // a regular file has no deadlines, and needs none
	}
}

func (f *lineFile) close() {
	if f.file != nil && f.file != os.Stdout {
		_ = f.file.Close() // each write was checked
	}
}
