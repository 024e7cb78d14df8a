package transaction

import (
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// What a transaction's work costs in memory, in bytes. These were measured, and
// the overload benchmark holds them against a real cap.
const (
	// A text is copied, is folded and normalised to be searched, and is copied again to be redacted.
	costOfTextByte = 5
	// A text that is kept after its call is searched or encoded once more.
	costOfKeptByte = 3
	// A JSON value has a place on the decoder's tape, and may become a text.
	costOfJSONValue = 200
	// A section has its place in the request and in the decision, whether or not it is read.
	costOfOutline = 512
	// Each string of a section or a choice has its own place in the checks' workspace.
	costOfString = 1536
	costOfChoice = 2 << 10
	// A text that is still arriving has the state of each search, and more of it where escapes are followed too.
	costOfSearch            = 2560
	costOfSearchWithEscapes = 3 * costOfSearch
	costOfPiece             = 64
	costOfHeldEvent         = 24
	// A hit is a span, a redaction, and the copies made in merging them.
	costOfHit = 350
)

const (
	// largeDocument is the size from which reading a document is reserved for beforehand.
	largeDocument = 64 << 10
	// maxJSONValues is where the decoder gives up.
	maxJSONValues = 1 << 21
)

type memoryUse struct {
	// request is what is kept of the request.
	request int
	// reserved is what the host has granted.
	reserved          int
	readLargeDocument bool
}

// reserve makes room for all that is held now, and for extra bytes that are about to be.
func (t *Transaction) reserve(extra int) *Refusal {
	need := t.memory.request + t.reply.cost() + t.stream.cost() + extra
	fits := need <= t.memory.reserved
	if fits && t.memory.reserved-need < largeDocument+need/4 {
		return nil
	}
	// A little more than is needed spares the host a call for each event.
	need += min(need/8, 1<<20)
	if refusal := t.host.Reserve(need); refusal != nil {
		return refusal
	}
	t.memory.reserved = need
	return nil
}

// reserveToRead makes room to decode a document whose text is then kept.
func (t *Transaction) reserveToRead(document string) *Refusal {
	if len(document) < largeDocument {
		return nil
	}
	t.memory.readLargeDocument = true
	// No fewer than the decoder will find: each is a string or a container, or has a key.
	values := strings.Count(document, `"`)/2 + strings.Count(document, "[") + strings.Count(document, "{")
	// Escaped quotes are slow to count, and matter only where there are a great many.
	if costOfJSONValue*values > costOfTextByte*len(document) {
		values -= strings.Count(document, `\"`) / 2
	}
	return t.reserve(2*len(document) + costOfJSONValue*min(values, maxJSONValues))
}

// costOfRequest takes the cost of each byte of the request's text.
func costOfRequest(request wire.Request, costOfByte int) (bytes int) {
	for i := range request.Sections {
		bytes += costOfOutline + costOfSection(&request.Sections[i], costOfByte)
	}
	return bytes
}

func costOfSection(section *wire.Section, costOfByte int) int {
	bytes := costOfString * (len(section.Texts) - 1)
	for i := range section.Texts {
		bytes += costOfByte * len(section.Texts[i].Text)
	}
	return bytes
}

// hitWindow is little enough text that its hits need no room to be made for them.
const hitWindow = 16 << 10

// A hitCounter says about how many redactions some text will need, before a guard
// gathers them all at once. In text that is dense with them, they take far more memory than it does.
type hitCounter struct {
	window []byte
	hits   int
}

func (c *hitCounter) add(checks *scorers.Set, s string) {
	for s != "" {
		size := min(len(s), hitWindow-len(c.window))
		for size < len(s) && !utf8.RuneStart(s[size]) {
			size++
		}
		c.window, s = append(c.window, s[:size]...), s[size:]
		if len(c.window) < hitWindow {
			return
		}
		c.hits += countHits(checks, text.View(c.window))
		c.window = c.window[:0]
	}
}

func (c *hitCounter) cost() int { return costOfHit * c.hits }
