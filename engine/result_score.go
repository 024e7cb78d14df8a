package engine

import (
	"math"
	"strconv"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/overlap"
	"github.com/assay/assay/scorers"
)

// appendScore appends the members of a verdict that has a score or a label.
func appendScore(dst []byte, v *Verdict) []byte {
	if v.Score != nil {
		dst = appendFloat(append(dst, `,"score":`...), *v.Score)
	}
	if v.Label != "" {
		dst = appendText(dst, `,"label":`, v.Label)
	}
	if v.Basis == nil {
		return dst
	}
	if v.Basis.Expected != "" {
		dst = appendText(dst, `,"expected":`, v.Basis.Expected)
	}
	dst = appendCounts(dst, `,"bleu_counts":[`, v.Basis.BLEU)
	return appendCounts(dst, `,"chrf_counts":[`, v.Basis.ChrF)
}

// appendFloat writes the fewest digits that read back as the same number.
func appendFloat(dst []byte, x float64) []byte {
	const leastPlain, mostPlain = 1e-6, 1e21 // as JavaScript has them
	if size := math.Abs(x); size != 0 && (size < leastPlain || size >= mostPlain) {
		return append(dst, jsonscan.Encode(x)...)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, 64)
}

func appendCounts(dst []byte, opening string, counts []int64) []byte {
	if len(counts) == 0 {
		return dst
	}
	dst = append(dst, opening...)
	for i, count := range counts {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = strconv.AppendInt(dst, count, 10)
	}
	return append(dst, ']')
}

// scoreMember reads a member that appendScore writes, and passes over any other.
func (p *resultParser) scoreMember(v *Verdict, key, raw string) {
	basis := func() *scorers.Basis {
		if v.Basis == nil {
			v.Basis = &scorers.Basis{}
		}
		return v.Basis
	}
	switch key {
	case "score":
		score, err := strconv.ParseFloat(raw, 64)
		if err != nil {
			p.malformed = true
			return
		}
		v.Score = &score
	case "label":
		v.Label = p.text(raw)
	case "expected":
		basis().Expected = p.text(raw)
	case "bleu_counts":
		basis().BLEU = p.counts(raw, len(overlap.BLEUCounts{}))
	case "chrf_counts":
		basis().ChrF = p.counts(raw, len(overlap.ChrFCounts{}))
	}
}

func (p *resultParser) counts(list string, length int) []int64 {
	counts := make([]int64, 0, length)
	if list[0] != '[' {
		p.malformed = true
		return nil
	}
	for _, raw := range jsonscan.Items(list) {
		count := p.number(raw)
		if count > overlap.MaxTokens {
			p.malformed = true
		}
		counts = append(counts, int64(count))
	}
	if len(counts) != length {
		p.malformed = true
	}
	return counts
}
