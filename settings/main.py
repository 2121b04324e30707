"""`forage`: Scrapy's command line with these settings, from any folder."""

import os
import sys


def main() -> None:
    os.environ["SCRAPY_SETTINGS_MODULE"] = "settings"
    from scrapy.cmdline import execute

    execute(sys.argv)


if __name__ == "__main__":
    main()
