package viewer_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/assay/assay/internal/results/shown"
	"github.com/assay/assay/internal/run/pastrun"
	"github.com/assay/assay/internal/run/suiterun"
	"github.com/assay/assay/internal/run/viewer"
	"github.com/assay/assay/internal/testing/testenv"
)

// A project is a folder with a suite and its files.
type project struct {
	t   *testing.T
	dir string
}

// newProject takes a suite, and then names and contents in turn.
func newProject(t *testing.T, suite string, files ...string) *project {
	p := &project{t, t.TempDir()}
	p.write("suite.yaml", suite)
	for i := 0; i < len(files); i += 2 {
		p.write(files[i], files[i+1])
	}
	return p
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name, content string) string { return testenv.Write(p.t, p.dir, name, content) }

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// run grades the suite into a folder of the project.
func (p *project) run(output string, config suiterun.Config) *suiterun.Outcome {
	p.t.Helper()
	config.Suite, config.Output = p.path("suite.yaml"), p.path(output)
	outcome, err := suiterun.Run(p.t.Context(), config)
	p.must(err)
	return outcome
}

// A tab is a client that has loaded the page.
type tab struct {
	t   *testing.T
	url string
	ids []string
}

func (p *project) view(options pastrun.Options, folders ...string) *tab {
	p.t.Helper()
	for i, folder := range folders {
		folders[i] = p.path(folder)
	}
	return open(p.t, options, folders...)
}

func open(t *testing.T, options pastrun.Options, folders ...string) *tab {
	t.Helper()
	v, err := viewer.Open(folders, options)
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(v)
	t.Cleanup(v.Close)
	t.Cleanup(server.Close)
	return (&tab{t: t, url: server.URL + strings.TrimSuffix(v.Path(), "/")}).reloaded()
}

func (b *tab) reloaded() *tab {
	page, _ := b.send("GET", "/", "")
	fresh := &tab{t: b.t, url: b.url}
	for _, id := range gjson.Get(regexp.MustCompile(`id="data">(.*)</script>`).FindStringSubmatch(page)[1], "#.id").Array() {
		fresh.ids = append(fresh.ids, id.Str)
	}
	return fresh
}

// An answer is a response without its body.
type answer struct {
	Status     string
	StatusCode int
	Header     http.Header
}

// send takes a path in which RUN stands for the first run, and headers' names and values in turn.
func (b *tab) send(method, path, body string, headers ...string) (string, answer) {
	b.t.Helper()
	if b.ids != nil {
		path = strings.Replace(path, "RUN", "/runs/"+b.ids[0], 1)
	}
	request, _ := http.NewRequestWithContext(b.t.Context(), method, b.url+path, strings.NewReader(body))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		b.t.Fatal(err)
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return string(content), answer{response.Status, response.StatusCode, response.Header}
}

func (b *tab) ok(method, path, body string) string {
	b.t.Helper()
	content, response := b.send(method, path, body)
	if response.StatusCode != http.StatusOK {
		b.t.Fatalf("%s %s: %s: %s", method, path, response.Status, content)
	}
	return content
}

func (b *tab) get(path string) string { return b.ok("GET", path, "") }

func (b *tab) notices() string { return gjson.Get(b.get("RUN"), "notices").Raw }

func (b *tab) whole(number int) string { return b.get(fmt.Sprint("RUN/cases?case=", number)) }

func (b *tab) rows(query string) []shown.Row {
	var page shown.Page
	if err := json.Unmarshal([]byte(b.get("RUN/cases?"+query)), &page); err != nil {
		b.t.Fatal(err)
	}
	return page.Rows
}

// list gives each case that a query finds as "id:input>reply".
func (b *tab) list(query string) string {
	var rows []string
	for _, row := range b.rows(query) {
		rows = append(rows, row.ID+":"+row.Input+">"+row.Reply)
	}
	return strings.Join(rows, " ")
}

func (b *tab) mark(number, attempt int, mark string) string {
	return strings.TrimSpace(b.ok("PUT", "RUN/marks", fmt.Sprintf(`{"case":%d,"attempt":%d,"mark":%q}`, number, attempt, mark)))
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if strings.TrimSpace(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func holds(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

func lacks(t *testing.T, text, unwanted string) {
	t.Helper()
	if strings.Contains(text, unwanted) {
		t.Errorf("%q is in:\n%.3000s", unwanted, text)
	}
}

func (p *project) remove(names ...string) {
	for _, name := range names {
		p.must(os.Remove(p.path(name)))
	}
}

// agent is a suite's target. It repeats the last thing that it was told, in capitals at the path /loud.
func agent(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		said := "re " + gjson.GetBytes(body, "text").Str
		if r.URL.Path == "/loud" {
			said = strings.ToUpper(said)
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"output": said})
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func targetAt(url string) string {
	return "{url: '" + url + "', body: {text: '{{turn}}', all: '{{input}}'}}"
}
