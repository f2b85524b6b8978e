"""The focused crawl: from a shop's address to its products."""

from highstreet_crawler.spiders.crawl import crawl_shop
from highstreet_crawler.spiders.results import CrawlCounts, CrawlResult, SampledPage, SkippedPage

__all__ = ["CrawlCounts", "CrawlResult", "SampledPage", "SkippedPage", "crawl_shop"]
