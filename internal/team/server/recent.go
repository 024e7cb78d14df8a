package server

import (
	"context"
	"slices"
	"sync"
)

// recent keeps the few values that were last asked for. It makes one at a time, which bounds the
// memory that making takes, and spares the work where several calls want the same.
type recent[K comparable, V any] struct {
	size   int
	making chan struct{}

	mu      sync.Mutex
	entries []entry[K, V] // the newest first
}

type entry[K comparable, V any] struct {
	key   K
	value V
}

func newRecent[K comparable, V any](size int) *recent[K, V] {
	return &recent[K, V]{size: size, making: make(chan struct{}, 1)}
}

func (r *recent[K, V]) get(ctx context.Context, key K, makeValue func() (V, error)) (V, error) {
	value, found := r.find(key)
	if found {
		return value, nil
	}
	select {
	case r.making <- struct{}{}:
		defer func() { <-r.making }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	value, found = r.find(key)
	if found {
		return value, nil
	}
	value, err := makeValue()
	if err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		older := r.entries[:min(len(r.entries), r.size-1)]
		r.entries = append([]entry[K, V]{{key, value}}, older...)
	}
	return value, err
}

func (r *recent[K, V]) find(key K) (value V, found bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	at := slices.IndexFunc(r.entries, func(e entry[K, V]) bool { return e.key == key })
	if at < 0 {
		return value, false
	}
	used := r.entries[at]
	copy(r.entries[1:], r.entries[:at])
	r.entries[0] = used
	return used.value, true
}
