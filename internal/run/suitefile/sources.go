package suitefile

import (
	"path/filepath"

	"github.com/assay/assay/internal/data/join"
	"github.com/assay/assay/internal/data/suiterows"
	"github.com/assay/assay/internal/results/runfolder"
)

// Sources says how a run of the suite reads its rows. The first file is of the cases, and has no name or path yet.
func (s *File) Sources(hasTarget bool) *runfolder.Sources {
	fields := s.Program.Suite().Fields
	sources := &runfolder.Sources{
		Suite:    s.Path,
		Files:    []runfolder.Source{{Fields: fields, Reading: runfolder.ReadingOf(suiterows.Needs(s.Program, hasTarget))}},
		Expected: suiterows.ExpectedOf(s.Program),
	}
	if outputs := s.Outputs(); outputs != "" {
		sources.Files[0].NoReply, sources.Files[0].Joined = true, true
		replies := runfolder.Source{Name: filepath.Base(outputs), Path: outputs, Fields: fields, Reading: runfolder.ReadingOf(join.Needs(s.Program))}
		sources.Files = append(sources.Files, replies)
	}
	return sources
}
