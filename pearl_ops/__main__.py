"""``python -m pearl_ops``, which is how torchrun starts it."""

from pearl_ops.cli import main

main()
