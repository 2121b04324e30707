#!/usr/bin/env python3
"""Show a link model's weights."""

import argparse

from deep_deep import run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="a Q-*.npz file, or a run folder")
parser.add_argument("cdr", nargs="?", help="accepted and not read: a model holds the names of its features")
parser.add_argument("--limit", type=int, default=1000, help="accepted and not used")
parser.add_argument("--top", type=int, default=50, help="weights to show")
parser.add_argument("--save-expl", metavar="FILE", help="also write the weights as JSON")
parser.add_argument("--save-html", metavar="FILE", help="also write them as HTML")
args = parser.parse_args()

files = {"--json": args.save_expl, "--html": args.save_html}
run("explain", args.model, "--top", args.top, *(f"{flag}={path}" for flag, path in files.items() if path))
