"""The user's own shop in the demo: simulated, with the tracker on every page."""

from highstreet.demo.shop.app import DemoShop, demo_site

__all__ = ["DemoShop", "demo_site"]
