package masking

import (
	"regexp"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
)

var secret = regexp.MustCompile(`Z[a-z é]+Z`)

// masked takes a text for each turn.
func masked(turns ...string) ([]Text, *Table) {
	var texts []Text
	for turn, content := range turns {
		t := Text{Content: content, Turn: turn, FromUser: true}
		for _, at := range secret.FindAllStringIndex(content, -1) {
			t.Hits = append(t.Hits, Hit{Range: text.Range{Start: at[0], End: at[1]}, Check: "secret"})
		}
		texts = append(texts, t)
	}
	return texts, NewMasker(texts).Mask(nil)
}

func isJSON(s string) bool {
	first := jsonscan.First(s)
	return (first == '{' || first == '[') && jsonscan.Valid(s)
}

// said lists what a text says, however its JSON is escaped.
func said(s string) (all []string) {
	if !isJSON(s) {
		return []string{s}
	}
	for token := range jsonscan.Tokens(s) {
		if written := s[token.Start:token.End]; written[0] == '"' {
			all = append(all, said(jsonscan.Text(written))...)
		} else {
			all = append(all, written)
		}
	}
	return all
}

func FuzzMaskingAndRestoring(f *testing.F) {
	f.Add("I am ZannZ, not [VALUE_1].", `{"to": ["ZannZ", "\u005aannZ"], "ZbobZ": 1}`, "Dear [VALUE_2], [VALUE_")
	f.Add(`["{\"a\": \"Zé éZ\\n\"}"]`, "[VALUE_1000000] ZcZ", `{"a": "[\"\\u005bVALUE_1]\", 1]"}`)
	f.Add(`["C:\ZannZ", "\uZbobZ"]`, "", "")
	f.Fuzz(func(t *testing.T, first, second, reply string) {
		if !utf8.ValidString(first) || !utf8.ValidString(second) {
			return
		}
		alone, ownTable := masked(first)
		texts, table := masked(first, second)
		if texts[0].Masked != alone[0].Masked {
			t.Errorf("a later turn made %q of %q", texts[0].Masked, alone[0].Masked)
		}
		for _, turn := range texts {
			if secret.MatchString(turn.Masked) || isJSON(turn.Content) && !isJSON(turn.Masked) {
				t.Errorf("%q was masked as %q", turn.Content, turn.Masked)
			}
		}
		// Only the first turn is sure to hold no placeholder that was given out.
		if restored := ownTable.Restore(alone[0].Masked, true); !slices.Equal(said(restored), said(first)) {
			t.Errorf("%q was masked as %q, and restored as %q", first, alone[0].Masked, restored)
		}
		if restored := table.Restore(reply, true); isJSON(reply) && !isJSON(restored) {
			t.Errorf("%q was restored as %q", reply, restored)
		}
		checkRestoringInPieces(t, table, reply)
		checkRestoringInPieces(t, table, texts[1].Masked+reply)
	})
}

// checkRestoringInPieces holds that no placeholder turns up in what was called safe.
func checkRestoringInPieces(t *testing.T, table *Table, reply string) {
	t.Helper()
	whole, pieces := table.Restorer(true, false), table.Restorer(true, false)
	whole.Read(reply)
	for end := range len(reply) {
		pieces.Read(reply[:end+1])
		released := text.Range{End: pieces.Safe()}
		if !slices.Equal(pieces.Within(released), whole.Within(released)) {
			t.Fatalf("%q was called safe in %q", reply[:released.End], reply)
		}
	}
}
