package server

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/assay/assay/internal/team/api"
)

// mayManageKeys keeps a restricted key from making one that is not.
func (c call) mayManageKeys() error {
	if len(c.key.Datasets)+len(c.key.Agents) > 0 {
		return refuse(http.StatusForbidden, "a key that is restricted to some datasets or agents cannot manage keys")
	}
	return nil
}

func (s *Server) showKey(c call) (any, error) { return c.key, nil }

func (s *Server) listKeys(c call) (any, error) {
	if err := c.mayManageKeys(); err != nil {
		return nil, err
	}
	return s.store.Keys(c.Context())
}

func (s *Server) createKey(c call) (any, error) {
	var key api.Key
	if err := cmp.Or(c.mayManageKeys(), c.decode(&key)); err != nil {
		return nil, err
	}
	switch {
	case len(key.Scopes) == 0 || slices.ContainsFunc(key.Scopes, func(scope string) bool { return !slices.Contains(api.Scopes, scope) }):
		return nil, refuse(http.StatusBadRequest, "give the key one or more of the scopes %s", strings.Join(api.Scopes, ", "))
	case key.Datasets != nil && len(key.Datasets) == 0, key.Agents != nil && len(key.Agents) == 0:
		return nil, refuse(http.StatusBadRequest, "a restriction is an empty list; leave it out for a key that may use any")
	case slices.ContainsFunc(key.Datasets, func(name string) bool { return !api.Name.MatchString(name) }) || slices.Contains(key.Agents, ""):
		return nil, refuse(http.StatusBadRequest, "a restriction must list whole names of datasets or agents")
	}
	return &key, s.store.AddKey(c.Context(), &key)
}

func (s *Server) revokeKey(c call) (any, error) {
	if err := c.mayManageKeys(); err != nil {
		return nil, err
	}
	return s.store.RevokeKey(c.Context(), c.PathValue("key"))
}
