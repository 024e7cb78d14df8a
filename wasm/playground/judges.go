package playground

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"sync"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/engine/judge"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/core/suiteconf"
)

const maxQuestionBytes = 32 << 20

var errUntrustedJudge = errors.New("a suite in the page cannot choose the judge's address or key. Remove base_url, api_key_env and headers, " +
	"and set OPENAI_BASE_URL or ANTHROPIC_BASE_URL for `assay playground`; or save the suite, and run `assay playground SUITE`")

// models are the two sections of a suite that can name an address or a key.
type models struct{ judge, embeddings engine.Judge }

func modelsOf(program *engine.Program) models {
	suite := program.Suite()
	return models{*cmp.Or(suite.Judge, &engine.Judge{}), *cmp.Or(suite.Embeddings, &engine.Judge{})}
}

// judges asks the page's questions with the keys in this process's environment.
type judges struct {
	trusted models

	mu     sync.Mutex
	suite  string // that the client is for
	client *judge.Client
}

func (j *judges) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Suite    string
		Files    map[string]string
		Question engine.Question
	}
	var client *judge.Client
	var response judge.Response
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxQuestionBytes)).Decode(&request)
	if err == nil {
		client, err = j.clientFor(request.Suite, request.Files)
	}
	if err == nil {
		response, err = client.Ask(r.Context(), request.Question)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write([]byte(jsonscan.Encode(response.Answer))) // the page may have gone
}

func (j *judges) clientFor(suite string, files map[string]string) (*judge.Client, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.client != nil && j.suite == suite {
		return j.client, nil
	}
	// A page must not be able to name a file on this machine.
	fromPage := func(name string) ([]byte, error) { return []byte(files[name]), nil }
	program, err := engine.Parse("suite.yaml", []byte(suite), engine.Options{ReadFile: fromPage})
	if err != nil {
		return nil, err
	}
	wanted := modelsOf(program)
	if !allows(j.trusted.judge, wanted.judge) || !allows(j.trusted.embeddings, wanted.embeddings) {
		return nil, errUntrustedJudge
	}
	client, err := judge.New(program, judge.Options{})
	if err != nil {
		return nil, err
	}
	if j.client != nil {
		j.client.Close()
	}
	j.suite, j.client = suite, client
	return client, nil
}

// allows accepts the environment's own address and key, or those of the suite from
// the command line. With another provider, that address would be sent another key.
func allows(trusted, settings engine.Judge) bool {
	if settings.BaseURL == "" && settings.APIKeyEnv == "" && len(settings.Headers) == 0 {
		return true
	}
	provider, _ := suiteconf.SplitModel(settings.Model)
	trustedProvider, _ := suiteconf.SplitModel(trusted.Model)
	sameKeys := settings.APIKeyEnv == trusted.APIKeyEnv && maps.Equal(settings.Headers, trusted.Headers)
	return settings.BaseURL == trusted.BaseURL && sameKeys && provider == trustedProvider && provider != ""
}
