package jsonscan

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/assay/assay/internal/core/vector"
	"github.com/assay/assay/internal/testing/pieces"
)

var stringPieces = []string{
	"seventeen letters", "x", "n", "é", `\n`, `\\`, `\"`, `\/`, `\b`, `\f`, `\r`, `\t`, `\u00e9`, `\ud83d\ude00`, `\ud83d`,
	`\`, `"`, `\x`, `\u12`, "\n", "\x00", "\x1f", "\x7f", "\xa2", "\xdc", "\\\xee", "\\\x00",
}

func FuzzStringsAreReadAlikeWithAndWithoutKernels(f *testing.F) {
	type reading struct {
		decoded          string
		decodedTo, endAt int
		fault            Fault
	}
	read := func(s string) (r reading) {
		decoded, decodedTo := appendDecoded([]byte("kept"), s, 1)
		r.decoded, r.decodedTo = string(decoded), decodedTo
		r.endAt, r.fault = stringEnd(s, 0)
		return r
	}
	pieces.Fuzz(f, stringPieces, 100, func(t *testing.T, content string) {
		for _, s := range []string{`"` + content, `"` + content + `"`} {
			got := read(s)
			var want reading
			vector.Portably(func() { want = read(s) })
			if got != want {
				t.Fatalf("%+q: got %+v, want %+v", s, got, want)
			}
		}
	})
}

func FuzzAWrittenStringReadsBack(f *testing.F) {
	pieces.Fuzz(f, stringPieces, 6, func(t *testing.T, s string) {
		written := AppendString(nil, s)
		var got string
		if err := json.Unmarshal(written, &got); err != nil || got != strings.ToValidUTF8(s, "\ufffd") || !Valid(string(written)) {
			t.Fatalf("%+q was written as %+q: %v", s, written, err)
		}
	})
}
