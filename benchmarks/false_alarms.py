"""How close a healthy set-up comes to its limits: on many canary seeds, and on larger models."""

from benchmarks.options import parser_for, setup_of
from tests.testbed.program import Json, Word, check, write_model
from tests.testbed.trained_model import FORMATS, trained_model


def describe(name: str, report: Json) -> None:
    used, where = max(
        (phase["limit_used"], case["id"]) for case in report["cases"] for phase in case["phases"]
    )
    passed = sum(case["status"] == "pass" for case in report["cases"])
    print(
        f"{name:16} {report['verdict']}, {passed} of {len(report['cases'])} cases,",
        f"{report['seconds']:.0f} s;",
        f"at most {used:.2f} of a limit, in {where}",
        flush=True,
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--suite", default="quick")
    parser.add_argument("--seeds", type=int, default=0, help="how many canary seeds")
    parser.add_argument("--trained", nargs="*", choices=FORMATS, default=[], help="SmolLM2, in these formats")
    parser.add_argument("--billion", action="store_true", help="a generated model of 1.1B parameters")
    arguments = parser.parse_args()
    setup = setup_of(arguments)

    def measure(name: str, *words: Word) -> None:
        describe(name, check(setup.out / name, *setup.options, "--suite", arguments.suite, *words))

    for seed in range(1, arguments.seeds + 1):
        measure(f"seed-{seed}", "--seed", seed)
    models = [trained_model(name) for name in arguments.trained]
    if arguments.billion:
        models.append(write_model("billion", setup.out / "billion.gguf"))
    for model in models:
        measure(model.stem, "--model", model, "--only", f"{model.stem}/*")


if __name__ == "__main__":
    main()
