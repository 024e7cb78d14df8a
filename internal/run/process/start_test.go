//go:build unix

package process

import (
	"testing"
	"time"

	"github.com/assay/assay/internal/provider/secret"
)

func TestAStartIsToldApartFromTheFirstAnswer(t *testing.T) {
	const work = 200 * time.Millisecond
	for script, wantsBegan := range map[string]bool{
		"sleep 0.5; read line; sleep 0.2; echo {}": true,
		"sleep 0.2; echo {}":                       false,
	} {
		pool, err := NewPool(Config{
			Command:  []string{"sh", "-c", script},
			Timeout:  time.Minute,
			Secrets:  &secret.Set{},
			IsAnswer: func(string) error { return nil },
		})
		if err != nil {
			t.Fatal(err)
		}
		var began time.Time
		_, err = pool.Ask(t.Context(), Request{ID: "a", Line: []byte("{}"), Began: func(at time.Time) { began = at }})
		if took := time.Since(began); err != nil || began.IsZero() == wantsBegan || took < work {
			t.Errorf("%s: began at %v, took %v, and gave %v", script, began, took, err)
		}
		pool.Close(t.Context())
	}
}
