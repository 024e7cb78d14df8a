import { load, type Result } from "assay";

const suite = (await load()).compile("checks: [{type: is_json}]");
export const result: Result = await suite.scoreAsync({ output: "1" }, { judge: (question) => question.prompt });
// @ts-expect-error: a verdict may be null
export const passed: boolean = result.passed;
