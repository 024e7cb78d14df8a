package compare

import (
	"fmt"
	"maps"
	"slices"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/runfolder"
)

// Variants compares variant B of a run with its variant A.
func Variants(path, a, b string, options Options) (*Comparison, error) {
	if a == b {
		return nil, fmt.Errorf("both variants are %q; name two", a)
	}
	part, err := runfolder.Open(path)
	if err != nil {
		return nil, err
	}
	return Sides(Side{part, a, part.Each}, Side{part, b, part.Each}, options)
}

func (r *run) noSuchVariant() error {
	if len(r.variants) == 0 {
		return fmt.Errorf("%s has no variants; to compare two runs, name both folders and leave out --variants", r.Path)
	}
	return fmt.Errorf("%s has no variant %q; it has: %s", r.Path, r.only, report.Some(slices.Sorted(maps.Keys(r.variants))))
}

// summaries returns what the gates apply to: each variant by name, or else the whole side under "".
func (r *run) summaries() map[string]*engine.Variant {
	switch s := r.Summary; {
	case s == nil:
		return nil
	case s.Variants == nil:
		return map[string]*engine.Variant{"": {State: s.State, Group: engine.Group{Counts: s.Counts, Checks: s.Checks}, Gates: s.Gates}}
	case r.only != "":
		return map[string]*engine.Variant{"": s.Variants[r.only]}
	}
	return r.Summary.Variants
}

// variantChanges returns one variant's own changes, of whole cases and then of each check.
// They are tested apart, so that one variant's gain cannot hide another's drop.
func (c *Comparison) variantChanges(name string) []*Change {
	if c.ofVariants[name] == nil {
		for range 1 + len(c.checks) {
			c.ofVariants[name] = append(c.ofVariants[name], newChange())
		}
		if c.Variants == nil {
			c.Variants = map[string]*Change{}
		}
		c.Variants[name] = c.ofVariants[name][0]
	}
	return c.ofVariants[name]
}

func (c *Comparison) addToVariant(before, after *outcome) {
	changes := c.variantChanges(before.variant)
	changes[0].add(before.id, before.status, after.status)
	for i, check := range c.checks {
		changes[1+i].add(before.id, before.verdicts[check.inA], after.verdicts[check.inB])
	}
}

// changes lists every one that is tested.
func (c *Comparison) changes() []*Change {
	all := slices.AppendSeq([]*Change{&c.Change}, maps.Values(c.Checks))
	for _, own := range c.ofVariants {
		all = append(all, own...)
	}
	return all
}
