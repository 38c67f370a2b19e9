"""A finding as the hooks word it, in lines that editors and `grep` can read. The caller escapes them."""

from driftgate.core.finding import Finding


def terse(finding: Finding) -> tuple[str, str]:
    return headline(finding) + f" ({finding.evidence})" * bool(finding.evidence), f"    fix: {finding.remedy}"


def headline(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line or 1}: " if finding.path else ""
    return f"{place}{finding.check} {qualified(finding, finding.message)}"


def qualified(finding: Finding, text: str) -> str:
    return ": ".join(filter(None, ["could not verify" if finding.level == "unverified" else "", text]))
