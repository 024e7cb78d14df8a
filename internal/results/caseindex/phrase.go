package caseindex

import (
	"github.com/assay/assay/internal/core/literal"
	"github.com/assay/assay/internal/core/text"
)

// A Phrase finds a search's text, whatever its letter case. Each goroutine needs its own.
type Phrase struct {
	folded string
	buffer []byte
}

// NewPhrase returns the phrase of a query's Search.
func NewPhrase(search string) *Phrase { return &Phrase{folded: string(text.AppendFold(nil, search))} }

// In reports whether a text holds the phrase.
func (p *Phrase) In(s string) bool {
	p.buffer = text.AppendFold(p.buffer[:0], s)
	return literal.Index(text.View(p.buffer), p.folded) >= 0
}
