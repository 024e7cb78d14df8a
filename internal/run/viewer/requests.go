package viewer

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"

	"github.com/assay/assay/internal/results/caseindex"
	"github.com/assay/assay/internal/run/pastrun"
	"github.com/assay/assay/internal/system/scratch"
)

// maxBodyBytes leaves room for the keys of two million cases.
const maxBodyBytes = 16 << 20

var errOldPage = errors.New("the results have been read again since this page was loaded; load it again")

// An answerer returns a value to send as JSON, or nil if it has answered itself.
type answerer func(w http.ResponseWriter, r *http.Request) (any, error)

func (v *Viewer) handle(pattern string, answer answerer) {
	v.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		v.replacing.RLock()
		defer v.replacing.RUnlock()
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		value, err := answer(w, r)
		if err != nil {
			refuse(w, err)
		} else if value != nil {
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(value) // the page may have gone
		}
	})
}

func (v *Viewer) handleRun(pattern string, answer func(*servedRun, http.ResponseWriter, *http.Request) (any, error)) {
	v.handle(pattern, func(w http.ResponseWriter, r *http.Request) (any, error) {
		run, err := v.run(r.PathValue("run"))
		if err != nil {
			return nil, err
		}
		return answer(run, w, r)
	})
}

func (v *Viewer) run(id string) (*servedRun, error) {
	for _, run := range v.runs {
		if run.id == id {
			return run, nil
		}
	}
	return nil, errOldPage
}

func refuse(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	switch _, isBad := errors.AsType[pastrun.BadRequest](err); {
	case isBad:
		status = http.StatusBadRequest
	case errors.Is(err, pastrun.ErrNoCase):
		status = http.StatusNotFound
	case errors.Is(err, errOldPage):
		status = http.StatusConflict
	}
	http.Error(w, err.Error(), status)
}

func badRequest(err error) error { return pastrun.BadRequest(err.Error()) }

func describe(run *servedRun, _ http.ResponseWriter, _ *http.Request) (any, error) {
	description := run.Describe()
	if run.problem != "" {
		description.Notices = append(description.Notices, run.problem)
	}
	return description, nil
}

func listCases(run *servedRun, _ http.ResponseWriter, r *http.Request) (any, error) {
	values := r.URL.Query()
	if values.Has("case") {
		number, err := strconv.Atoi(values.Get("case"))
		if err != nil {
			return nil, pastrun.ErrNoCase
		}
		return run.Case(number)
	}
	request, err := caseindex.ParseRequest(values)
	if err != nil {
		return nil, badRequest(err)
	}
	return run.Page(r.Context(), request, pastrun.MarkFilter(values.Get("mark")))
}

func listMarks(run *servedRun, _ http.ResponseWriter, _ *http.Request) (any, error) {
	return run.Marks()
}

// setMark answers with all the marks, since other cases may have the same reply.
func setMark(run *servedRun, _ http.ResponseWriter, r *http.Request) (any, error) {
	body := struct {
		Case    int          `json:"case"`
		Attempt int          `json:"attempt"`
		Mark    pastrun.Mark `json:"mark"`
	}{Case: -1}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		return nil, badRequest(err)
	}
	if err := run.SetMark(body.Case, body.Attempt, body.Mark); err != nil {
		return nil, err
	}
	return run.Marks()
}

func save(run *servedRun, w http.ResponseWriter, r *http.Request) (any, error) {
	var body struct {
		Cases    []int32 `json:"cases"`
		Labelled bool    `json:"labelled"`
	}
	request, err := caseindex.ParseRequest(r.URL.Query())
	err = errors.Join(err, json.NewDecoder(r.Body).Decode(&body))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, pastrun.BadRequest("the selection is past the limit of about 2,000,000 cases; save it in parts")
	}
	if err != nil {
		return nil, badRequest(err)
	}
	// Nothing is sent until the file is whole, so that no error leaves a part of one.
	file, dispose, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer dispose()
	selection := pastrun.Selection{Numbers: body.Cases, Query: request.Query, Marked: pastrun.MarkFilter(r.URL.Query().Get("mark"))}
	saved, err := run.Save(r.Context(), file, selection, body.Labelled)
	if err != nil {
		return nil, err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil, err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Length", strconv.FormatInt(size, 10))
	w.Header().Set("Assay-Rows", strconv.Itoa(saved.Rows))
	w.Header().Set("Assay-Left-Out", strconv.Itoa(saved.LeftOut))
	_, _ = io.Copy(w, io.NewSectionReader(file, 0, size)) // the page may have gone
	return nil, nil
}
