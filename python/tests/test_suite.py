import concurrent.futures
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time

import pandas
import pytest
from assay import EvaluationError, ScoreError, Suite, _process, evaluate, exact_match, reward_function, scorer

ROWS = [{"id": "same", "output": str(n), "expected_output": str(n - n % 3)} for n in range(1000)]
PASSED = [n % 3 == 0 for n in range(1000)]


@scorer(pass_if={"max": 1})
def length(outputs) -> int:
    return len(outputs)


def verdicts(suite):
    return [line["passed"] for line in suite.score_many(ROWS)]


def test_many_rows_are_each_scored_as_one_would_be():
    suite = Suite("checks: [{type: exact_match}]")
    assert verdicts(suite) == PASSED
    odd = [{}, {"output": "\ud800", "expected_output": "x"}, {"output": 1, "expected_output": 1}, *ROWS[:70]]
    assert suite.score_many(iter(odd)) == [suite.score(row) for row in odd]
    assert suite.score({})["passed"] is None
    assert suite.score_many([]) == []


def test_a_suite_finds_its_files_and_places_its_mistakes(tmp_path):
    (tmp_path / "schema.json").write_text('{"type": "array"}')
    (tmp_path / "suite.yaml").write_text("checks: [{type: json_schema, schema: schema.json}]")
    suite = Suite.load(tmp_path / "suite.yaml")
    assert [suite.score({"output": text})["passed"] for text in ("[]", "{}")] == [True, False]
    with pytest.raises(ValueError, match=r"suite:1:17: .*\n.*not_contains"):
        Suite("checks: [{type: not_contain}]")


def test_a_suite_asks_its_functions():
    suite = pickle.loads(pickle.dumps(Suite([length])))
    lines = suite.score_many(ROWS[9:11])
    assert [(line["id"], line["passed"]) for line in lines] == [("same", True), ("same", False)]


def test_a_line_of_json_is_read_as_written():
    lines = Suite([exact_match]).score_many(['{"output": 1.50, "expected_output": "1.50"}', "{"])
    assert [line["passed"] for line in lines] == [True, None]


def test_threads_share_one_process():
    suite = Suite([exact_match])
    process = _process.current()
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        assert list(pool.map(verdicts, [suite] * 16)) == [PASSED] * 16
    assert _process.current() is process


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_other_processes_start_their_own(method):
    suite = Suite([exact_match])
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(verdicts, [suite] * 2) == [PASSED] * 2
    assert verdicts(suite) == PASSED


def test_a_death_is_an_exception_and_the_next_call_works():
    suite = Suite([exact_match])
    with pytest.raises(EvaluationError, match="process ended"):
        evaluate([{"input": "a"}], lambda _: os.kill(_process.current().pid, signal.SIGKILL), [length])
    assert verdicts(suite) == PASSED


HANGS = """
import os, sys, time, assay
from assay import _process

def hang(_):
    if os.fork() == 0:  # a child that lives on must not keep the process alive
        sys.stdin.read()
        os._exit(0)
    print(_process.current().pid, flush=True)
    time.sleep(600)

assay.evaluate([{"input": "a"}], hang, [assay.is_json], concurrency=int(sys.argv[1]))
"""


def is_running(pid):
    ps = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False)
    state = ps.stdout.strip()
    return state != "" and not state.startswith("Z")


@pytest.mark.parametrize(("ending", "concurrency"), [("SIGINT", "1"), ("SIGINT", "2"), ("SIGKILL", "1")])
def test_no_process_is_left_behind(ending, concurrency):
    # A shell starts its background jobs with Ctrl-C ignored.
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + HANGS
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, concurrency], **pipes) as python:
        pid = int(python.stdout.readline())
        python.send_signal(getattr(signal, ending))
        assert python.wait(30) == -getattr(signal, ending)
        deadline = time.monotonic() + 30
        while is_running(pid):
            assert time.monotonic() < deadline
            time.sleep(0.01)


def test_a_reward_is_called_as_trl_calls_it():
    reward = pickle.loads(pickle.dumps(reward_function("checks: [{type: math}]", reference="solution")))
    rewards = reward(
        prompts=[[{"role": "user", "content": "Half?"}]] * 2,
        completions=[[{"role": "assistant", "content": rf"\boxed{{{answer}}}"}] for answer in ("0.5", "2")],
        completion_ids=[[1], [2]],
        trainer_state=object(),
        solution=[r"\frac{1}{2}"] * 2,
        id=[7, 7],
    )
    assert (rewards, reward.__name__) == ([1.0, 0.0], "assay")


def test_a_datasets_own_reply_is_never_rewarded():
    reward = reward_function("checks: [{type: exact_match}]", reference="output")
    earlier = [[{"role": "assistant", "content": "a"}]] * 2
    assert reward(completions=["a", "b"], output=["a", "a"], messages=earlier, finish_reason=["length"] * 2) == [1, 0]


def test_a_reward_may_be_a_score():
    suite = Suite("checks: [{type: f1, measure: true}]")
    batch = {"completions": ["red fox"], "expected_output": ["red hen"]}
    assert reward_function(suite, check="f1")(**batch) == [0.5]
    with pytest.raises(ScoreError, match="only measures"):
        reward_function(suite)(**batch)
    assert reward_function(Suite([length]), check="length")(completions=["abc"]) == [3]


def test_an_error_is_no_reward_unless_one_is_named():
    suite = Suite([exact_match])
    batch = {"completions": ["a", "b"], "expected_output": ["a", None]}
    with pytest.raises(ScoreError, match="completion 1 .*expected_output"):
        reward_function(suite)(**batch)
    assert reward_function(suite, on_error=-1)(**batch) == [1, -1]
    assert reward_function(suite, on_error=None)(**batch) == [1, None]


@pytest.mark.parametrize("source", [[exact_match], exact_match, {"checks": [{"type": "exact_match"}]}])
def test_a_reward_is_made_from_whatever_makes_a_suite(source):
    assert reward_function(source, reference="answer")(completions=["a", "b"], answer=["a", "a"]) == [1, 0]


@pytest.mark.parametrize("column", [pandas.Series, lambda values: pandas.Series(values).to_numpy()])
def test_a_rewards_columns_may_be_arrays(column):
    checks = [{"type": "word_count", "max_words": 5}, exact_match(when={"field": "kind", "in": ["quiz"]})]
    batch = {"completions": ["a", "a"], "expected_output": ["b", "b"], "kind": ["quiz", "chat"]}
    assert reward_function(Suite(checks))(**{name: column(values) for name, values in batch.items()}) == [0, 1]


def test_a_reward_never_takes_text_for_a_list():
    reward = reward_function([exact_match], reference="answer")
    with pytest.raises(TypeError, match="completions must be a list"):
        reward(completions="42", answer=["4", "2"])
    for answer in ("42", ["4"]):
        with pytest.raises(ValueError, match="answer must be a list with a value for each"):
            reward(completions=["4", "2"], answer=answer)


def test_a_files_name_is_no_suite(tmp_path):
    for name in ("evals/suite.yaml", tmp_path):
        with pytest.raises(ValueError, match=r"Suite\.load"):
            Suite(name)
    assert Suite("{checks: [{type: is_json}]} # as in suite.yaml").checks == ["is_json"]
