package suitefile

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

	"github.com/assay/assay/internal/jsonscan"
	"github.com/assay/assay/internal/results"
	"github.com/assay/assay/scorers"
)

// Describe returns the content of run.json.
func (s *File) Describe() *results.Run {
	suite := s.Program.Suite()
	run := &results.Run{Suite: filepath.Base(s.Path), MinPassRate: s.Program.MinPassRate(), GroupBy: suite.GroupBy}
	for _, outline := range s.Program.Outline() {
		check, hash := suite.Checks[outline.Index], sha256.New()
		fmt.Fprintf(hash, "%T %s", check.Scorer, settingsOf(check.Scorer, check.Extract, check.Negate, outline.Stage, check.Roles, outline.Model))
		if outline.Judge && suite.Judge != nil {
			hash.Write(suite.Judge.InferenceParams)
		}
		switch scorer := check.Scorer.(type) {
		case scorers.JSONSchema:
			hash.Write(s.named[jsonscan.Text(string(scorer.Schema))])
		case scorers.Plugin:
			hash.Write(s.named[scorer.Module])
		}
		run.Checks = append(run.Checks, results.Check{Name: outline.Name, Hash: fmt.Sprintf("%.8x", hash.Sum(nil))})
	}
	return run
}

// settingsOf leaves out a scorer's settings that are not set, so that a release which adds one changes no hash.
func settingsOf(scorer scorers.Scorer, rest ...any) string {
	settings := jsonscan.Encode(rest)
	if object := jsonscan.Encode(scorer); object != "" {
		for key, raw := range jsonscan.Items(object) {
			if raw != "null" && raw != `""` && raw != "false" {
				settings += key + raw
			}
		}
	}
	return settings
}
