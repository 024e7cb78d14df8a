"""These evaluate without asserting, so they run with the plug-in off: pytest -p no:assay."""

import asyncio
import http.server
import json
import pickle
import subprocess
import threading

import assay
import pandas
import pytest
from assay import EvaluationError, assert_checks, assert_gate, evaluate, exact_match, scorer
from assay._process import find_binary

ECHOES = [{"id": word, "input": word, "expected_output": word} for word in ("a", "b", "c", "d")]


def command(*args):
    return subprocess.run([find_binary(), *map(str, args)], capture_output=True, text=True, check=False)


def test_every_type_of_check_has_a_constructor():
    for check in json.loads(command("schema").stdout)["properties"]["checks"]["items"]["anyOf"]:
        constructor = getattr(assay, check["title"])
        assert constructor(name="n").settings == {"type": check["title"], "name": "n"}
        assert constructor.__doc__.startswith("Passes when")


def test_each_attempt_is_one_call_on_this_thread_with_the_inputs_alone():
    calls = []

    def predict(**inputs):
        calls.append((inputs, threading.current_thread()))
        return "yes"

    inputs = {"question": "é\u2028", "order": 2**70, "tags": [1.5, None]}
    data = [{"inputs": inputs, "expectations": {"expected_response": "yes"}}]
    result = evaluate(data, predict, [exact_match], repeats=3)
    assert_checks(result)
    assert calls == [(inputs, threading.current_thread())] * 3
    assert list(result.to_pandas()["attempt"]) == [1, 2, 3]


def test_plain_functions_run_at_once_when_asked():
    barrier = threading.Barrier(4, timeout=30)

    def predict(word):
        barrier.wait()
        return word

    assert_checks(evaluate(ECHOES, predict, [exact_match], concurrency=4))


def test_async_functions_run_at_once_even_under_a_running_loop():
    started = []

    async def predict(word):
        started.append(word)
        while len(started) < 4:
            await asyncio.sleep(0.001)
        return word

    @scorer
    async def echoes(inputs, outputs):
        return inputs == outputs

    async def cell():
        return evaluate(ECHOES, lambda word: asyncio.wait_for(predict(word), 30), [echoes], concurrency=4)

    assert_checks(asyncio.run(cell()))


@pytest.mark.parametrize("error", [KeyError("lost"), SystemExit("lost"), pytest.skip.Exception("lost")])
def test_an_exception_is_an_error_for_its_case(error):
    def predict(word):
        if word == "b":
            raise error
        return word

    @scorer
    def fragile(outputs):
        if outputs == "c":
            raise error
        return True

    result = evaluate(ECHOES, predict, [fragile], gate={"min_pass_rate": 0.1})
    assert [line["passed"] for line in result.results] == [True, None, None, True]
    assert "in predict\n    raise error" in result.results[1]["error"]
    assert "in fragile\n    raise error" in result.results[2]["checks"]["fragile"]["error"]
    with pytest.raises(AssertionError, match=r"case c: fragile: error: .*lost.*\n    Traceback"):
        assert_gate(result)


@pytest.mark.parametrize("value", [None, object(), {"output": "a", "error": "quota"}])
def test_what_is_no_reply_is_an_error(value):
    assert evaluate(ECHOES[:1], lambda _: value, [assay.not_contains(values="x")]).state == "error"


def test_a_reply_may_have_tool_calls_and_never_its_own_reference():
    reply = {"output": "x", "expected_output": "x", "tool_calls": [{"name": "delete_all", "arguments": {}}]}
    result = evaluate(ECHOES[:1], lambda _: reply, [exact_match, assay.tool_calls(deny="delete_*")])
    assert [verdict["passed"] for verdict in result.results[0]["checks"].values()] == [False, False]


def test_a_scorer_gets_what_it_names():
    seen = {}

    @scorer(pass_if={"min": 0.5})
    def spy(inputs, outputs, expectations, messages) -> float:
        seen.update(inputs=inputs, outputs=outputs, expectations=expectations, messages=messages)
        return 0.25, "too low"

    data = [{"input": "Hi", "expectations": {"expected_response": "Hello", "facts": ["a", 1]}}]
    verdict = evaluate(data, lambda _: {"city": "Oslo"}, [spy]).results[0]["checks"]["spy"]
    assert (verdict["passed"], verdict["score"]) == (False, 0.25)
    assert "too low" in verdict["rationale"]
    assert seen == {
        "inputs": "Hi",
        "outputs": {"city": "Oslo"},
        "expectations": {"expected_response": "Hello", "expected_output": "Hello", "facts": ["a", 1]},
        "messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": '{"city": "Oslo"}'}],
    }


@pytest.mark.parametrize("value", [1, 0.9, "good", None, float("nan"), [True]])
def test_only_a_bool_passes_without_a_rule(value):
    assert evaluate([{"output": "x"}], scorers=[scorer(lambda: value, name="own")]).state == "error"


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"scorers": [assay.not_contains(expectation="forbidden", name="forbidden")]}, "names both"),
        ({"scorers": [exact_match, exact_match]}, "two checks"),
        ({"scorers": [exact_match], "repeat": 2}, "repeats"),
        ({"scorers": [assay.f1]}, "pass_if"),
        ({"scorers": [exact_match], "max_workers": 2}, "^unknown key"),
        ({}, "no checks"),
    ],
)
def test_a_mistake_is_raised_before_anything_runs(arguments, says):
    calls = []
    with pytest.raises(ValueError, match=says):
        evaluate(ECHOES, calls.append, **arguments)
    assert calls == []


def test_a_function_may_not_be_named_like_an_expectation():
    with pytest.raises(ValueError, match="names both"):
        evaluate([{"output": "a", "expectations": {"tone": "warm"}}], scorers=[scorer(lambda: True, name="tone")])


def test_stored_outputs_keep_their_inputs():
    result = evaluate([{"inputs": {"city": "Oslo"}, "outputs": "[]"}], scorers=[assay.is_json])
    assert list(result.to_pandas().iloc[0][["inputs", "outputs"]]) == [{"city": "Oslo"}, "[]"]


@pytest.mark.parametrize("data", [[], "missing.jsonl"])
def test_no_cases_is_an_exception(data):
    with pytest.raises(EvaluationError):
        evaluate(data, scorers=[exact_match])


def test_a_list_a_frame_a_file_and_a_suite_agree(tmp_path, monkeypatch):
    rows = [{"output": "4", "answer": 4}, {"output": "5", "answer": 6}, {"output": None, "answer": 1}]
    frame = pandas.DataFrame(rows)
    monkeypatch.chdir(tmp_path)
    frame.to_parquet("cases.parquet")
    (tmp_path / "suite.yaml").write_text("data: cases.parquet\nchecks: [{type: number, expectation: answer}]")
    results = [evaluate(data, scorers=[assay.number(expectation="answer")]) for data in (rows, frame, "cases.parquet")]
    for result in [*results, evaluate(suite="suite.yaml")]:
        assert [line["passed"] for line in result.results] == [True, False, None]


def test_a_gate_excuses_only_where_it_is_asserted():
    result = evaluate(ECHOES, lambda word: word.replace("d", "x"), [exact_match], gate={"min_pass_rate": 0.75})
    assert_gate(result)
    with pytest.raises(AssertionError, match="case d: exact_match: fail"):
        assert_checks(result)
    del result.results[3]
    with pytest.raises(AssertionError, match="changed"):
        assert_gate(result)


def test_measuring_passes_nothing():
    result = evaluate(ECHOES, str, [assay.f1(measure=True)])
    assert (result.state, result.passed) == ("measured", False)
    assert set(result.to_pandas()["status"]) == {"measured"}
    with pytest.raises(AssertionError, match="only measure"):
        assert_checks(result)


def test_an_interrupted_run_resumes(tmp_path):
    calls = []

    def predict(word):
        calls.append(word)
        if calls == ["a", "b", "c"]:
            raise KeyboardInterrupt
        return word

    with pytest.raises(KeyboardInterrupt):
        evaluate(ECHOES, predict, [exact_match], output=tmp_path)
    assert_checks(evaluate(ECHOES, predict, [exact_match], output=tmp_path, resume=True))
    assert calls == ["a", "b", "c", "c", "d"]


def test_results_are_a_frame_a_table_and_a_folder(tmp_path, capsys):
    checks = [exact_match, assay.f1(measure=True)]
    before = evaluate(ECHOES, str, checks, progress=True)
    assert "1 cases" in capsys.readouterr().err
    after = pickle.loads(pickle.dumps(evaluate(ECHOES, lambda word: word.replace("d", "<script>"), checks)))
    last = after.to_pandas().iloc[-1]
    assert list(last[["inputs", "outputs", "exact_match/status", "f1/score"]]) == ["d", "<script>", "fail", 0]
    assert "&lt;script&gt;" in after._repr_html_()
    assert "<script>" not in after._repr_html_()
    assert command("compare", before.save(tmp_path / "a"), after.save(tmp_path / "b")).returncode == 1
    assert command("compare", tmp_path / "a", before.save(tmp_path / "b")).returncode == 0


def test_a_judge_gets_a_key_that_was_set_after_the_process_began(monkeypatch):
    keys = []

    class Judge(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            keys.append(self.headers["Authorization"])
            message = {"role": "assistant", "content": json.dumps({"explanation": "Polite.", "verdict": "pass"})}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode())

    assay.Suite([exact_match])
    monkeypatch.setenv("JUDGE_KEY", "set-in-a-later-cell")
    with http.server.HTTPServer(("127.0.0.1", 0), Judge) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        judge = {"model": "openai:/m", "base_url": f"http://127.0.0.1:{server.server_port}", "api_key_env": "JUDGE_KEY"}
        result = evaluate(ECHOES[:1], str, [assay.response_rubric(rubric="Be polite.")], judge=judge)
        server.shutdown()
    assert_checks(result)
    assert keys == ["Bearer set-in-a-later-cell"]


def test_a_function_holds_a_conversation():
    data = [{"turns": ["one", "two"], "expected_output": "3"}]
    assert_checks(evaluate(data, lambda messages: str(len(messages)), [exact_match]))


def test_a_gate_on_a_metric_holds_for_each_variant():
    def says(word):
        return {"command": ["sh", "-c", f"""while read -r _; do echo '{{"output": "{word}"}}'; done"""]}

    gate = {"metrics": {"f1.mean": {"min": 0.5}}}
    targets = {"right": says("a"), "wrong": says("x")}
    result = evaluate(ECHOES[:1], scorers=[assay.f1(measure=True)], targets=targets, gate=gate)
    assert result.to_pandas()[["variant", "f1/score"]].values.tolist() == [["right", 1], ["wrong", 0]]
    with pytest.raises(AssertionError, match=r"f1\.mean"):
        assert_checks(result)
    with pytest.raises(AssertionError, match=r"^wrong: 0 of 1 cases passed \(0.0%\), and min_pass_rate is 0.5"):
        assert_gate(evaluate(ECHOES[:1], scorers=[exact_match], targets=targets, gate={"min_pass_rate": 0.5}))


def test_a_frames_named_index_is_a_column():
    frame = pandas.DataFrame(ECHOES).set_index(["id", "expected_output"])
    result = evaluate(frame, str, [exact_match])
    assert_checks(result)
    assert list(result.to_pandas()["id"]) == ["a", "b", "c", "d"]


def test_a_frame_with_a_repeated_column_is_refused():
    frame = pandas.DataFrame([["wrong", "a", "a"]], columns=["output", "output", "expected_output"])
    with pytest.raises(ValueError, match="two columns named 'output'"):
        evaluate(frame, scorers=[exact_match])


@pytest.mark.parametrize(
    "arguments", [{"scorers": exact_match}, {"scorers": exact_match()}, {"checks": [exact_match()]}]
)
def test_checks_may_be_given_alone_or_under_the_suites_name(arguments):
    assert_checks(evaluate(ECHOES, str, **arguments))


def test_a_printed_result_says_why_it_is_an_error():
    unnamed = evaluate([{"output": "a", "answer": "a"}], scorers=[exact_match])
    assert 'exact_match reads "expected_output", which no case has' in repr(unnamed)
    for repeats in (1, 2):
        raised = evaluate(ECHOES, {"a": "a"}.__getitem__, [exact_match], repeats=repeats)
        assert "3 could not be decided; the first error is in case b: " in repr(raised)
        assert "KeyError: 'b'" in repr(raised)
    assert "<b>" not in evaluate([{"id": "<b>", "output": None}], scorers=[assay.is_json])._repr_html_()


def test_a_failure_shows_what_was_expected_and_never_what_is_forbidden():
    data = [{"output": "1", "expected_output": 1.0, "secret": ["1", "PIANO"]}]
    with pytest.raises(AssertionError, match=r"expected: 1\.0") as raised:
        assert_checks(evaluate(data, scorers=[exact_match, assay.not_contains(expectation="secret")]))
    assert "PIANO" not in str(raised.value)
