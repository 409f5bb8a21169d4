"""Set-up for `make demo` and `make test`."""
