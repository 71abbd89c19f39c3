"""JUnit XML: a contradicted claim is a failure, and an inconclusive one an error."""

from xml.etree import ElementTree

from ...base.terminal import one_line, printable
from ..outcomes.results import Status
from .model import Run, explanation, grounds, headline, location, mends_text, verdict_label, versions

_TAGS = {Status.CONTRADICTED: "failure", Status.INCONCLUSIVE: "error"}


def render(run: Run) -> str:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="lemmata", time=f"{run.seconds:.3f}")
    properties = ElementTree.SubElement(suite, "properties")
    for name, value in {"seed": str(run.settings.seed), **versions()}.items():
        ElementTree.SubElement(properties, "property", name=name, value=value)
    for result in run.results:
        claim, place = result.claim, location(result.claim)
        case = _case(suite, result.id, place[0] if place else "lemmata", result.seconds)
        if not result.ok:
            message = f"{headline(result)}, expected {claim.accept if claim.expect == 'true' else claim.expect}"
            _problem(case, result.status, result.verdict, message, explanation(result))
        lines = [verdict_label(result), grounds(result), claim.title, claim.source, claim.show, claim.note]
        lines += [f"{place[0]}:{place[1]}"] if place else []  # the schema has no attribute for it
        lines += [mends_text(claim), *(explanation(result, briefly=True) if result.ok and result.steps else ())]
        ElementTree.SubElement(case, "system-out").text = printable("\n".join(filter(None, lines)))
    for item in run.regressions:
        _problem(_case(suite, item.id, "lock", 0), item.status, item.kind, item.message, list(item.details))
    if run.assurance:
        ElementTree.SubElement(suite, "system-out").text = run.assurance
    for key, path in (("tests", "testcase"), ("failures", "*/failure"), ("errors", "*/error")):
        for element in (root, suite):
            element.set(key, str(len(suite.findall(path))))
    suite.set("skipped", "0")
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _case(suite: ElementTree.Element, name: str, group: str, seconds: float) -> ElementTree.Element:
    return ElementTree.SubElement(
        suite, "testcase", name=one_line(name), classname=one_line(group), time=f"{seconds:.3f}"
    )


def _problem(case: ElementTree.Element, status: Status, kind: str, message: str, lines: list[str]) -> None:
    problem = ElementTree.SubElement(case, _TAGS[status], type=str(kind), message=one_line(message))
    problem.text = printable("\n".join(lines))
