// Package fence finds the fenced code blocks of Markdown, as models write them.
package fence

import (
	"iter"
	"strings"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/vector"
)

// Blocks yields the content of each fenced block. Beyond CommonMark, it
// takes the fences that models write after prose or against the content.
func Blocks(s string) iter.Seq[text.Range] {
	return func(yield func(text.Range) bool) {
		var fence string
		var start int
		for at, line := range markedLines(s) {
			trimmed := strings.TrimRight(line, " \t\r\n")
			if fence == "" {
				var inline text.Range
				fence, inline = openingFence(trimmed)
				if inline.End > 0 && !yield(text.Range{Start: at + inline.Start, End: at + inline.End}) {
					return
				}
				start = at + len(line)
			} else if strings.HasSuffix(trimmed, fence) {
				end := at + len(strings.TrimRight(trimmed, fence[:1]))
				if strings.TrimSpace(s[at:end]) == "" {
					end = start + len(strings.TrimSuffix(strings.TrimSuffix(s[start:at], "\n"), "\r"))
				}
				fence = ""
				if !yield(text.Range{Start: start, End: end}) {
					return
				}
			}
		}
		if fence != "" && start < len(s) {
			yield(text.Range{Start: start, End: len(s)})
		}
	}
}

var marks = vector.NewASCIISet("`~")

// markedLines yields each line that has a character of a fence, with its offset.
func markedLines(s string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for end := 0; ; {
			mark := end + marks.Index(s[end:])
			if mark == len(s) {
				return
			}
			start := strings.LastIndexByte(s[:mark], '\n') + 1
			end = len(s)
			if toBreak := strings.IndexByte(s[mark:], '\n'); toBreak >= 0 {
				end = mark + toBreak + 1
			}
			if !yield(start, s[start:end]) {
				return
			}
		}
	}
}

// openingFence returns the fence that a line opens, or the content of a block that it also closes.
func openingFence(line string) (fence string, inline text.Range) {
	indent := len(line) - len(strings.TrimLeft(line, " \t"))
	at := strings.Index(line, "```")
	if strings.HasPrefix(line[indent:], "~~~") {
		at = indent
	} else if at < 0 {
		return "", inline
	}
	info := strings.TrimLeft(line[at:], line[at:at+1])
	fence = line[at : len(line)-len(info)]
	if content, _, closed := strings.Cut(info, fence); closed {
		start := at + len(fence)
		return "", text.Range{Start: start + len(content) - len(strings.TrimPrefix(content, "json")), End: start + len(content)}
	}
	if at > indent && strings.ContainsAny(info, " .,") {
		return "", inline // prose about fences
	}
	return fence, inline
}
