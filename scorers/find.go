package scorers

// A Found is a place in a text that a forbidding check would hide.
type Found struct {
	Check string
	// Kind is a detector's word for what it found, such as email. Other checks have none.
	Kind       string
	Start, End int
}

// Find returns every place in a whole text that the set's forbidding checks would hide. Places may
// overlap. The part is as for [Set.Guard]. The verdict, if any, is of a check that could not find them all.
func (s *Set) Find(part, text string) ([]Found, *Verdict) {
	_, hits, undecided := s.Guard(part).search.update(text, true)
	found := make([]Found, len(hits))
	for i, hit := range hits {
		found[i] = Found{Check: hit.Check, Kind: hit.Kind, Start: hit.Start, End: hit.End}
	}
	return found, undecided
}
