"""The parts of a crawl that its components share. A component takes those that it needs when it is made."""

from dataclasses import dataclass, field
from functools import partial
from typing import Self

from scrapy.crawler import Crawler

from crawlers.core.arguments import Arguments
from crawlers.core.budget import Budget
from crawlers.core.collector import Collector
from crawlers.core.commits import Committer
from crawlers.core.fetch import Fetcher
from crawlers.core.gate import Gate
from crawlers.core.guard import AddressGuard
from crawlers.core.hosts import Hosts
from crawlers.core.lifecycle import Lifecycle
from crawlers.core.memo import Memo
from crawlers.core.reading import Readers
from crawlers.core.requests import RequestTasks
from crawlers.core.response_policy import ResponsePolicy
from crawlers.core.sessions import Sessions
from crawlers.core.setting_values import check_for_crawl
from crawlers.frontier.base import Frontier
from crawlers.runs.writer import RunWriter
from crawlers.sitemaps.links import NamedSitemaps
from crawlers.utils.terminal import tell

_ATTRIBUTE = "forage_services"


@dataclass(frozen=True)
class Services:
    """They are made before the run folder is, so that a mistake in a setting leaves none behind."""

    args: Arguments
    life: Lifecycle
    run: RunWriter
    budget: Budget
    gate: Gate
    guard: AddressGuard
    hosts: Hosts
    policy: ResponsePolicy
    fetcher: Fetcher
    memo: Memo
    requests: RequestTasks
    collector: Collector
    committer: Committer
    readers: Readers
    sitemaps: NamedSitemaps = field(default_factory=NamedSitemaps)

    @property
    def frontier(self) -> Frontier:
        """Once the run is open."""
        return self.collector.frontier

    @classmethod
    def install(cls, crawler: Crawler, args: Arguments, *, silent: bool) -> Self:
        settings, run = crawler.settings, RunWriter()
        check_for_crawl(settings)
        life = Lifecycle(partial(_wake, crawler), _ignore if silent else tell)
        guard = AddressGuard(settings, keeps_routes=args.render)
        gate, hosts, policy = Gate(args, settings), Hosts(life), ResponsePolicy(Sessions(guard, crawler.spidercls))
        requests = RequestTasks(crawler)
        collector = Collector(crawler, gate, requests)
        services = cls(
            args,
            life,
            run,
            Budget(args.max_pages),
            gate,
            guard,
            hosts,
            policy,
            Fetcher(crawler, policy, hosts, life),
            Memo(life),
            requests,
            collector,
            Committer(run, life, collector, lambda: hosts.leases),
            Readers(settings, life),
        )
        setattr(crawler, _ATTRIBUTE, services)
        return services


def services_of(crawler: Crawler) -> Services:
    services: Services = getattr(crawler, _ATTRIBUTE)
    return services


def find_services(crawler: Crawler) -> Services | None:
    """None before the spider is made, and for a spider that is not built on `ForageSpider`."""
    return getattr(crawler, _ATTRIBUTE, None)


def _wake(crawler: Crawler) -> None:
    """Scrapy has no public call for it, and polls its scheduler only every 5 s."""
    engine = crawler.engine
    if engine._slot and engine.scraper.slot:  # else it is still opening, and asks by itself
        engine._slot.nextcall.schedule()


def _ignore(line: str) -> None:
    pass
