// Package rowhash identifies a row of a file by its content.
//
// A run records the hash of each row that it grades. So its results can be shown beside the very
// text that they are about, wherever that has moved, and beside no other.
package rowhash

import (
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/cases"
)

// Separator joins the hashes of one case's rows.
const Separator = "+"

// A Hasher is for the rows of one file. It is safe for concurrent use.
type Hasher struct {
	// meaning is a hash of the fields and the header, under which the same row may be another case.
	meaning uint64
	isTable bool
}

// New returns one for a file that is read under a suite's fields.
func New(reader *cases.Reader, fields map[string]string) Hasher {
	meaning := strings.Join(reader.Header(), "\n")
	if len(fields) > 0 {
		meaning += jsonscan.Encode(fields)
	}
	return Hasher{xxh3.HashString(meaning), reader.Header() != nil}
}

// Of returns the hash of a row's text.
func (h Hasher) Of(row string) uint64 {
	if !h.isTable {
		row = strings.TrimSpace(row) // a checkout may change the ends of lines
	}
	return xxh3.HashString(row) ^ h.meaning
}

// Append appends a hash as a run's folder has it.
func Append(dst []byte, hash uint64) []byte { return strconv.AppendUint(dst, hash, 16) }

// AppendParsed appends the hashes of one case's rows, less any that cannot be read.
func AppendParsed(dst []uint64, line string) []uint64 {
	for written := range strings.SplitSeq(line, Separator) {
		if hash, err := strconv.ParseUint(written, 16, 64); err == nil {
			dst = append(dst, hash)
		}
	}
	return dst
}
