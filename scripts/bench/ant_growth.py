"""The colony's own CPU, memory and time to resume on a made-up site, with no HTTP and no parsing.

python scripts/bench/ant_growth.py 10000
"""

import random
import resource
import sys
import tempfile
import time
from pathlib import Path

from crawlers.database import connect, transaction
from crawlers.focus.ants.foraging import Foraging
from crawlers.focus.ants.walks import Habits
from crawlers.focus.learning.topic import Topic

LINKS = 30


def main(pages: int) -> None:
    choose = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        db = connect(Path(folder, "state.sqlite"))

        def opened() -> Foraging:
            foraging = Foraging(db, ["http://site.test/0"], Topic(), Habits(iterations=10**6), lambda *_: 0.0)
            foraging.start()
            return foraging

        foraging, started = opened(), time.process_time()
        for _ in range(pages):
            task = foraging.next_task(lambda host: True)
            assert task
            links = [(f"http://site.test/{choose.randrange(2 * pages)}", "") for _ in range(LINKS)]
            saves = foraging.found(task.url, choose.random() ** 4, links)
            with transaction(db):
                for save in saves:
                    db.executemany(*save)
        spent, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{pages:,} pages, {len(foraging.ground.urls):,} URLs, cycle {foraging.walks.cycle}")
        print(f"{1000 * spent / pages:.2f} CPU ms a page, {peak:.0f} MB")
        started = time.process_time()
        opened()
        print(f"resumed in {time.process_time() - started:.1f} CPU s")


if __name__ == "__main__":
    main(int(sys.argv[1]))
