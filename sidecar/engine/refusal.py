"""What a person's request ends in when it cannot be carried out."""


class NotPossible(Exception):
    """Says why, in words for the person who asked."""
