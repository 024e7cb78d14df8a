package mlflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/assay/assay/engine"
)

// The most that log-batch takes at once is 1,000 metrics or 100 tags.
const batchSize = 100

const identityTag = "assay.id"

// A Run is what to log. Logging one again, under the same Identity, completes the same MLflow run.
type Run struct {
	// Identity has only letters and digits.
	Identity, Name string
	Start          time.Time
	Tags           map[string]string
	Metrics        map[string]float64
	// Artifacts are by file name.
	Artifacts map[string][]byte

	// ID is MLflow's, once the run exists.
	ID                      string
	experiment, artifactURI string
}

// AddCounts adds metrics under a prefix, of which each part is made a valid name.
func (r *Run) AddCounts(c engine.Counts, prefix ...string) {
	name := ""
	for _, part := range prefix {
		name += fmt.Sprintf("%.90s/", strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
				return r
			}
			return '_'
		}, part))
	}
	if r.Metrics == nil {
		r.Metrics = map[string]float64{}
	}
	// Names that differ only in punctuation must not overwrite each other.
	for r.hasMetric(name + "errors") {
		name = strings.TrimSuffix(name, "/") + "_/"
	}
	if c.OnlyMeasures() {
		r.Metrics[name+"measured"] = float64(c.Measured)
	} else {
		r.Metrics[name+"pass_rate"] = c.PassRate
		r.Metrics[name+"passed"] = float64(c.Passed)
	}
	r.Metrics[name+"failed"] = float64(c.Failed)
	r.Metrics[name+"errors"] = float64(c.Errors)
	if c.Metrics != nil {
		r.Metrics[name+"unscored"] = float64(c.Metrics.Unscored)
	}
	for _, figure := range c.Metrics.Figures() {
		r.Metrics[name+figure.Name] = figure.Value
	}
}

func (r *Run) hasMetric(name string) bool {
	_, has := r.Metrics[name]
	return has
}

// Log makes or finds the run, fills it in, and marks it finished. Just before that it calls addTraces, unless that is nil.
func (c *Client) Log(ctx context.Context, r *Run, addTraces func() error) error {
	defer c.http.CloseIdleConnections()
	err := retry(ctx, func() error {
		if err := c.open(ctx, r); err != nil {
			return err
		}
		return c.fill(ctx, r)
	})
	if err == nil && addTraces != nil {
		err = addTraces()
	}
	if err == nil {
		err = retry(ctx, func() error {
			return c.post(ctx, "2.0/mlflow/runs/update", object{"run_id": r.ID, "status": "FINISHED", "end_time": time.Now().UnixMilli()}, nil)
		})
	}
	return c.explain(err)
}

type runInfo struct {
	Info struct {
		ID          string `json:"run_id"`
		ArtifactURI string `json:"artifact_uri"`
	}
}

// open searches first, since the reply to an earlier try may have been lost.
func (c *Client) open(ctx context.Context, r *Run) (err error) {
	if r.experiment, err = c.experiment(ctx); err != nil {
		return err
	}
	var answer struct {
		Runs []runInfo
		Run  runInfo
	}
	filter := fmt.Sprintf("tags.`%s` = '%s'", identityTag, r.Identity)
	if err := c.post(ctx, "2.0/mlflow/runs/search", object{"experiment_ids": []string{r.experiment}, "filter": filter}, &answer); err != nil {
		return err
	}
	if len(answer.Runs) > 0 {
		answer.Run = answer.Runs[0]
	} else {
		tags := []object{{"key": identityTag, "value": r.Identity}, {"key": "mlflow.run.isEval", "value": "true"}}
		run := object{"experiment_id": r.experiment, "run_name": r.Name, "start_time": r.Start.UnixMilli(), "tags": tags}
		if err := c.post(ctx, "2.0/mlflow/runs/create", run, &answer); err != nil {
			return err
		}
	}
	r.ID, r.artifactURI = answer.Run.Info.ID, answer.Run.Info.ArtifactURI
	if r.ID == "" {
		return errNotMLflow
	}
	return nil
}

func (c *Client) fill(ctx context.Context, r *Run) error {
	var tags, metrics []object
	for _, key := range slices.Sorted(maps.Keys(r.Tags)) {
		tags = append(tags, object{"key": key, "value": fmt.Sprintf("%.4000s", r.Tags[key])})
	}
	// With the same time, MLflow takes a metric that it has already for no new value.
	for _, key := range slices.Sorted(maps.Keys(r.Metrics)) {
		metrics = append(metrics, object{"key": key, "value": r.Metrics[key], "timestamp": r.Start.UnixMilli(), "step": 0})
	}
	for kind, items := range map[string][]object{"tags": tags, "metrics": metrics} {
		for batch := range slices.Chunk(items, batchSize) {
			if err := c.post(ctx, "2.0/mlflow/runs/log-batch", object{"run_id": r.ID, kind: batch}, nil); err != nil {
				return err
			}
		}
	}
	for name, content := range r.Artifacts {
		if err := c.putArtifact(ctx, r.artifactURI, name, content); err != nil {
			return err
		}
	}
	return nil
}
