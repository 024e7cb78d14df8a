package playground

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/internal/run/abi"
)

// operations are those of the module that the page uses, by their names there without "assay_".
var operations = map[string]abi.Operation{
	"compile":   abi.Compile,
	"open_file": abi.OpenFile,
	"feed":      abi.Feed,
	"end":       abi.End,
	"summary":   abi.Summary,
	"recall":    abi.Recall,
	"asked":     abi.Asked,
	"show":      abi.Show,
	"replay":    abi.Replay,
	"free":      abi.Free,
}

// abandonedAfter is how long a handle may lie unused. A page holds one only while it works, so such a one is a closed tab's.
const abandonedAfter = time.Hour

// statusHeader has what the module's function would return: a new handle, 0, or -1.
const statusHeader = "X-Assay-Status"

// A localEngine stands in for the module. It answers POST /engine/OPERATION?handle=N, whose body is the input, with the output.
type localEngine struct {
	mu       sync.Mutex
	instance abi.Instance
	lastUsed map[int32]time.Time
}

func (e *localEngine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, enginePath)
	handle, err := strconv.ParseInt(r.URL.Query().Get("handle"), 10, 32)
	if operations[name] == nil || err != nil {
		http.NotFound(w, r)
		return
	}
	input, err := io.ReadAll(http.MaxBytesReader(w, r.Body, abi.MaxInputBytes))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	status, output := e.call(name, int32(handle), input)
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set(statusHeader, strconv.Itoa(int(status)))
	_, _ = io.WriteString(w, output) // the page may have gone
}

func (e *localEngine) call(name string, handle int32, input []byte) (status int32, output string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := time.Now()
	if e.lastUsed == nil {
		e.lastUsed = map[int32]time.Time{}
	}
	if _, isOpen := e.lastUsed[handle]; isOpen {
		e.lastUsed[handle] = now
	}
	for other, used := range e.lastUsed {
		if now.Sub(used) > abandonedAfter {
			e.instance.Call(abi.Free, other, 0)
			delete(e.lastUsed, other)
		}
	}

	size := uint32(len(input))
	copy(e.instance.Input(size), input)
	status = e.instance.Call(operations[name], handle, size)
	if status > 0 {
		e.lastUsed[status] = now
	}
	if name == "free" {
		delete(e.lastUsed, handle)
	}
	return status, string(e.instance.Output)
}
