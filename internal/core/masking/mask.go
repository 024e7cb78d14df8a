package masking

import (
	"cmp"
	"slices"
	"strings"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/literal"
	"github.com/assay/assay/internal/core/sensitive"
	"github.com/assay/assay/internal/core/text"
)

// A Hit is where a check found a value.
type Hit struct {
	text.Range
	Check string
	// Kind is a detector's word for the value, or "".
	Kind string
	// Whole is set on each part of a value that lies across several texts, and Continues on all but the first.
	Whole     string
	Continues bool
}

// A Text is one string of a request.
type Text struct {
	Content string
	Hits    []Hit
	// Turn counts the times that the speaker has changed, from or to the model.
	Turn     int
	FromUser bool
	// OnlyHits is set where a value is not to be masked just because it was found elsewhere.
	OnlyHits bool

	// Masked is what may be sent. MaskedBy names a check that changed it, if one did.
	Masked, MaskedBy string
	// HasNewValue is set where it holds a value that no earlier turn did.
	HasNewValue bool
}

// A sighting is the first of one spelling of a value.
type sighting struct {
	kind, check string
	turn        int
}

// A Masker masks one request.
type Masker struct {
	texts []Text
	// spellings are all that the checks found, and sightings has the first of each.
	spellings []string
	sightings []sighting
	locator   literal.Locator

	numbering  numbering
	byIdentity map[string]*value
	table      *Table
}

// NewMasker takes a request's texts, in the order of their turns.
//
// A check can need the words around a value, such as "phone:", which the model or a tool may
// leave out when it repeats it. So what is found once is looked for in that turn and every later one.
func NewMasker(texts []Text) *Masker {
	m := &Masker{
		texts:      texts,
		numbering:  numbering{last: map[string]int{}, huge: map[string]bool{}},
		byIdentity: map[string]*value{},
		table:      &Table{byPlaceholder: map[string]*value{}},
	}
	seen := map[string]bool{}
	for i := range texts {
		t := &texts[i]
		t.Hits = joinOverlapping(t.Hits)
		if t.Hits == nil {
			continue
		}
		rewrite(t.Content, t.Hits, 0, func(s string, hits []Hit) string {
			for _, hit := range hits {
				if spelling := hit.spellingIn(s); !seen[spelling] {
					seen[spelling] = true
					m.spellings = append(m.spellings, spelling)
					m.sightings = append(m.sightings, sighting{hit.Kind, hit.Check, t.Turn})
				}
			}
			return s
		})
	}
	return m
}

func (h Hit) spellingIn(s string) string { return cmp.Or(h.Whole, s[h.Start:h.End]) }

// Cost returns about how many bytes [Masker.Mask] will take to search for the values.
func (m *Masker) Cost() int {
	const costOfNode, costOfRow, largestTable = 64, 400, 4 << 20
	bytes := 0
	for _, spelling := range m.spellings {
		bytes += len(spelling)
	}
	return costOfNode*bytes + min(costOfRow*bytes, largestTable)
}

// Mask sets each text's results. No placeholder is given out that is in the reserved texts.
func (m *Masker) Mask(reserved []string) *Table {
	m.locator = literal.NewLocator(m.spellings)
	for _, s := range reserved {
		m.numbering.passThoseIn(s)
	}
	// A later turn cannot be looked at, since the earlier ones have been sent without it.
	passed := 0
	for i := range m.texts {
		t := &m.texts[i]
		for ; passed < len(m.texts) && m.texts[passed].Turn == t.Turn; passed++ {
			m.numbering.passThoseIn(speltOut(m.texts[passed].Content))
		}
		t.Masked = rewrite(t.Content, t.Hits, 0, func(s string, hits []Hit) string { return m.replace(t, s, hits) })
	}
	return m.table
}

// speltOut undoes a text's escapes where one of them could be part of a placeholder, which is ASCII.
func speltOut(s string) string {
	if literal.Index(s, `\u00`) < 0 {
		return s
	}
	return jsonscan.Unescape(s)
}

// replace masks a string that lies within a text.
func (m *Masker) replace(t *Text, s string, hits []Hit) string {
	if !t.OnlyHits {
		hits = joinOverlapping(m.appendKnown(slices.Clip(hits), s, t.Turn))
	}
	if len(hits) == 0 {
		return s
	}
	var masked strings.Builder
	at := 0
	for _, hit := range hits {
		v := m.valueOf(hit.Kind, hit.spellingIn(s), t.Turn)
		v.fromUser = v.fromUser || t.FromUser
		t.MaskedBy = cmp.Or(t.MaskedBy, hit.Check)
		t.HasNewValue = t.HasNewValue || v.turn == t.Turn
		masked.WriteString(s[at:hit.Start])
		if !hit.Continues {
			masked.WriteString(v.placeholder)
		}
		at = hit.End
	}
	masked.WriteString(s[at:])
	return masked.String()
}

// appendKnown adds the places of values that were found in the turn or before it.
func (m *Masker) appendKnown(hits []Hit, s string, turn int) []Hit {
	m.locator.Offer(s, func(i int, at text.Range) bool {
		first := m.sightings[i]
		if first.turn > turn || isInsideWord(s, at.Start) || isInsideWord(s, at.End) {
			return false
		}
		hits = append(hits, Hit{Range: at, Kind: first.kind, Check: first.check})
		return true
	})
	return hits
}

// isInsideWord reports whether an offset lies between two letters, or two digits.
func isInsideWord(s string, offset int) bool {
	if offset == 0 || offset == len(s) {
		return false
	}
	before, after := s[offset-1], s[offset]
	return isLetter(before) && isLetter(after) || text.IsASCIIDigit(before) && text.IsASCIIDigit(after)
}

func isLetter(c byte) bool { return 'a' <= text.Lower(c) && text.Lower(c) <= 'z' }

func (m *Masker) valueOf(kind, spelling string, turn int) *value {
	// One value can be of two kinds in two places, so its kind is no part of its identity.
	id := sensitive.Identity(kind, spelling)
	v := m.byIdentity[id]
	if v == nil {
		v = &value{spelling: strings.Clone(spelling), placeholder: m.numbering.next(kind), turn: turn}
		m.byIdentity[id], m.table.byPlaceholder[v.placeholder] = v, v
		m.table.Bytes += costOfValue + len(spelling)
	}
	return v
}

// joinOverlapping sorts the hits. Where some overlap, the earliest and longest says what they are.
func joinOverlapping(hits []Hit) []Hit {
	hits = slices.Clone(hits)
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	joined := hits[:0]
	for _, hit := range hits {
		last := len(joined) - 1
		switch {
		case last < 0 || hit.Start >= joined[last].End:
			joined = append(joined, hit)
		case hit.End > joined[last].End:
			joined[last].End = hit.End
		}
	}
	return joined
}
