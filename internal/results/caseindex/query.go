package caseindex

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/scorers"
)

// The limits of a request.
const (
	MaxPageRows    = 1000
	MaxSearchBytes = 1000

	defaultPageRows = 100
)

// A Query says which cases to list. It is the Query of web/src/model.ts, which describes each member.
type Query struct {
	Search, Check, Verdict, Cause, Group, Variant string
	// Sort is the check whose scores give the order.
	Sort       string
	Descending bool
}

// The verdict filters that are not one status.
const (
	unpassed = "unpassed"
	relaxed  = "relaxed"
)

var statusesOf = map[string][]scorers.Status{
	"pass":     {engine.Pass},
	"fail":     {engine.Fail},
	"error":    {engine.Error},
	"skipped":  {engine.Skipped},
	"measured": {engine.Measured},
	unpassed:   {engine.Fail, engine.Error},
	relaxed:    {engine.Pass},
}

// A Request asks for one page of a query's cases.
type Request struct {
	Query
	Offset, Limit int
	// PlaceOf is the key of a case whose place in the list is wanted.
	PlaceOf string
}

// ParseRequest reads a URL's parameters. Its errors are the client's.
func ParseRequest(values url.Values) (Request, error) {
	r := Request{PlaceOf: values.Get("place_of"), Query: Query{
		Search:     values.Get("search"),
		Check:      values.Get("check"),
		Verdict:    values.Get("verdict"),
		Cause:      values.Get("cause"),
		Group:      values.Get("group"),
		Variant:    values.Get("variant"),
		Sort:       values.Get("sort"),
		Descending: values.Get("order") == "desc",
	}}
	if r.Verdict != "" && statusesOf[r.Verdict] == nil {
		return r, fmt.Errorf("verdict is %q; it must be pass, fail, error, skipped, measured, unpassed or relaxed", r.Verdict)
	}
	if order := values.Get("order"); order != "" && !r.Descending {
		return r, fmt.Errorf("order is %q; it must be desc, or left out", order)
	}
	if len(r.Search) > MaxSearchBytes {
		return r, fmt.Errorf("the search is longer than the limit of %d bytes", MaxSearchBytes)
	}
	var err error
	if r.Offset, err = numberIn(values, "offset", 0); err != nil {
		return r, err
	}
	if r.Limit, err = numberIn(values, "limit", defaultPageRows); err != nil {
		return r, err
	}
	if r.Limit > MaxPageRows {
		return r, fmt.Errorf("limit is %d; it must be at most %d", r.Limit, MaxPageRows)
	}
	return r, nil
}

func numberIn(values url.Values, name string, absent int) (int, error) {
	written := values.Get(name)
	if written == "" {
		return absent, nil
	}
	n, err := strconv.ParseUint(written, 10, 30)
	if err != nil {
		return 0, fmt.Errorf("%s is %q; it must be a whole number, from 0", name, written)
	}
	return int(n), nil
}

// Place returns the index in a list of the case that the request asks about, or nil.
func Place[T any](r Request, list []T, keyOf func(T) string) *int {
	if r.PlaceOf == "" {
		return nil
	}
	at := slices.IndexFunc(list, func(item T) bool { return keyOf(item) == r.PlaceOf })
	if at < 0 {
		return nil
	}
	return &at
}

// Key returns the key of a case that is known by its number.
func Key(number int32) string { return strconv.Itoa(int(number)) }

// Window returns the part of a list that the request asks for.
func Window[T any](r Request, list []T) []T {
	from := min(r.Offset, len(list))
	return slices.Clip(list[from:min(from+r.Limit, len(list))])
}
