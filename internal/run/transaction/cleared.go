package transaction

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/text"
	"github.com/assay/assay/internal/core/traffic"
	"github.com/assay/assay/internal/provider/wire"
	"github.com/assay/assay/scorers"
)

// A Digest stands for a text, and tells nothing of it.
type Digest [16]byte

// Cleared remembers the sections of requests in which one program's searches found nothing, so that a history is
// not searched again on each turn. It may forget any. It must be safe for concurrent use.
type Cleared interface {
	// AppendDigest appends a [Digest]. No one outside the process may be able to find two texts that share one.
	AppendDigest(dst []byte, text string) []byte
	Has(Digest) bool
	Add(Digest)
}

// Recall lets the call use and add to what is cleared, which must serve one program alone. Only calls of one tenant
// share any of it, since a quick answer shows that a message was sent before. Call it before [Transaction.Request].
func (t *Transaction) Recall(cleared Cleared, tenant string) {
	d := t.decision
	d.cleared = cleared
	d.scratch = cleared.AppendDigest(d.scratch[:0], tenant)
	d.tenant = Digest(d.scratch)
}

// searches are the checks of a group that only look for what must not be said, and so have one verdict on all clean text.
type searches struct {
	*checkGroup
	// others are the rest of the group. They are scored on every call, since a plug-in may not say the same twice.
	others *checkGroup
	// name tells them from every other choice of the program's checks.
	name []byte
	// onNothing has their verdicts on an empty section, by its role.
	onNothing func() map[string][]engine.Verdict
}

func newSearches(checks *checkGroup) *searches {
	s := &searches{
		checkGroup: newCheckGroup(checks.Set, traffic.Request, func(c scorers.CheckInfo) bool { return c.Streams }),
		others:     newCheckGroup(checks.Set, traffic.Request, func(c scorers.CheckInfo) bool { return !c.Streams }),
	}
	for _, place := range s.places {
		s.name = binary.AppendUvarint(s.name, uint64(place))
	}
	s.onNothing = sync.OnceValue(func() map[string][]engine.Verdict {
		byRole := map[string][]engine.Verdict{}
		for _, role := range []string{wire.RoleSystem, wire.RoleUser, wire.RoleAssistant, wire.RoleTool, wire.RoleToolDefinition, wire.RoleField} {
			byRole[role] = s.Score(asCase(scorers.Message{Role: role}), nil, nil)
		}
		return byRole
	})
	return s
}

// areClean reports whether the verdicts are just those on an empty section, which can then stand in for them.
func (s *searches) areClean(verdicts []engine.Verdict, role string) bool {
	clean := s.onNothing()[role]
	differs := func(i int) bool {
		v := &verdicts[i]
		return isFault(v) || v.Status != clean[i].Status || v.Rationale != clean[i].Rationale || v.Excluded != clean[i].Excluded
	}
	return clean != nil && !slices.ContainsFunc(s.places, differs)
}

// A recollection is what is known of one section, for one group's searches.
type recollection struct {
	key     Digest
	isClean bool
}

// digestOf covers all that checks read of a section, and the tenant.
func (d *Decision) digestOf(s *wire.Section) Digest {
	outline := d.scratch[:0]
	outline = append(outline, d.tenant[:]...)
	outline = append(outline, s.Role...)
	outline = append(outline, 0)
	for i := range s.Texts {
		outline = append(outline, s.Texts[i].Reading())
		outline = d.cleared.AppendDigest(outline, s.Texts[i].Text)
	}
	return d.digest(outline)
}

// digest takes bytes that were appended to the scratch.
func (d *Decision) digest(scratch []byte) Digest {
	d.scratch = d.cleared.AppendDigest(scratch, text.View(scratch))
	return Digest(d.scratch[len(scratch):])
}

// recall returns a recollection for each section, or nil where nothing is remembered.
func (d *Decision) recall(s *searches) []recollection {
	if !d.hasDigests || isEmpty(s.checkGroup) {
		return nil
	}
	known := make([]recollection, len(d.sections))
	for i := range known {
		key := d.digest(append(append(d.scratch[:0], d.sections[i].digest[:]...), s.name...))
		known[i] = recollection{key, d.cleared.Has(key)}
	}
	return known
}

// scoreRecalled is [Decision.scoreSection] for the searches' whole group, with what [Decision.recall] returned.
func (d *Decision) scoreRecalled(s *searches, known []recollection, index int, reuse []engine.Verdict) []engine.Verdict {
	verdicts, message := s.unscored(reuse), d.sections[index].message
	if known != nil && known[index].isClean {
		clean := s.onNothing()[message.Role]
		for _, i := range s.places {
			verdicts[i] = clean[i]
			verdicts[i].Spans = nil // or the next section would write to memory that is shared
		}
	} else {
		s.Score(asCase(message), nil, verdicts)
		if known != nil && s.areClean(verdicts, message.Role) {
			d.cleared.Add(known[index].key)
		}
	}
	if !isEmpty(s.others) {
		s.others.Score(asCase(message), nil, verdicts)
	}
	d.foldSection(s.checkGroup, index, verdicts)
	d.foldSection(s.others, index, verdicts)
	return verdicts
}
