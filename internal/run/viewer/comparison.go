package viewer

import (
	"cmp"
	"net/http"
	"net/url"
	"sync"

	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/results/compare"
	"github.com/assay/assay/internal/results/paired"
)

// lastComparison spares each page of a list from pairing the runs again.
type lastComparison struct {
	sync.Mutex
	sides [4]string
	view  *paired.View
}

func (v *Viewer) comparison(values url.Values) (*paired.View, error) {
	a, errA := v.run(values.Get("a"))
	b, errB := v.run(values.Get("b"))
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	variantA, variantB := values.Get("a_variant"), values.Get("b_variant")
	sides := [4]string{a.id, variantA, b.id, variantB}
	last := &v.compared
	last.Lock()
	defer last.Unlock()
	if last.sides != sides {
		c, err := compare.Sides(a.Side(variantA), b.Side(variantB), compare.Options{ListCases: true})
		if err != nil {
			return nil, badRequest(err)
		}
		last.sides, last.view = sides, paired.New(c, a, b)
	}
	return last.view, nil
}

func (v *Viewer) describeComparison(_ http.ResponseWriter, r *http.Request) (any, error) {
	view, err := v.comparison(r.URL.Query())
	if err != nil {
		return nil, err
	}
	return view.Overview(), nil
}

func (v *Viewer) listPairs(_ http.ResponseWriter, r *http.Request) (any, error) {
	values := r.URL.Query()
	request, err := caseindex.ParseRequest(values)
	if err != nil {
		return nil, badRequest(err)
	}
	view, err := v.comparison(values)
	if err != nil {
		return nil, err
	}
	return view.Page(r.Context(), request, values.Get("change"))
}
