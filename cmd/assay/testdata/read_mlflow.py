"""Prints the runs and traces in the experiment assay."""

import mlflow

client = mlflow.MlflowClient()
experiment = client.get_experiment_by_name("assay").experiment_id
runs = client.search_runs([experiment])
print(len(runs), "runs")
for run in runs:
    if "assay.session_id" in run.data.tags:
        receipt = mlflow.artifacts.load_dict(run.info.artifact_uri + "/ci-session.json")
        print(receipt["session_id"], run.info.status, receipt["state"], receipt["export_state"])
    if "assay.variant" in run.data.tags:
        print(run.info.run_name, run.data.tags["assay.state"], run.data.metrics["pass_rate"])
    for name in run.data.metrics:
        print(f" {name}={[metric.value for metric in client.get_metric_history(run.info.run_id, name)]}")
traces = client.search_traces(locations=[experiment])
print(len(traces), "traces")
for trace in traces:
    span = trace.data.spans[0]
    print(span.inputs["input"], span.outputs["output"], *sorted(f"{a.name}={a.value}" for a in trace.info.assessments))
