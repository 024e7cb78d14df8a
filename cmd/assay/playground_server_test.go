package main

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay/assay/bench/provider"
	"github.com/assay/assay/internal/core/jsonscan"
)

// postToPlayground opens the printed address first, as a browser does. It may be given one header, as a name and a value.
func postToPlayground(t *testing.T, s *process, path, contentType, body string, header ...string) string {
	t.Helper()
	client := clientWithCookies()
	askPlayground(t, client, http.MethodGet, s.page(), "")
	return askPlayground(t, client, http.MethodPost, s.url+path, body, append([]string{"Content-Type", contentType}, header...)...)
}

func clientWithCookies() *http.Client {
	jar, _ := cookiejar.New(nil)
	return &http.Client{Jar: jar}
}

func askPlayground(t *testing.T, client *http.Client, method, url, body string, headers ...string) string {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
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
		return postToPlayground(t, s, "/judge", "application/json", body, header...)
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
	s := startPlayground(t, "--module", noModule)
	compile := func(suite string, header ...string) string {
		return postToPlayground(t, s, "/engine/compile?handle=0", "application/octet-stream", jsonscan.Encode(map[string]string{"source": suite}), header...)
	}
	const suite = "checks: [{type: is_json}]"
	holds(t, compile(suite), `"name":"is_json"`)
	holds(t, compile(suite, "Origin", "https://other.example"), "another site")
	holds(t, compile(suite, "Sec-Fetch-Site", "same-site"), "another site")
	holds(t, compile(suite, "Host", "other.example"), "own machine")
	holds(t, compile(suite, "Content-Type", "text/plain"), "application/octet-stream")
	holds(t, compile("checks: [{type: json_schema, schema: '"+writeFile(t, t.TempDir(), "s.json", "{}")+"'}]"), "was not given with the suite")
}

func TestPlaygroundKeepsOutTheMachinesOtherUsers(t *testing.T) {
	const refusal = "open the whole address"
	module := writeFile(t, t.TempDir(), "assay.wasm", "\x00asm")
	p := newProject(t, nil, provider.Verdict("pass", "from the provider"))
	p.write(withJudge, `{"output": "A private reply"}`)
	for _, module := range []string{module, noModule} {
		s := startPlayground(t, filepath.Join(p.dir, "suite.yaml"), "--module", module)
		other := clientWithCookies()
		for _, path := range []string{"/?key=", "/?key=wrong", "/", "/playground-cases.jsonl", "/engine/recall?handle=1"} {
			holds(t, askPlayground(t, other, http.MethodGet, s.url+path, ""), refusal)
		}
		owner := clientWithCookies()
		holds(t, askPlayground(t, owner, http.MethodGet, s.page(), ""), "playground-cases.jsonl")
		holds(t, askPlayground(t, owner, http.MethodGet, s.url+"/playground-cases.jsonl", ""), "A private reply")
	}

	// The examples are no secret, but the judges cost money.
	s := startPlayground(t, "--module", module)
	question := jsonscan.Encode(map[string]any{"suite": withJudge, "question": map[string]string{"model": "openai:/m"}})
	holds(t, askPlayground(t, http.DefaultClient, http.MethodGet, s.url, ""), "<title>assay playground")
	holds(t, askPlayground(t, http.DefaultClient, http.MethodPost, s.url+"/judge", question, "Content-Type", "application/json"), refusal)
	if len(p.judge.Calls()) > 0 {
		t.Error("a refused question was asked")
	}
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
