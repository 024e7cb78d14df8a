// Package viewer is the server of `assay view`.
package viewer

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/assay/assay/internal/run/pastrun"
	"github.com/assay/assay/internal/system/origin"
	"github.com/assay/assay/web"
)

// A Viewer serves some runs to a browser on the same machine.
type Viewer struct {
	options pastrun.Options
	// key starts the path of every request. It keeps out the machine's other users, who can reach the port.
	// A cookie would not, since a browser sends it to every port of the host.
	key    string
	routes *http.ServeMux
	names  []string // beside runs

	// replacing is held to read while a request uses any run.
	replacing sync.RWMutex
	runs      []*servedRun
	compared  lastComparison
}

type servedRun struct {
	*pastrun.Run
	path string
	// id is new each time the folder is read, so that an old tab's keys never stand for another run's cases.
	id string
	// problem says why the folder could not be read again.
	problem string
}

// Open starts to read the runs. The caller must close the viewer.
func Open(paths []string, options pastrun.Options) (*Viewer, error) {
	v := &Viewer{options: options, key: rand.Text(), routes: http.NewServeMux(), names: namesOf(paths)}
	for _, path := range paths {
		run, err := pastrun.Open(path, options)
		if err != nil {
			v.Close()
			return nil, err
		}
		v.runs = append(v.runs, &servedRun{Run: run, path: path, id: rand.Text()})
	}
	v.routes.HandleFunc("GET /{$}", v.servePage)
	v.handleRun("GET /runs/{run}", describe)
	v.handleRun("GET /runs/{run}/cases", listCases)
	v.handleRun("GET /runs/{run}/marks", listMarks)
	v.handleRun("PUT /runs/{run}/marks", setMark)
	v.handleRun("POST /runs/{run}/save", save)
	v.handle("GET /comparison", v.describeComparison)
	v.handle("GET /comparison/cases", v.listPairs)
	return v, nil
}

// namesOf leaves out the folders that all the paths start with.
func namesOf(paths []string) []string {
	var names []string
	for _, path := range paths {
		names = append(names, filepath.ToSlash(filepath.Clean(path)))
	}
	for len(names) > 0 {
		folder, _, _ := strings.Cut(names[0], "/")
		if slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, folder+"/") || name == "/" }) {
			break
		}
		for i := range names {
			names[i] = names[i][len(folder)+1:]
		}
	}
	return names
}

// Path returns that of the page. It is a secret.
func (v *Viewer) Path() string { return "/" + v.key + "/" }

// Close waits for the requests under way.
func (v *Viewer) Close() {
	v.replacing.Lock()
	defer v.replacing.Unlock()
	for _, run := range v.runs {
		run.Close()
	}
	v.runs = nil
}

func (v *Viewer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	// A site that opens the page in a window can then neither steer it nor time its searches.
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	key, route, hasRoute := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	isLinkToData := r.Header.Get("Sec-Fetch-Dest") == "document" && route != ""
	switch {
	case !origin.IsLoopback(r.Host) || !origin.IsLoopback(r.RemoteAddr):
		http.Error(w, "assay view serves only a browser on its own machine, at localhost", http.StatusForbidden)
	case origin.IsForeign(r.Method, r.Host, r.Header.Get) || isLinkToData:
		http.Error(w, "only the viewer's own page can use it", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(key), []byte(v.key)) != 1:
		http.Error(w, "open the whole address that assay view printed; it is new at each start", http.StatusForbidden)
	case !hasRoute:
		http.Redirect(w, r, v.Path(), http.StatusFound)
	default:
		http.StripPrefix("/"+v.key, v.routes).ServeHTTP(w, r)
	}
}

// A listedRun is what the page starts with.
type listedRun struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	pastrun.Description
}

func (v *Viewer) servePage(w http.ResponseWriter, _ *http.Request) {
	v.refresh()
	v.replacing.RLock()
	defer v.replacing.RUnlock()
	var listed []listedRun
	for i, run := range v.runs {
		listed = append(listed, listedRun{v.names[i], run.id, run.Outline()})
	}
	data, err := json.Marshal(listed)
	if err != nil {
		refuse(w, err)
		return
	}
	web.View().Serve(w, "assay view", data)
}

// refresh reads again each run whose files have changed.
func (v *Viewer) refresh() {
	if !v.hasStale() {
		return
	}
	v.replacing.Lock()
	defer v.replacing.Unlock()
	for _, run := range v.runs {
		if !run.IsStale() {
			continue
		}
		fresh, err := pastrun.Open(run.path, v.options)
		if err != nil {
			run.problem = fmt.Sprintf("These are the results as they were, since the folder cannot be read now: %v.", err)
			continue
		}
		run.Close()
		*run = servedRun{Run: fresh, path: run.path, id: rand.Text()}
	}
}

func (v *Viewer) hasStale() bool {
	v.replacing.RLock()
	defer v.replacing.RUnlock()
	return slices.ContainsFunc(v.runs, (*servedRun).IsStale)
}
