package compare

// A Kind says what became of a case from run A to run B.
type Kind string

// A case that both regressed and improved has regressed.
const (
	// Regressed is for a pass that became a fail, in any check or for the whole case.
	Regressed Kind = "regressed"
	// NewFailure is for a case that fails in B, and that A lacks or did not decide.
	NewFailure Kind = "new_failure"
	// Undecided is for an error in either run.
	Undecided Kind = "undecided"
	// OtherInput is for an id that stands for different cases in the two runs.
	OtherInput Kind = "other_input"
	Removed    Kind = "removed"
	Improved   Kind = "improved"
	Added      Kind = "added"
	Unchanged  Kind = "unchanged"
)

// Kinds is in the order in which cases are listed.
var Kinds = []Kind{Regressed, NewFailure, Undecided, OtherInput, Removed, Improved, Added, Unchanged}

// Absent is the number of a case in a run that lacks it.
const Absent = -1

// A Case has its number among each run's results, from 0.
type Case struct {
	A, B int32
	Kind Kind
}

func (c *Comparison) list(paired Case) {
	if c.options.ListCases {
		c.Cases = append(c.Cases, paired)
	}
}

func (c *Comparison) sortCases() {
	sorted := make([]Case, 0, len(c.Cases))
	for _, kind := range Kinds {
		for _, paired := range c.Cases {
			if paired.Kind == kind {
				sorted = append(sorted, paired)
			}
		}
	}
	c.Cases = sorted
}

// Reason says why the comparison has its State.
func (c *Comparison) Reason() string {
	_, reason := c.verdict()
	return reason
}

// CheckNames lists the checks that both runs have, in A's order.
func (c *Comparison) CheckNames() []string {
	names := []string{}
	for _, check := range c.checks {
		names = append(names, check.name)
	}
	return names
}
