package pattern

import (
	"math"
	"unicode/utf8"
)

// asciiBits has a bit for each ASCII character.
type asciiBits [2]uint64

var allASCII = asciiBits{math.MaxUint64, math.MaxUint64}

func (a asciiBits) or(b asciiBits) asciiBits { return asciiBits{a[0] | b[0], a[1] | b[1]} }

// findFirsts narrows each instruction's first characters down from all of them, so that it never has too few.
// An instruction comes after those that it leads to, but for the split of a loop, which needs the second pass.
func (p *program) findFirsts() {
	for pc := range p.code {
		p.code[pc].first = allASCII
	}
	for range 2 {
		for pc := range p.code {
			p.code[pc].first = p.firstOf(&p.code[pc])
		}
	}
}

func (p *program) firstOf(in *instruction) asciiBits {
	switch in.op {
	case iAccept, iBackref, iAtomic:
		return allASCII
	case iChar:
		return in.set.ascii
	case iRun:
		return p.code[in.next].first.or(in.set.ascii)
	case iSplit, iLeave, iCondition:
		return p.code[in.next].first.or(p.code[in.alt].first)
	default:
		return p.code[in.next].first
	}
}

// mayPass reports false where the character at pos shows that the code from the instruction on would fail.
func (in *instruction) mayPass(s string, pos int) bool {
	if pos >= len(s) || s[pos] >= utf8.RuneSelf {
		return true
	}
	return in.first[s[pos]/64]>>(s[pos]%64)&1 != 0
}
