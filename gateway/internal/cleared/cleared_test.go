package cleared

import (
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/assay/assay/internal/run/transaction"
)

func newTable(t *testing.T) *Table {
	counter := prometheus.NewCounter(prometheus.CounterOpts{Name: "unread"})
	table, err := New(counter, counter)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func (t *Table) digest(text string) transaction.Digest {
	return transaction.Digest(t.AppendDigest(nil, text))
}

func TestADigestIsOfEveryByteAndOneTablesOwn(t *testing.T) {
	table := newTable(t)
	seen := map[transaction.Digest]bool{newTable(t).digest(""): true}
	for size := range 300 {
		for _, text := range []string{strings.Repeat("\x00", size), strings.Repeat("\x00", size) + "a", "b" + strings.Repeat("\x00", size)} {
			if seen[table.digest(text)] {
				t.Fatalf("%q shares its digest", text)
			}
			seen[table.digest(text)] = true
		}
	}
}

func TestAFullTableForgetsWhatIsUnused(t *testing.T) {
	table := newTable(t)
	used, unused := table.digest("used"), table.digest("unused")
	copy(unused[:4], used[:])
	table.Add(used)
	table.Add(unused)
	for i := range bucketSize {
		neighbour := table.digest(strconv.Itoa(i))
		copy(neighbour[:4], used[:])
		if table.Has(neighbour) || !table.Has(used) {
			t.Fatal("wrong after", i)
		}
		table.Add(neighbour)
	}
	if table.Has(unused) {
		t.Error("the bucket has grown")
	}
}
