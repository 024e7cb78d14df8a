package suites

import (
	"github.com/assay/assay/engine"
	"github.com/assay/assay/scorers"
)

// Targets returns a suite's by name, or its lone one under the name "". It is empty where the replies are stored.
func Targets(s engine.Suite) map[string]engine.Target {
	if s.Target != nil {
		return map[string]engine.Target{"": *s.Target}
	}
	return s.Targets
}

// TargetModel returns how to reach one of a target's models.
func TargetModel(t *engine.Target, model string) engine.Judge {
	return engine.Judge{
		Model: model, BaseURL: t.BaseURL, APIKeyEnv: t.APIKeyEnv, Headers: t.Headers,
		InferenceParams: t.InferenceParams, MaxRetries: t.MaxRetries, TimeoutSeconds: t.TimeoutSeconds,
	}
}

// UserModel returns how to reach the model that plays the user.
func UserModel(u *engine.User) engine.Judge {
	return engine.Judge{
		Model: u.Model, BaseURL: u.BaseURL, APIKeyEnv: u.APIKeyEnv, Headers: u.Headers,
		InferenceParams: u.InferenceParams, MaxRetries: u.MaxRetries, TimeoutSeconds: u.TimeoutSeconds,
	}
}

// Cost returns what some tokens cost, at a price from a compiled suite.
func Cost(price engine.Price, usage scorers.Usage) float64 {
	// The conversion keeps a product from being fused with the sum, which only some processors do.
	at := func(price *float64, tokens int) float64 { return float64(*price * float64(tokens)) }
	if price.CachedInput == nil {
		return (at(price.Input, usage.InputTokens) + at(price.Output, usage.OutputTokens)) / 1e6
	}
	cached := min(usage.CachedTokens, usage.InputTokens)
	return (at(price.Input, usage.InputTokens-cached) + at(price.CachedInput, cached) + at(price.Output, usage.OutputTokens)) / 1e6
}
