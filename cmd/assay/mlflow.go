package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/results/report"
	"github.com/assay/assay/internal/results/runfolder"
	"github.com/assay/assay/internal/team/api"
	"github.com/assay/assay/internal/team/mlflow"
)

// logToMLflow logs a plain run's counts, and nothing from its cases. Each variant is an MLflow run, so that MLflow can compare them.
func logToMLflow(ctx context.Context, client *mlflow.Client, suite string, start time.Time, r *report.Report) error {
	var summary bytes.Buffer
	if err := runfolder.WriteJSON(&summary, r.Summary); err != nil {
		return err
	}
	variants := r.Summary.Variants
	if variants == nil {
		variants = map[string]*engine.Variant{"": {State: r.Summary.State, Group: engine.Group{Counts: r.Summary.Counts, Checks: r.Summary.Checks}}}
	}
	shared := rand.Text()
	for _, name := range slices.Sorted(maps.Keys(variants)) {
		variant := variants[name]
		run := &mlflow.Run{
			Identity: rand.Text(), Name: filepath.Base(suite), Start: start, Artifacts: map[string][]byte{"summary.json": summary.Bytes()},
			Tags: map[string]string{"assay.state": string(variant.State), "assay.partial": fmt.Sprint(r.Summary.Partial), "assay.run": shared},
		}
		if name != "" {
			run.Name += fmt.Sprintf(" [%.100s]", name)
			run.Tags["assay.variant"] = name
		}
		run.AddCounts(variant.Counts)
		for _, check := range variant.Checks {
			run.AddCounts(check.Counts, check.Name)
		}
		if err := logRun(ctx, client, run); err != nil {
			return err
		}
	}
	return nil
}

func logRun(ctx context.Context, client *mlflow.Client, run *mlflow.Run) error {
	ctx, cancel := context.WithTimeout(ctx, api.ExportWait)
	defer cancel()
	err := client.Log(ctx, run, nil)
	if err == nil {
		fmt.Fprintf(os.Stderr, "Logged as the MLflow run %s.\n", report.Inert(run.ID))
	}
	return err
}
