package server

import (
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/store"
)

// atRest returns a session that is not being exported. An export that was never confirmed counts as failed.
func atRest(session *store.Session) api.Session {
	s := session.Session
	if !session.Sealed {
		s.Receipt = afterFailedExport(session)
	}
	return s
}

func answerSession(session *store.Session, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return atRest(session), nil
}

func (s *Server) listSessions(c call) (any, error) {
	sessions, err := s.store.Sessions(c.Context(), c.filter())
	if err != nil {
		return nil, err
	}
	answer := make([]api.Session, len(sessions))
	for i := range sessions {
		answer[i], err = s.current(c.Context(), &sessions[i])
		if err != nil {
			return nil, err
		}
	}
	return answer, nil
}

func (s *Server) showSession(c call) (any, error) {
	session, err := s.store.Session(c.Context(), c.filter(), c.PathValue("session"))
	if err != nil {
		return nil, err
	}
	return s.current(c.Context(), session)
}
