package reading

import (
	"sort"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
)

// A Text is a text in another form, which knows where each of its bytes was written.
type Text struct {
	filter Filter
	bytes  []byte
	// edits are the places where the two differ in size, in order.
	edits    []edit
	unmapped bool
	// consumed is how much of the written text has been read, and covered how much of it the bytes stand for.
	consumed, covered int
	chars             []Char
}

type edit struct{ read, written text.Range }

// Reset begins a text, and keeps the memory of the last.
func (t *Text) Reset(form Form) {
	filter := Filter{form: form, composer: composer{t.filter.composer.cluster[:0]}, marker: marker{run: t.filter.marker.run[:0]}}
	*t = Text{filter: filter, bytes: t.bytes[:0], edits: t.edits[:0], chars: t.chars}
}

// Respell returns a whole text in another form.
func Respell(form Form, s string) string { return new(Text).Respell(form, s) }

// Respell is the function of that name, in the memory of the last text. It keeps no record of where bytes were written.
func (t *Text) Respell(form Form, s string) string {
	if settledPrefix(s, form) == len(s) {
		return s
	}
	t.Reset(form)
	if form == Unmarked && text.ValidUTF8(s) {
		t.bytes = unmarked(t.bytes, s)
		return t.Settled()
	}
	t.unmapped = true
	t.Read(s, true)
	return t.Settled()
}

// Read takes all of the written text so far. With end, nothing can follow.
func (t *Text) Read(s string, end bool) {
	for t.consumed < len(s) {
		t.step(s)
		t.copySettled(s)
	}
	if end {
		t.add(t.filter.flush(t.chars[:0]))
	}
}

func (t *Text) step(s string) {
	r, size := utf8.DecodeRuneInString(s[t.consumed:])
	t.add(t.filter.Step(t.chars[:0], r, text.Range{Start: t.consumed, End: t.consumed + size}))
	t.consumed += size
}

// copySettled passes over a run that the form does not change.
func (t *Text) copySettled(s string) {
	if t.consumed == len(s) || !t.filter.canPass(s[t.consumed]) {
		return
	}
	run := s[t.consumed:]
	run = run[:settledPrefix(run, t.filter.form)]
	last, size := utf8.DecodeLastRuneInString(run)
	if t.filter.form == Plain {
		// An accent may follow it.
		run = run[:len(run)-size]
	}
	if run == "" {
		return
	}
	t.add(t.filter.pass(t.chars[:0], last))
	if t.covered != t.consumed {
		t.noteEdit(text.Range{Start: len(t.bytes), End: len(t.bytes)}, text.Range{Start: t.consumed, End: t.consumed})
	}
	t.bytes = append(t.bytes, run...)
	t.consumed += len(run)
	t.covered = t.consumed
}

func (t *Text) add(chars []Char) {
	for _, c := range chars {
		at := len(t.bytes)
		t.bytes = utf8.AppendRune(t.bytes, c.Rune)
		read := text.Range{Start: at, End: len(t.bytes)}
		if c.Start != t.covered || read.Size() != c.Size() {
			t.noteEdit(read, c.Range)
		}
		t.covered = c.End
	}
	t.chars = chars
}

func (t *Text) noteEdit(read, written text.Range) {
	if !t.unmapped {
		t.edits = append(t.edits, edit{read, written})
	}
}

// Settled returns the text that nothing later can change. It is valid until the next Reset.
func (t *Text) Settled() string { return text.View(t.bytes) }

// Provisional is Settled with the letter that may yet get an accent. It is valid until the next Read.
func (t *Text) Provisional() string {
	cluster := t.filter.composer.cluster
	if len(cluster) != 1 {
		return t.Settled()
	}
	extended := utf8.AppendRune(t.bytes, cluster[0].Rune)
	t.bytes = extended[:len(t.bytes)]
	return text.View(extended)
}

// Waiting describes what has been read and is not yet settled.
func (t *Text) Waiting() Waiting { return t.filter.Waiting() }

// Written returns where a range of the settled text was written. It takes in what
// was dropped within the range, and not what was dropped at its ends.
func (t *Text) Written(r text.Range) text.Range {
	start := t.writtenByte(r.Start).Start
	if r.End == r.Start {
		return text.Range{Start: start, End: start}
	}
	return text.Range{Start: start, End: t.writtenByte(r.End - 1).End}
}

func (t *Text) writtenByte(offset int) text.Range {
	next := sort.Search(len(t.edits), func(i int) bool { return t.edits[i].read.Start > offset })
	if next == 0 {
		return text.Range{Start: offset, End: offset + 1}
	}
	last := t.edits[next-1]
	if offset < last.read.End {
		return last.written
	}
	offset += last.written.End - last.read.End
	return text.Range{Start: offset, End: offset + 1}
}
