package runfolder

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/scorers"
)

// OtherFields stands, among a run's expectations, for all the fields that no check names.
// A user's own scorer is given them, and does not say which it reads.
const OtherFields = "*"

// OwnCheck starts the name of a case's own check among a run's expectations, since it too is what that case is held to.
const OwnCheck = "own check "

// HashedExpectations lists the expectations that each line of [InputsFile] has a hash of.
func HashedExpectations(program *engine.Program) []string {
	keys := append([]string{}, program.Set().Needs().Expectations...)
	for _, check := range program.Set().Checks() {
		if check.Cases != nil {
			keys = append(keys, OwnCheck+check.Name)
		}
	}
	isCustom := func(check scorers.CheckInfo) bool { return check.Custom }
	if !slices.ContainsFunc(program.Set().Checks(), isCustom) {
		return keys
	}
	if !slices.Contains(keys, scorers.Reference) {
		keys = append(keys, scorers.Reference)
	}
	return append(keys, OtherFields)
}

// An ExpectationHasher writes the rest of a line of [InputsFile], after the input's hash.
// It is not safe for concurrent use.
type ExpectationHasher struct {
	keys   []string
	own    map[string]map[string]string
	buffer []byte
}

// NewExpectationHasher returns one for the expectations that a program reads. Own has the hashes
// of the cases' own checks, by name and then by id.
func NewExpectationHasher(program *engine.Program, own map[string]map[string]string) *ExpectationHasher {
	return &ExpectationHasher{keys: HashedExpectations(program), own: own}
}

// NewHasherOf returns one for some expectations, of cases that have no checks of their own.
func NewHasherOf(keys []string) *ExpectationHasher { return &ExpectationHasher{keys: keys} }

// Append appends a space and a hash for each expectation, even one that the case lacks.
func (h *ExpectationHasher) Append(dst []byte, c *engine.Case) []byte {
	for _, key := range h.keys {
		name, isOwn := strings.CutPrefix(key, OwnCheck)
		switch {
		case key == OtherFields:
			h.buffer = h.appendOtherFields(h.buffer[:0], c)
		case isOwn && h.own[name] != nil:
			h.buffer = append(h.buffer[:0], h.own[name][c.ID]...)
		default:
			h.buffer = appendValues(h.buffer[:0], c.Expectations[key])
		}
		dst = strconv.AppendUint(append(dst, ' '), xxhash.Sum64(h.buffer), 16)
	}
	return dst
}

func (h *ExpectationHasher) appendOtherFields(dst []byte, c *engine.Case) []byte {
	for _, key := range slices.Sorted(maps.Keys(c.Expectations)) {
		if !slices.Contains(h.keys, key) {
			dst = appendValues(appendText(dst, key), c.Expectations[key])
		}
	}
	return dst
}

// appendValues gives the same bytes for an expectation in any format of file: 4 and "4" are one
// value to every check, and so is a list of that alone.
func appendValues(dst []byte, expectation any) []byte {
	var written string
	switch value := expectation.(type) {
	case nil:
		return dst
	case string:
		return appendText(dst, value)
	case json.RawMessage:
		written = text.View(value)
	default:
		written = jsonscan.Encode(value)
	}
	if jsonscan.First(written) != '[' {
		return appendText(dst, jsonscan.Text(written))
	}
	for _, item := range jsonscan.Items(written) {
		dst = appendItem(dst, item)
	}
	return dst
}

// appendItem ignores how an object in a list, such as an expected tool call, is laid out and escaped.
func appendItem(dst []byte, item string) []byte {
	if item[0] != '{' {
		return appendText(dst, jsonscan.Text(item))
	}
	for token := range jsonscan.Tokens(item) {
		written := item[token.Start:token.End]
		// The first byte tells the string "1" from the number.
		dst = appendText(append(dst, written[0]), jsonscan.Text(written))
	}
	return dst
}

// appendText ends the text with a byte that UTF-8 never has.
func appendText(dst []byte, s string) []byte { return append(append(dst, s...), 0xff) }

// SplitHashes returns the parts of a line of [InputsFile]. The input's is empty for a case that has none.
func SplitHashes(line string) (input string, expectations []string) {
	hashes := strings.Split(line, " ")
	return hashes[0], hashes[1:]
}

// IsAddedCheck reports whether an expectation's earlier hash is that of a case which lacked the own check of that key.
func IsAddedCheck(key, earlier string) bool {
	return strings.HasPrefix(key, OwnCheck) && earlier == strconv.FormatUint(xxhash.Sum64(nil), 16)
}
