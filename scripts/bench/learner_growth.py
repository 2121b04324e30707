"""Do the learner's CPU a page and memory stay level as a crawl grows, on one host and on very many?

    python scripts/bench/learner_growth.py --pages 100000 --hosts 50000

The real policy walks an endless made-up web, in which each page has 10 menu links and 10 new ones. No HTTP, no disk.
"""

import argparse
import random
import resource
import time

from saved_sites import SavedLink

from crawlers.focus.learning.policy import Policy
from crawlers.focus.learning.sightings import sight
from crawlers.focus.learning.topic import Topic
from crawlers.focus.learning.tuning import Tuning
from crawlers.focus.tables import Step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--pages", type=int, default=20_000)
    parser.add_argument("--hosts", type=int, default=1)
    args = parser.parse_args()

    rng, policy = random.Random(1), Policy(Topic(["volcano", "lava"]), Tuning())
    words = ["".join(rng.choices("aeioulmnrstv", k=6)) for _ in range(3000)]

    def link(name: object) -> SavedLink:
        folder, anchor = rng.choice(words[:20]), " ".join(rng.sample(words, 2))
        url = f"http://host{rng.randrange(args.hosts)}.test/{folder}/{name}"
        return SavedLink(url, anchor, "", " ".join(rng.sample(words, 4)), "ul li a")

    menu, url, began, part = [link(f"menu{number}") for number in range(10)], "http://host0.test/", 0.0, args.pages // 5
    for page in range(1, args.pages + 1):
        links = menu + [link(f"{page}-{number}") for number in range(10)]
        sightings, _ = sight(policy.table, ((link.url, link) for link in links), lambda url: "menu" not in url)
        policy.learn(Step(url, url, 1, float(words[0] in url), "Title", sightings))
        policy.tidy()
        chosen = policy.choose(lambda host: True)
        assert chosen
        url = chosen.url
        if page % part == 0:
            peak, now = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, time.process_time()
            print(f"{page:8,} pages {(now - began) / part * 1000:6.2f} CPU ms a page {peak:5.0f} MB", flush=True)
            began = now
    saved = policy.save()
    began = time.process_time()
    Policy(policy.topic, policy.tuning).restore(saved)
    print(f"{len(saved) / 1e6:.0f} MB of saved state restored in {time.process_time() - began:.2f} CPU s")


if __name__ == "__main__":
    main()
