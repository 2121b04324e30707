#!/usr/bin/env python3
"""Write one HTML file for each crawled page, with its links by falling score and the reasons for each."""

import argparse

from deep_deep import run

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="a Q-*.npz file, or a run folder")
parser.add_argument("cdr", help="a crawl's items.jl.gz")
parser.add_argument("folder", help="where to write 0.html, 1.html, ...")
parser.add_argument("--offset", type=int, default=0, help="pages to skip")
parser.add_argument("--limit", type=int, default=100, help="pages to explain")
args = parser.parse_args()

run("explain", args.model, args.cdr, f"--html-folder={args.folder}", "--offset", args.offset, "--limit", args.limit)
