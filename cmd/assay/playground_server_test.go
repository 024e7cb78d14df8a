package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/core/jsonscan"
)

// postToPlayground may be given one header, as a name and a value.
func postToPlayground(t *testing.T, url, contentType, body string, header ...string) string {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Content-Type", contentType)
	if len(header) > 0 {
		request.Header.Set(header[0], header[1])
		request.Host = request.Header.Get("Host")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return string(answer)
}

func TestPlaygroundKeepsItsKey(t *testing.T) {
	p := newProject(t, provider.Verdict("pass", "from the other server"), provider.Verdict("pass", "from the provider"))
	elsewhere := "judge: {model: 'openai:/m', base_url: '" + p.agent.URL + "'}\nchecks: [{type: rubric, rubric: polite}]\n"
	ask := func(s *process, suite string, header ...string) string {
		body := jsonscan.Encode(map[string]any{"suite": suite, "question": map[string]string{"model": "openai:/m"}})
		return postToPlayground(t, s.url+"/judge", "application/json", body, header...)
	}
	s := startPlayground(t)
	holds(t, ask(s, withJudge, "Origin", "https://other.example"), "another site")
	holds(t, ask(s, withJudge, "Origin", "null"), "another site")
	holds(t, ask(s, withJudge, "Sec-Fetch-Site", "same-site"), "another site")
	holds(t, ask(s, withJudge, "Host", "other.example"), "own machine")
	holds(t, ask(s, withJudge, "Content-Type", "text/plain"), "application/json")
	holds(t, ask(s, elsewhere), "cannot choose the judge's address")
	holds(t, ask(s, strings.Replace(withJudge, "max_retries: 0", "api_key_env: AGENT_KEY", 1)), "cannot choose the judge's address")
	holds(t, ask(s, "embeddings: {model: 'openai:/m', base_url: '"+p.agent.URL+"'}\nchecks: [{type: similarity, measure: true}]"), "cannot choose the judge's address")
	if len(p.judge.Calls())+len(p.agent.Calls()) > 0 {
		t.Fatal("a refused question was asked")
	}
	holds(t, ask(s, withJudge), "from the provider")

	p.write(elsewhere, `{"output": "Hello"}`)
	s = startPlayground(t, filepath.Join(p.dir, "suite.yaml"))
	holds(t, ask(s, elsewhere), "from the other server")
	holds(t, ask(s, strings.Replace(elsewhere, "openai", "anthropic", 1)), "cannot choose the judge's address")
}

func TestPlaygroundGradesOnlyForItsOwnPage(t *testing.T) {
	url := startPlayground(t, "--module", noModule).url + "/engine/compile?handle=0"
	compile := func(suite string, header ...string) string {
		return postToPlayground(t, url, "application/octet-stream", jsonscan.Encode(map[string]string{"source": suite}), header...)
	}
	const suite = "checks: [{type: is_json}]"
	holds(t, compile(suite), `"name":"is_json"`)
	holds(t, compile(suite, "Origin", "https://other.example"), "another site")
	holds(t, compile(suite, "Sec-Fetch-Site", "same-site"), "another site")
	holds(t, compile(suite, "Host", "other.example"), "own machine")
	holds(t, compile(suite, "Content-Type", "text/plain"), "application/octet-stream")
	holds(t, compile("checks: [{type: json_schema, schema: '"+writeFile(t, t.TempDir(), "s.json", "{}")+"'}]"), "was not given with the suite")
}

func exportsASite(t *testing.T, u playgroundUser) {
	dir, own := t.TempDir(), t.TempDir()
	writeFile(t, own, "cases.csv", "id,output\na,Hello\nb,Bye\n")
	suite := writeFile(t, own, "suite.yaml", "data: cases.csv\nchecks: [{type: not_contains, values: [bye]}]")
	for range 2 {
		if got := assay(t, "", "playground", suite, "--module", u.module, "--export", filepath.Join(dir, "under", "a path")); got.code != 0 {
			t.Fatalf("%+v", got)
		}
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.RawQuery != "" {
			t.Errorf("the page sent something: %s %s", r.Method, r.URL)
		}
		// Not every host knows the type of a module.
		if strings.HasSuffix(r.URL.Path, ".wasm") {
			w.Header().Set("Content-Type", "application/octet-stream")
		}
		http.FileServerFS(os.DirFS(dir)).ServeHTTP(w, r)
	}))
	defer site.Close()
	u.Go(site.URL + "/under/a%20path/")
	u.Await("#summary", "1 of 2 cases passed")
	u.openCase("b")
	u.Await("mark.current", "Bye")
	holds(t, u.runDownloads(t), "1 of 2")
	if u.module != noModule {
		u.pickExample("rubric")
		u.Click("#judge")
		u.Await("#notices", "Judges need assay playground")
	}
	for _, url := range u.Requests() {
		if strings.HasPrefix(url, "http") && !strings.HasPrefix(url, site.URL) {
			t.Errorf("the page asked for %s", url)
		}
	}

	writeFile(t, dir, "index.html", "mine")
	if got := assay(t, "", "playground", "--export", dir); got.code != 2 || readFile(t, dir, "index.html") != "mine" {
		t.Errorf("%+v", got)
	}
}
