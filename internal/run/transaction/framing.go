package transaction

import (
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
)

// A frame is one event of a stream.
type frame struct {
	size int // 0 while it is incomplete
	// data is its JSON, at the same distance from dataStart as in the frame.
	data      string
	dataStart int
	other     string // comments, and fields that have no meaning
	closes    bool   // it would make the stream look complete
	failed    bool   // it is named as an error
	fault     error  // why it cannot be read, if it cannot
}

// A framer cuts one stream into events. It reads each byte a fixed number of
// times, however the stream is split.
type framer interface {
	// next returns the frame that s starts with. Until that is complete, each s
	// extends the one before. With last, nothing follows s.
	next(s string, last bool) frame
	// filler is what can be sent between frames without meaning anything.
	filler() string
	// frameEnd is what a stream's last frame may lack, and must have before another.
	frameEnd() string
	// appendEnding ends the stream with events of the gateway's own.
	appendEnding(dst []byte, events []namedEvent, afterFrames bool) []byte
	// framesStandAlone reports whether a frame can be sent without those before it.
	framesStandAlone() bool
}

// An eventFramer frames server-sent events.
type eventFramer struct {
	// noComments is for clients that would take a comment for JSON.
	noComments bool
	// lineStart is where the frame's unfinished line begins. It has no end before searched.
	lineStart, searched int
}

const byteOrderMark = "\ufeff"

func (e *eventFramer) next(s string, last bool) frame {
	for {
		end := e.searched + lineLength(s[e.searched:])
		// A CR at the very end may be half of a CRLF.
		if !last && (end == len(s) || s[end:] == "\r") {
			e.searched = end
			return frame{}
		}
		next := min(end+1, len(s))
		if strings.HasPrefix(s[end:], "\r\n") {
			next++
		}
		if end == e.lineStart {
			f := parseEvent(s[:end])
			f.size = next
			e.lineStart, e.searched = 0, 0
			return f
		}
		e.lineStart, e.searched = next, next
	}
}

// parseEvent reads the lines of one event.
func parseEvent(lines string) (f frame) {
	var joined, other []byte
	hasData := false
	start := len(lines) - len(strings.TrimPrefix(lines, byteOrderMark))
	for start < len(lines) {
		end := start + lineLength(lines[start:])
		name, value, _ := strings.Cut(lines[start:end], ":")
		switch {
		case name == "data" && !hasData:
			f.data, f.dataStart, hasData = value, end-len(value), true
		case name == "data":
			if joined == nil {
				joined = []byte(f.data)
			}
			// Spaces in place of what lies between the lines keep every offset.
			for f.dataStart+len(joined) < end-len(value) {
				joined = append(joined, ' ')
			}
			joined = append(joined, value...)
			f.data = text.View(joined)
		case name == "event" && !strings.Contains(strings.TrimSpace(value), " "):
			f.failed = strings.TrimSpace(value) == "error"
		case name == "id", name == "retry", start == end:
		default:
			other = append(append(other, lines[start:end]...), '\n')
		}
		start = end + 1
	}
	f.other = text.View(other)
	return f
}

// lineLength looks a stretch at a time, so that it never reads far past the line's end.
func lineLength(s string) int {
	const stretch = 512
	if s == "" || s[0] == '\n' {
		return 0
	}
	for start := 0; start < len(s); start += stretch {
		window := s[start:min(start+stretch, len(s))]
		end := len(window)
		if feed := strings.IndexByte(window, '\n'); feed >= 0 {
			end = feed
		}
		if cr := strings.IndexByte(window[:end], '\r'); cr >= 0 {
			end = cr
		}
		if end < len(window) {
			return start + end
		}
	}
	return len(s)
}

// filler has no blank line, which some clients would take for an empty event.
func (e *eventFramer) filler() string {
	if e.noComments {
		return "\n"
	}
	return ": assay is checking the reply\n"
}

func (*eventFramer) frameEnd() string { return "\n\n" }

func (*eventFramer) appendEnding(dst []byte, events []namedEvent, _ bool) []byte {
	for _, event := range events {
		if event.name != "" {
			dst = append(dst, "event: "+event.name+"\n"...)
		}
		dst = append(dst, "data: "+event.json+"\n\n"...)
	}
	return dst
}

func (*eventFramer) framesStandAlone() bool { return true }

// An arrayFramer frames one JSON array, as Gemini streams where it is not asked
// for events. A frame is an item, with the bracket or comma before it.
type arrayFramer struct {
	// These say where in the frame the search for its end has come to.
	searched, depth   int
	inString, escaped bool
	// itemStart is 0 until the bracket or comma has been found.
	itemStart int
}

func (a *arrayFramer) next(s string, last bool) frame {
	if a.itemStart == 0 {
		a.searched = jsonscan.SkipSpace(s, a.searched)
		switch jsonscan.First(s[a.searched:]) {
		case ']':
			f := frame{size: a.searched + 1, closes: true}
			*a = arrayFramer{}
			return f
		case '[', ',':
			a.searched++
			a.itemStart = a.searched
		}
	}
	if a.itemStart > 0 && a.findItemEnd(s) {
		f := frame{size: a.searched, data: s[a.itemStart:a.searched], dataStart: a.itemStart}
		*a = arrayFramer{}
		return f
	}
	if last {
		*a = arrayFramer{}
		return frame{size: len(s), data: s}
	}
	return frame{}
}

// findItemEnd only counts brackets. The decoder says whether the item is JSON.
func (a *arrayFramer) findItemEnd(s string) (found bool) {
	for a.searched < len(s) {
		c := s[a.searched]
		a.searched++
		switch {
		case a.escaped:
			a.escaped = false
		case a.inString:
			a.escaped, a.inString = c == '\\', c != '"'
		case c == '"':
			a.inString = true
		case c == '{' || c == '[':
			a.depth++
		case c == '}' || c == ']':
			a.depth--
			if a.depth == 0 {
				return true
			}
		}
	}
	return false
}

func (*arrayFramer) filler() string { return "\n" }

func (*arrayFramer) frameEnd() string { return "" }

func (*arrayFramer) appendEnding(dst []byte, events []namedEvent, afterFrames bool) []byte {
	before := "["
	if afterFrames {
		before = ","
	}
	for _, event := range events {
		dst = append(dst, before+event.json...)
		before = ","
	}
	return append(dst, ']')
}

func (*arrayFramer) framesStandAlone() bool { return false }
