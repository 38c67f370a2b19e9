"""What the findings of the three live checks have in common."""


def subject_of(*parts: str) -> str:
    """From the whole to the part, so that an unverified subject is a prefix of every subject that it hides."""
    return " > ".join(parts)
