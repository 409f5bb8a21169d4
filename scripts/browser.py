"""Get a Chromium for the App's tests: from PATH, else from Debian's packages (as root), else from Playwright."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

NAMES = ("chromium", "chromium-browser", "google-chrome")


def find_browser() -> str | None:
    from playwright.sync_api import sync_playwright

    if found := os.environ.get("PEARL_OPS_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None):
        return found
    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    return own if Path(own).exists() else None


if __name__ == "__main__":
    if not find_browser() and shutil.which("apt-get") and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"])
        environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "install", "-qqy", "chromium"], env=environment, stdout=subprocess.DEVNULL)
    if not find_browser():
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])
    if not find_browser():
        sys.exit("The App's tests need Chromium; install it, or set PEARL_OPS_BROWSER to its path.")
