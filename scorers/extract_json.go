package scorers

import (
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/fence"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/texttree"
)

// findJSON gives every JSON value in the output, and last the one that is most plainly its answer.
func findJSON(output *texttree.Node, found func(texttree.Piece)) error {
	s := output.Text
	if output.JSONFault() == "" {
		found(texttree.Verbatim(s, text.Stripped(s)))
		return nil
	}
	var fenced, apart, inProse []text.Range
	for r := range jsonscan.Find(s) {
		switch {
		case isFenced(s, r):
			fenced = append(fenced, r)
		case hasMembers(s[r.Start:r.End]) || hasOwnLines(s, r):
			apart = append(apart, r)
		case isIntroduced(s[:r.Start]) || !looksLikeMarkup(s[r.Start:r.End]):
			inProse = append(inProse, r)
		}
	}
	if fenced == nil && apart == nil {
		fenced = fencedScalars(s)
	}
	for _, ranges := range [][]text.Range{inProse, apart, fenced} {
		for _, r := range ranges {
			found(texttree.Verbatim(s, r))
		}
	}
	return nil
}

// isFenced reports whether the range is all that a code block holds.
func isFenced(s string, r text.Range) bool {
	const space = " \t\r\n"
	before := strings.TrimRight(strings.TrimRight(s[:r.Start], space), "jsonJSONc5")
	after := strings.TrimLeft(s[r.End:], space)
	for _, fence := range []string{"```", "~~~"} {
		if strings.HasSuffix(before, fence) && (after == "" || strings.HasPrefix(after, fence)) {
			return true
		}
	}
	return false
}

func hasMembers(value string) bool {
	return strings.Contains(value, "{") && strings.ContainsAny(value, `:"`)
}

// looksLikeMarkup reports whether a value could be a citation, an index, a checkbox or a placeholder, such as [1, 2], [ ] or {}.
func looksLikeMarkup(value string) bool {
	const longestCitation = 3
	last := -1
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("[]{}, ", r) }) {
		number, err := strconv.Atoi(item)
		if err != nil || number <= last || len(item) > longestCitation {
			return false
		}
		last = number
	}
	return true
}

// isIntroduced reports whether a text ends as it would just before an answer.
func isIntroduced(before string) bool {
	const longestIntroduction = 32
	end := " " + strings.ToLower(strings.TrimRight(before[max(0, len(before)-longestIntroduction):], " *"))
	endsIn := func(word string) bool { return strings.HasSuffix(end, word) }
	if slices.ContainsFunc([]string{"source:", "sources:", "reference:", "references:", "citation:", "citations:"}, endsIn) {
		return false
	}
	return slices.ContainsFunc([]string{":", "：", "=", "`", " is", " are", " be", " returns", " gives", " get", "是", "为"}, endsIn)
}

func hasOwnLines(s string, r text.Range) bool {
	before := strings.TrimRight(s[:r.Start], " \t")
	after := strings.TrimLeft(s[r.End:], " \t\r")
	return (before == "" || strings.HasSuffix(before, "\n")) && (after == "" || strings.HasPrefix(after, "\n"))
}

// fencedScalars returns the code blocks that hold only a string, a number or a word of JSON.
func fencedScalars(s string) (ranges []text.Range) {
	for block := range fence.Blocks(s) {
		content := s[block.Start:block.End]
		if jsonscan.Valid(content) {
			ranges = append(ranges, text.Stripped(content).Shifted(block.Start))
		}
	}
	return ranges
}
