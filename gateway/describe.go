package gateway

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/assay/assay/gateway/internal/carrier"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/run/transaction"
	"github.com/assay/assay/scorers"
)

// describe tells the operator what a suite checks, and where its calls go.
func describe(suite *carrier.Suite, out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "suite %s\ncheck\tstage\taction\t\n", suite.Hash)
	for _, c := range suite.Policy.Checks {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", c.Name, c.Stage, c.Action, strings.Join(notesOn(&c), "; "))
	}
	for paths, destination := range suite.Upstreams.Destinations() {
		fmt.Fprintf(w, "%s goes to %s\n", paths, destination)
	}
	return w.Flush()
}

func notesOn(c *scorers.CheckInfo) (notes []string) {
	for _, field := range c.CallFields {
		if field == traffic.ModelField || field == traffic.PathField || strings.HasPrefix(field, traffic.HeaderPrefix) {
			notes = append(notes, "chosen by "+field)
		} else {
			notes = append(notes, fmt.Sprintf("%q leaves no call out, since calls have only model, path and header.NAME", field))
		}
	}
	switch {
	case c.Sample < 1:
		notes = append(notes, fmt.Sprintf("on %g%% of calls", 100*c.Sample))
	case transaction.Holds(c) && c.Tools:
		notes = append(notes, "holds a stream's tool calls until it ends")
	case transaction.Holds(c):
		notes = append(notes, "holds a stream until it ends")
	}
	return notes
}
