package calls

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/provider/httpcall"
	"github.com/assay/assay/internal/provider/journal"
	"github.com/assay/assay/internal/provider/llm"
	"github.com/assay/assay/internal/run/target"
)

// A lane is one agent, or one model with all its prompts. Each goes through
// the cases at its own pace, so that a slow provider holds up no other.
type lane struct {
	variants []*variant
	agent    target.Target
	model    *llm.Model
}

type variant struct {
	*target.Variant
	lane *lane
	key  string
}

// openLanes goes on past an error, to find all that is missing.
func (s *Session) openLanes(config Config) error {
	if config.Target != nil {
		s.addVariant(&target.Variant{}, &lane{agent: config.Target})
		return nil
	}
	listed, err := target.Variants(s.program.Suite(), config.ReadFile)
	errs := []error{err}
	var current *lane
	for i, v := range listed {
		if i == 0 || v.Target != listed[i-1].Target || v.Model != listed[i-1].Model {
			current, err = s.openLane(v, config)
			if err != nil && v.Target != "" {
				err = fmt.Errorf("targets.%s: %w", v.Target, err)
			}
			errs = append(errs, err)
		}
		s.addVariant(v, current)
	}
	return errors.Join(errs...)
}

func (s *Session) addVariant(v *target.Variant, to *lane) {
	added := &variant{Variant: v, lane: to, key: v.Key()}
	if added.key != "" {
		s.Identity = append(s.Identity, added.key)
	}
	if !slices.Contains(s.lanes, to) {
		s.lanes = append(s.lanes, to)
	}
	to.variants = append(to.variants, added)
	s.variants[v.Name] = added
}

func (s *Session) openLane(v *target.Variant, config Config) (*lane, error) {
	l := &lane{}
	var err error
	if v.Model != "" {
		l.model, err = s.openModel("target", suites.TargetModel(v.Settings, v.Model))
		return l, err
	}
	var identity target.Identity
	l.agent, identity, err = target.New(v.Settings, target.Options{
		Dir:     config.Dir,
		Secrets: &s.secrets,
		Log:     func(line string) { config.log("target", line) },
		Reply:   suiterows.ReplyNeeds(s.program),
	})
	s.Identity = append(s.Identity, identity...)
	return l, err
}

// openModel is for a model whose answers go into the journal of replies.
func (s *Session) openModel(role string, settings engine.Judge) (*llm.Model, error) {
	model, err := llm.New(llm.Config{Role: role, Settings: settings, Secrets: &s.secrets})
	if err == nil {
		s.Identity = append(s.Identity, fmt.Sprintf("%x", model.Key(llm.Request{})))
	}
	return model, err
}

// call asks once. Its error is for what ends the whole run; any other is in the entry.
func (v *variant) call(ctx context.Context, attempt target.Attempt) (journal.Entry, error) {
	if v.Model != "" {
		messages, err := v.Messages(attempt)
		if err != nil {
			return journal.Entry{Error: "target: " + err.Error(), Unsent: true}, nil
		}
		return v.lane.model.Generate(ctx, nil, llm.Request{Messages: messages})
	}
	began := time.Now()
	attempt.Began = func(at time.Time) { began = at }
	reply, err := v.lane.agent.Call(ctx, attempt)
	if err == nil {
		return journal.Entry{Reply: &reply, LastTryMS: float64(time.Since(began).Microseconds()) / 1000}, nil
	}
	entry := journal.Entry{Error: "target: " + err.Error()}
	_, entry.Unanswered = errors.AsType[httpcall.NoAnswer](err)
	_, entry.Unavailable = errors.AsType[httpcall.Unavailable](err)
	return entry, context.Cause(ctx)
}

func (l *lane) close(ctx context.Context) {
	if l.agent != nil {
		l.agent.Close(ctx)
	}
	if l.model != nil {
		l.model.Close()
	}
}
