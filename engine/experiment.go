package engine

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/assay/assay/internal/core/jsonpath"
	"github.com/assay/assay/internal/core/problem"
	"github.com/assay/assay/internal/core/prompt"
	"github.com/assay/assay/internal/core/suiteconf"
	"github.com/assay/assay/internal/core/template"
	"github.com/assay/assay/scorers"
)

const (
	maxTurns   = 1000
	leastMoney = 1e-9
	maxMoney   = 1e9
)

// A Target produces the replies: set Model, URL or Command.
type Target struct {
	Model           []string        `key:"model" doc:"one or several of openai:/MODEL, for any compatible server, and anthropic:/MODEL"`
	Prompt          json.RawMessage `key:"prompt" doc:"text, a list of messages, {file: PATH}, or several of those by name; default: the case's input"`
	BaseURL         string          `key:"base_url" doc:"the provider's address"`
	APIKeyEnv       string          `key:"api_key_env" doc:"the name of the variable that holds the key"`
	InferenceParams json.RawMessage `key:"inference_params" doc:"members to add to each request, such as tools"`

	URL          string          `key:"url" doc:"is sent one POST a case; may hold ${NAME}, from the environment"`
	Body         json.RawMessage `key:"body" doc:"JSON whose strings may hold {{input}}, {{inputs.NAME}}, {{id}}, {{turn}} and {{uuid}}, and ${NAME}"`
	ResponsePath string          `key:"response_path" doc:"where the output is in the response; default: output"`
	ContextsPath string          `key:"contexts_path" doc:"where the retrieved passages are in it; default: contexts"`

	Command []string `key:"command" doc:"a program that reads one case a line, and answers each with a line"`

	Headers        map[string]string `key:"headers" doc:"are added to each request; may hold ${NAME}"`
	MaxRetries     *int              `key:"max_retries" doc:"default: 5 for a model; 0 for a URL, which is sent again only after a 429 or a 503"`
	TimeoutSeconds *float64          `key:"timeout_seconds" doc:"for each try; default: 120"`
}

// A User is the model that plays the user, in each case that has a goal.
type User struct {
	Model           string            `key:"model" doc:"openai:/MODEL, for any compatible server, or anthropic:/MODEL"`
	MaxTurns        *int              `key:"max_turns" doc:"the replies after which a conversation is cut off; default: 8"`
	BaseURL         string            `key:"base_url" doc:"the provider's address"`
	APIKeyEnv       string            `key:"api_key_env" doc:"the name of the variable that holds the key"`
	Headers         map[string]string `key:"headers" doc:"are added to each request; may hold ${NAME}, from the environment"`
	InferenceParams json.RawMessage   `key:"inference_params" doc:"members to add to each request"`
	MaxRetries      *int              `key:"max_retries" doc:"default: 5"`
	TimeoutSeconds  *float64          `key:"timeout_seconds" doc:"for each try; default: 120"`
}

// A Price is for a million tokens, in any one currency.
type Price struct {
	Input  *float64 `key:"input" doc:"for a million tokens in"`
	Output *float64 `key:"output" doc:"for a million tokens out"`
	// CachedInput is for the tokens in that the provider read from its cache.
	CachedInput *float64 `key:"cached_input" doc:"for a million tokens in that were read from the provider's cache; default: input"`
}

func (s *Suite) hasTarget() bool { return s.Target != nil || len(s.Targets) > 0 }

func (s *Suite) checkTargets(options Options, problems *problem.List) {
	if s.Target != nil && s.Targets != nil {
		problems.Add("targets", problem.Conflict, `"target" and "targets" both give the replies`, "move the one under targets, with a name")
	}
	if s.Targets != nil && len(s.Targets) == 0 {
		problems.Add("targets", problem.Empty, `"targets" is empty`, "write it as in {old: {url: …}, new: {url: …}}")
	}
	variants := 0
	if s.Target != nil {
		variants = s.Target.check("target", options, problems)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Targets)) {
		if name == "" {
			problems.Add("targets", problem.BadName, "a target's name is empty", "")
		}
		variants += new(s.Targets[name]).check("targets."+name, options, problems)
	}
	if variants > suiteconf.MaxVariants {
		problems.Add("target", problem.BadValue, fmt.Sprintf("the suite has %d variants, and the limit is %d", variants, suiteconf.MaxVariants), "split it")
	}
}

// check returns how many variants the target has.
func (t *Target) check(path string, options Options, problems *problem.List) (variants int) {
	isModel := t.Model != nil || t.Prompt != nil || t.BaseURL != "" || t.APIKeyEnv != "" || t.InferenceParams != nil
	isURL := t.URL != "" || t.Body != nil || t.ResponsePath != "" || t.ContextsPath != ""
	switch {
	case len(t.Model) == 0 && t.URL == "" && len(t.Command) == 0:
		problems.Add(path, problem.Missing, `"target" needs "url" or "command", or else "model"`, "")
	case t.Command != nil && (isURL || t.Headers != nil || t.MaxRetries != nil):
		problems.Add(path+".command", problem.Conflict, `"command" goes with none of url, headers, body, response_path, contexts_path and max_retries`, "")
	case isModel && (isURL || t.Command != nil):
		problems.Add(path, problem.Conflict, "model, prompt, base_url, api_key_env and inference_params go with neither a url's settings nor a command",
			"to compare a model with an agent, name each under targets")
	}
	reach := Judge{
		BaseURL: t.BaseURL, APIKeyEnv: t.APIKeyEnv, Headers: t.Headers,
		InferenceParams: t.InferenceParams, MaxRetries: t.MaxRetries, TimeoutSeconds: t.TimeoutSeconds,
	}
	reach.check(path, problems)
	checkURL(t.URL, path+".url", problems)
	checkNothingToFill(t.ResponsePath, path+".response_path", problems)
	checkCommand(t.Command, path+".command", problems)
	if _, err := template.Parse(string(t.Body)); t.Body != nil && err != nil {
		problems.Add(path+".body", problem.BadValue, err.Error(), `write it as in {message: "{{input}}"}; there are also {{inputs.NAME}}, {{id}} and {{uuid}}`)
	}
	if _, err := jsonpath.Parse(t.ResponsePath); err != nil {
		problems.Add(path+".response_path", problem.BadValue, "bad JSON path: "+err.Error(), "write it as in choices.0.message.content")
	}
	if _, err := jsonpath.Parse(t.ContextsPath); err != nil {
		problems.Add(path+".contexts_path", problem.BadValue, "bad JSON path: "+err.Error(), "write it as in sources.#.text")
	}
	t.checkModels(path, problems)
	return max(len(t.Model), 1) * len(prompt.Parse(string(t.Prompt), path+".prompt", options.ReadFile, problems))
}

func (t *Target) checkModels(path string, problems *problem.List) {
	providers := map[string]bool{}
	for i, model := range t.Model {
		at := problem.Join(path+".model", i)
		checkModel(model, at, problems)
		if model == "" || slices.Index(t.Model, model) < i {
			problems.Add(at, problem.Conflict, fmt.Sprintf("the model %q is empty or listed twice", model), "for several attempts at each case, use repeats")
		}
		provider, _ := suiteconf.SplitModel(model)
		providers[provider] = true
	}
	if providers["openai"] && providers["anthropic"] && t.BaseURL == "" && (t.APIKeyEnv != "" || t.Headers != nil) {
		problems.Add(path+".model", problem.Conflict, "the key or the headers would go to two providers", "give each provider's models a name of their own under targets")
	}
}

func (s *Suite) checkUser(hasTarget bool, problems *problem.List) {
	if s.User == nil {
		return
	}
	if s.User.Model == "" {
		problems.Add("user", problem.Missing, `"user" needs "model"`, `write it as in {model: "openai:/MODEL"}`)
	}
	if !hasTarget {
		problems.Add("user", problem.Conflict, `"user" needs a target to talk to`, "")
	}
	u := s.User
	reach := Judge{
		Model: u.Model, BaseURL: u.BaseURL, APIKeyEnv: u.APIKeyEnv, Headers: u.Headers,
		InferenceParams: u.InferenceParams, MaxRetries: u.MaxRetries, TimeoutSeconds: u.TimeoutSeconds,
	}
	reach.check("user", problems)
	within(s.User.MaxTurns, 1, maxTurns, "user.max_turns", problems)
}

func (s *Suite) checkMoney(checks []scorers.CheckInfo, problems *problem.List) {
	for _, model := range slices.Sorted(maps.Keys(s.Prices)) {
		price, path := s.Prices[model], "prices."+model
		if price.Input == nil || price.Output == nil {
			problems.Add(path, problem.Missing, `a price needs "input" and "output"`, "write it as in {input: 0.25, output: 2}, for a million tokens; 0 is free")
		}
		within(price.Input, 0, maxMoney, path+".input", problems)
		within(price.Output, 0, maxMoney, path+".output", problems)
		within(price.CachedInput, 0, maxMoney, path+".cached_input", problems)
	}
	if s.MaxCost == nil {
		return
	}
	within(s.MaxCost, leastMoney, maxMoney, "max_cost", problems)
	models := s.calledModels(checks)
	if len(models) == 0 && s.hasTarget() {
		problems.Add("max_cost", problem.Conflict, `"max_cost" needs prices, and an agent has none`, "to bound the cost of each reply, use the check budget")
	}
	for _, model := range models {
		if _, known := s.Prices[model]; !known {
			problems.Add("max_cost", problem.Missing, fmt.Sprintf(`"max_cost" needs the price of %s`, model),
				fmt.Sprintf("add prices: {%q: {input: …, output: …}}, for a million tokens", model))
		}
	}
}

func (s *Suite) calledModels(checks []scorers.CheckInfo) (models []string) {
	if s.Target != nil {
		models = append(models, s.Target.Model...)
	}
	for _, t := range s.Targets {
		models = append(models, t.Model...)
	}
	if s.User != nil && s.User.Model != "" {
		models = append(models, s.User.Model)
	}
	for _, check := range checks {
		if check.Judge && check.Model != "" {
			models = append(models, check.Model)
		}
	}
	slices.Sort(models)
	return slices.Compact(models)
}
