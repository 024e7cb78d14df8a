package pattern

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/assay/assay/internal/core/text"
)

// firstGroupSlot is where group 1 starts among the captures.
const firstGroupSlot = 2

// maxFrames holds the stack to 256 MiB.
const maxFrames = 1 << 24

// maxKeptFrames is the largest stack that is kept for the next search.
const maxKeptFrames = 1 << 16

// A backtracker tries a program's choices in Python's order. It is not safe for
// concurrent use.
type backtracker struct {
	program  *program
	text     string
	steps    int64
	captures []int32
	stack    []frame
	memo     memo
	guide    guide
}

// A frame is a choice to come back to, or a capture to restore.
type frame struct {
	pc    int32
	pos   int32 // for a capture, the old value
	floor int32 // iRun: where the run began
	empty int32
}

// A thread is the state of one attempt.
type thread struct {
	pc  int32
	pos int
	// empty counts the innermost repeats whose current round has matched nothing yet.
	empty int32
}

const (
	failed = -1 // in place of an offset
	// Where a match may end, when that is not one exact offset.
	anywhere = -1
	onwards  = -2 // anywhere after its start
)

func (b *backtracker) each(p *Pattern, s string, starts text.Range, steps int64, yield func(Match) bool) error {
	b.program, b.text, b.steps = p.exact, s, steps
	// Groups 0 to p.groups have two slots each, and so has group 1 even if there is none.
	slots := 2*p.groups + 4
	b.captures = slices.Grow(b.captures[:0], slots)[:slots]
	b.memo.reset(b.program.memoSlots)
	b.clearCaptures()
	defer func() {
		b.text, b.stack, b.guide.dfa = "", b.stack[:0], nil
		if cap(b.stack) > maxKeptFrames {
			b.stack = nil
		}
	}()
	if len(s) >= math.MaxInt32 {
		return ErrMemory
	}
	ending := anywhere
	for start := starts.Start; start < starts.End; {
		b.memo.dropBefore(start)
		end := b.run(b.program.start, start, ending)
		switch {
		case b.memo.overflow || len(b.stack) >= maxFrames:
			return ErrMemory
		case b.steps < 0:
			return ErrSteps
		case end == failed && b.program.anchored:
			return nil
		case end == failed:
			start = b.nextStart(start)
			ending = anywhere
			continue
		}
		m := Match{Whole: text.Range{Start: start, End: end}, Group: text.Range{Start: -1, End: -1}}
		if from, to, ok := b.group(firstGroupSlot); ok {
			m.Group = text.Range{Start: from, End: to}
		}
		if !yield(m) {
			return nil
		}
		// After an empty match Python looks for a longer one at the same place.
		ending = anywhere
		if end == start {
			ending = onwards
		}
		// The choices on the winning path were tried but did not fail.
		b.memo.forget(end)
		b.clearCaptures()
		b.stack = b.stack[:0]
		start = end
	}
	return nil
}

// nextStart returns the first offset after pos at which a match could begin.
func (b *backtracker) nextStart(pos int) int {
	_, size := utf8.DecodeRuneInString(b.text[pos:])
	pos += max(size, 1)
	if b.guide.dfa != nil && pos < len(b.text) {
		pos = b.guide.next(b.text, pos)
		if pos == math.MaxInt {
			return pos
		}
	}
	return skipTo(&b.program.canStart, b.text, pos)
}

func (b *backtracker) clearCaptures() {
	for i := range b.captures {
		b.captures[i] = -1
	}
}

func (b *backtracker) group(slot int32) (start, end int, ok bool) {
	start, end = int(b.captures[slot]), int(b.captures[slot+1])
	return start, end, start >= 0 && end >= start
}

// run returns the end of the first match of the code at pc from start, or failed.
// On success it leaves its frames on the stack.
func (b *backtracker) run(pc int32, start, ending int) int {
	code, s, base := b.program.code, b.text, len(b.stack)
	t := thread{pc: pc, pos: start}
	for {
		in := &code[t.pc]
		next, pos := in.next, t.pos
		b.steps--
		switch in.op {
		case iAccept:
			if ending == anywhere || ending == pos || ending == onwards && pos > start {
				return pos
			}
			pos = failed
		case iChar:
			if size := in.set.sizeAt(s, pos); size > 0 {
				pos += size
			} else {
				pos = failed
			}
		case iSplit:
			next, pos = b.split(in, t)
		case iRun:
			pos = b.takeRun(in, t)
		case iAssert:
			if !in.assertion.holdsAt(s, pos) {
				pos = failed
			}
		case iSave, iForget:
			b.push(frame{pc: t.pc, pos: b.captures[in.arg]})
			b.captures[in.arg] = int32(pos)
			if in.op == iForget {
				b.captures[in.arg] = -1
			}
		case iEnter:
			t.empty++
		case iLeave:
			if t.empty > 0 {
				t.empty--
				next = in.alt
			}
		case iLook:
			if b.look(in, pos) == in.node.negated {
				pos = failed
			}
		case iAtomic:
			pos = b.once(in.alt, pos, anywhere)
		case iBackref:
			pos = b.backref(in, pos)
		case iCondition:
			if _, _, ok := b.group(in.arg); !ok {
				next = in.alt
			}
		}
		switch {
		case b.steps < 0 || len(b.stack) >= maxFrames:
			return failed
		case pos == failed:
			t = b.retreat(base)
			if t.pos == failed {
				return failed
			}
		case pos != t.pos:
			t = thread{pc: next, pos: pos}
		default:
			t.pc = next
		}
	}
}

// wasTried reports whether the thread's choice has been made before, and notes that it now has.
func (b *backtracker) wasTried(in *instruction, t thread) bool {
	return in.memo != noMemo && b.memo.tried(in.memo+t.empty, t.pos)
}

// split takes the first way that the next character allows, and keeps the other for later if it allows both.
func (b *backtracker) split(in *instruction, t thread) (next int32, pos int) {
	code := b.program.code
	switch {
	case b.wasTried(in, t):
		return in.next, failed
	case !code[in.next].mayPass(b.text, t.pos):
		return in.alt, t.pos
	case code[in.alt].mayPass(b.text, t.pos):
		b.push(frame{pc: t.pc, pos: int32(t.pos), empty: t.empty})
	}
	return in.next, t.pos
}

// takeRun takes as many characters as it can, and keeps the shorter runs for later.
func (b *backtracker) takeRun(in *instruction, t thread) int {
	if b.wasTried(in, t) {
		return failed
	}
	// An unbounded run also tries every end that a run from further on would, so
	// it marks each place that it passes, and stops at one that is marked.
	marks := in.memo != noMemo && in.arg == unbounded
	pos := t.pos
	for left := in.arg; left > 0; left-- {
		size := in.set.sizeAt(b.text, pos)
		if size == 0 || marks && b.memo.tried(in.memo, pos+size) {
			break
		}
		pos += size
	}
	b.steps -= int64(pos - t.pos)
	if pos > t.pos {
		b.push(frame{pc: t.pc, pos: int32(pos), floor: int32(t.pos), empty: t.empty})
	}
	return pos
}

// push grows the stack in big strides: append's small ones spend longer copying than matching.
func (b *backtracker) push(f frame) {
	if len(b.stack) == cap(b.stack) {
		size := min(max(16*len(b.stack), 256), maxFrames)
		b.stack = append(make([]frame, 0, size), b.stack...)
	}
	b.stack = append(b.stack, f)
}

// retreat returns the latest untried choice above base, undoing captures on the way.
func (b *backtracker) retreat(base int) thread {
	for len(b.stack) > base {
		top := len(b.stack) - 1
		f := b.stack[top]
		switch in := &b.program.code[f.pc]; in.op {
		case iSplit:
			b.stack = b.stack[:top]
			return thread{in.alt, int(f.pos), f.empty}
		case iRun:
			_, size := utf8.DecodeLastRuneInString(b.text[f.floor:f.pos])
			f.pos -= int32(size)
			if f.pos > f.floor {
				b.stack[top].pos = f.pos
				return thread{in.next, int(f.pos), 0}
			}
			b.stack = b.stack[:top]
			return thread{in.next, int(f.pos), f.empty}
		default:
			b.captures[in.arg] = f.pos
			b.stack = b.stack[:top]
		}
	}
	return thread{pos: failed}
}

// once runs a body, and drops its untried choices but not the means to undo its captures.
func (b *backtracker) once(pc int32, start, ending int) int {
	base := len(b.stack)
	end := b.run(pc, start, ending)
	if len(b.stack) >= maxFrames {
		return failed
	}
	kept := b.stack[:base]
	for _, f := range b.stack[base:] {
		if op := b.program.code[f.pc].op; op == iSave || op == iForget {
			kept = append(kept, f)
		}
	}
	b.stack = kept
	return end
}

func (b *backtracker) look(in *instruction, pos int) bool {
	if !in.node.behind {
		return b.once(in.alt, pos, anywhere) != failed
	}
	for width, start := 0, pos; width <= in.node.max && b.steps >= 0; width++ {
		if width >= in.node.min && b.once(in.alt, start, pos) != failed {
			return true
		}
		if start == 0 {
			break
		}
		_, size := utf8.DecodeLastRuneInString(b.text[:start])
		start -= size
		b.steps--
	}
	return false
}

// backref matches a group's text once more.
func (b *backtracker) backref(in *instruction, pos int) int {
	start, end, ok := b.group(in.arg)
	if !ok {
		return failed
	}
	want, lower := b.text[start:end], in.node.lower
	if lower == nil {
		if want != "" && (len(b.text)-pos < len(want) || b.text[pos] != want[0]) {
			return failed
		}
		b.steps -= int64(len(want) / 64)
		if !strings.HasPrefix(b.text[pos:], want) {
			return failed
		}
		return pos + len(want)
	}
	for _, w := range want {
		r, size := utf8.DecodeRuneInString(b.text[pos:])
		b.steps--
		if size == 0 || lower(r) != lower(w) {
			return failed
		}
		pos += size
	}
	return pos
}
