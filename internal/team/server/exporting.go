package server

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/store"
)

// A call that may export a session holds a shared lock on this file. The store cannot say that
// an export is under way, since it would go on saying so after a crash.
func (s *Server) exportingPath(id string) string {
	return filepath.Join(s.store.Dir, "exports", id+".active")
}

// markExporting makes a session's export show as under way, in any process, until the lock is closed.
func (s *Server) markExporting(id string) (*flock.Flock, error) {
	lock := flock.New(s.exportingPath(id))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	return lock, lock.RLock()
}

func (s *Server) isExporting(id string) (bool, error) {
	// Two probes at once would take each other for an export.
	s.probing.Lock()
	defer s.probing.Unlock()
	probe := flock.New(s.exportingPath(id), flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryLock()
	if errors.Is(err, os.ErrNotExist) {
		return false, nil
	}
	return !free, err
}

// current returns a session as the API gives it, with any export that is under way.
func (s *Server) current(ctx context.Context, session *store.Session) (api.Session, error) {
	id := session.Receipt.SessionID
	exporting, err := s.isExporting(id)
	if err == nil && !exporting && !session.Sealed {
		// Its export may have ended since the session was read.
		session, err = s.store.Session(ctx, store.Filter{}, id)
	}
	if err != nil {
		return api.Session{}, err
	}
	if !exporting || session.Sealed {
		answer := atRest(session)
		answer.Exporting = exporting
		return answer, nil
	}
	answer := session.Session
	answer.Exporting = true
	answer.Pending = session.RequiresExport
	answer.Receipt.ExportState = api.Pending
	if session.RequiresExport {
		// A program that knows nothing of Pending must not take this for a pass.
		answer.Receipt.Fail("the export to MLflow is required, and is still under way")
	}
	return answer, nil
}
