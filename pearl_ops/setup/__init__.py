"""The installation, its database and workers, the App, and the demo's street."""
