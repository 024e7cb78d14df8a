// Package problem describes mistakes in a suite: where, what, and how to fix them.
package problem

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/core/text"
)

// Codes are stable: programs may branch on them.
const (
	Syntax      = "syntax"
	UnknownKey  = "unknown_key"
	UnknownType = "unknown_type"
	RepeatedKey = "repeated_key"
	WrongType   = "wrong_type"
	Missing     = "missing"
	Empty       = "empty"
	Conflict    = "conflict"
	BadValue    = "bad_value"
	BadName     = "bad_name"
	BadPattern  = "bad_pattern"
	BadSchema   = "bad_schema"
)

// A Problem is one mistake in a suite.
type Problem struct {
	File         string // empty for a suite built in Go
	Line, Column int    // from 1; 0 where unknown
	Path         string // the setting, as in checks.0.values.2
	Code         string
	Message      string
	Hint         string
}

func (p Problem) String() string {
	where := p.File
	if p.Line > 0 {
		where += fmt.Sprintf(":%d:%d", p.Line, p.Column)
	} else if where == "" {
		where = p.Path
	}
	s := fmt.Sprintf("%s [%s]", p.Message, p.Code)
	if where != "" {
		s = where + ": " + s
	}
	if p.Hint != "" {
		s += "\n  " + p.Hint
	}
	return s
}

// A List is every mistake in a suite.
type List []Problem

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, p := range l {
		lines[i] = p.String()
	}
	return strings.Join(lines, "\n")
}

// Add records a mistake in the setting at path.
func (l *List) Add(path, code, message, hint string) {
	*l = append(*l, Problem{Path: path, Code: code, Message: message, Hint: hint})
}

// Err returns l as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// Join extends a path by a key or an index.
func Join[Step string | int](path string, step Step) string {
	return strings.TrimPrefix(fmt.Sprint(path, ".", step), ".")
}

// Suggest returns the hint for a word that is none of the known ones.
func Suggest(word string, known []string) string {
	if closest := text.Closest(word, known); closest != "" {
		return "did you mean " + strconv.Quote(closest) + "?"
	}
	return "use one of: " + strings.Join(known, ", ")
}
