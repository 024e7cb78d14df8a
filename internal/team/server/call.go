package server

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/store"
)

const (
	maxJSONBytes = 32 << 20
	pageSize     = 50
	maxPageSize  = 500
)

// A call is a request whose key has the route's scope.
type call struct {
	*http.Request
	w     http.ResponseWriter
	key   *api.Key
	query query
}

func (c call) hasScope(scope string) bool {
	return scope == "" || slices.Contains(c.key.Scopes, scope) || slices.Contains(c.key.Scopes, api.Admin)
}

// allows reports whether a key's restriction takes a name. An empty one takes any.
func allows(restriction []string, name string) bool {
	return len(restriction) == 0 || slices.Contains(restriction, name)
}

// mayUse takes a reference to a dataset, or "" where the call is about none.
func (c call) mayUse(ref string) error {
	name, _, _ := strings.Cut(ref, "@")
	if ref != "" && !allows(c.key.Datasets, name) {
		return refuse(http.StatusForbidden, "the key may not use the dataset %.100q", name)
	}
	return nil
}

// filter holds a list or a look-up to what the key may see.
func (c call) filter() store.Filter {
	return store.Filter{Key: *c.key, Revision: c.query.Get("revision"), Before: int64(c.query.before), Limit: c.query.pageSize()}
}

// body refuses a request that is too large, before any of it is read if it says its size.
func (c call) body(limit int64) (io.Reader, error) {
	if c.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	return http.MaxBytesReader(c.w, c.Body, limit), nil
}

// decode leaves into as it is where there is no body.
func (c call) decode(into any) error {
	body, err := c.body(maxJSONBytes)
	if err != nil {
		return err
	}
	return decodeJSON(body, into)
}

func decodeJSON(source io.Reader, into any) error {
	decoder := json.NewDecoder(source)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return err
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return refuse(http.StatusBadRequest, "cannot read the request: %.200v", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return refuse(http.StatusBadRequest, "cannot read the request: it must be one JSON object")
	}
	return nil
}

// A query has the parameters of every route. Those that a call leaves out are zero.
type query struct {
	url.Values
	from, limit, before                    int
	dryRun, keep, active, asText, unpassed bool
}

// optional returns nil for a parameter that is left out, which differs from one that is empty.
func (q query) optional(name string) *string {
	if !q.Has(name) {
		return nil
	}
	return new(q.Get(name))
}

func (q query) pageSize() int { return min(cmp.Or(q.limit, pageSize), maxPageSize) }

// readQuery refuses what it does not understand: a misspelt dry_run would otherwise import.
func readQuery(raw string, known []string) (query, error) {
	values, err := url.ParseQuery(raw)
	if err != nil {
		return query{}, refuse(http.StatusBadRequest, "cannot read the query: %.200v", err)
	}
	q := query{Values: values}
	numbers := map[string]*int{"from": &q.from, "limit": &q.limit, "before": &q.before}
	flags := map[string]*bool{"dry_run": &q.dryRun, "keep": &q.keep, "active": &q.active, "as_text": &q.asText, "unpassed": &q.unpassed}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values.Get(name)
		switch {
		case !slices.Contains(known, name):
			return q, refuse(http.StatusBadRequest, "unknown parameter %.100q; this call takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		case numbers[name] != nil && value != "":
			*numbers[name], err = strconv.Atoi(value)
			if err != nil || *numbers[name] < 0 {
				return q, refuse(http.StatusBadRequest, "%s must be a whole number, not %.100q", name, value)
			}
		case flags[name] != nil:
			*flags[name], err = strconv.ParseBool(value)
			if err != nil {
				return q, refuse(http.StatusBadRequest, "%s must be true or false, not %.100q", name, value)
			}
		}
	}
	return q, nil
}
