"""The words that the Review panel shows."""

from pearl_ops.objects.answers import CANNOT_TELL, NONE_OF_THESE, UNSURE

__all__ = ["CANNOT_TELL", "NONE_OF_THESE", "UNSURE"]
