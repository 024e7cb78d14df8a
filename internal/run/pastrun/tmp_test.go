package pastrun

import (
	"github.com/assay/assay/internal/results/caseindex"
	"testing"
)

func BenchmarkS(b *testing.B) {
	r, err := Open("/tmp/review18/std/results", Options{})
	if err != nil {
		b.Fatal(err)
	}
	r.Describe()
	r.Find(b.Context(), caseindex.Query{})
	for b.Loop() {
		r.Search(b.Context(), "no such phrase", make([]bool, 100000))
	}
}
