package suitefile

import (
	"path/filepath"

	"github.com/assay/assay/internal/data/contract"
	"github.com/assay/assay/internal/engine/suites"
	"github.com/assay/assay/internal/results/runfolder"
)

// Describe returns the content of run.json.
func (s *File) Describe() *runfolder.Run {
	suite := s.Program.Suite()
	run := &runfolder.Run{
		Suite:        filepath.Base(s.Path),
		MinPassRate:  suites.MinPassRate(s.Program),
		MetricBounds: suites.MetricBounds(s.Program),
		Measuring:    s.Program.NewTally().Measuring,
		GroupBy:      suite.GroupBy,
		Expectations: runfolder.HashedExpectations(s.Program),
		Settings:     runfolder.SettingsOf(s.Program),
	}
	for _, name := range suites.CheckNames(s.Program) {
		run.Checks = append(run.Checks, runfolder.Check{Name: name, Hash: s.CheckHashes().Checks[name]})
	}
	return run
}

// CheckHashes works them out when it is first called, which must not be from several goroutines.
func (s *File) CheckHashes() contract.Hashes {
	if s.hashes.Checks == nil {
		s.hashes = contract.HashesOf(s.Program, s.ReadFile)
	}
	return s.hashes
}
