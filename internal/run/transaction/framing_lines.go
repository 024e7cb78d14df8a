package transaction

import "strings"

const jsonLines = "application/x-ndjson"

// A lineFramer frames JSON with one value on each line, as Ollama streams.
type lineFramer struct {
	// searched is how much of the frame is known to have no line feed.
	searched int
}

func (l *lineFramer) next(s string, last bool) frame {
	size := len(s)
	if feed := strings.IndexByte(s[l.searched:], '\n'); feed >= 0 {
		size = l.searched + feed + 1
	} else if !last {
		l.searched = len(s)
		return frame{}
	}
	l.searched = 0
	return frame{size: size, data: s[:size]}
}

// filler becomes the start of the next line, since clients take an empty line for bad JSON.
func (*lineFramer) filler() string { return " " }

func (*lineFramer) frameEnd() string { return "\n" }

func (*lineFramer) appendEnding(dst []byte, events []namedEvent, _ bool) []byte {
	for _, event := range events {
		dst = append(dst, event.json+"\n"...)
	}
	return dst
}

func (*lineFramer) framesStandAlone() bool { return true }
