"""Three simulated rivals with known prices. Each is an app for `highstreet.demo.server.Server`."""

from highstreet.demo.rivals.print_shop import PrintShop
from highstreet.demo.rivals.rival import Listing, Rival
from highstreet.demo.rivals.script_shop import ScriptShop
from highstreet.demo.rivals.server_shop import ServerShop

RIVALS = (ServerShop, ScriptShop, PrintShop)

__all__ = ["RIVALS", "Listing", "PrintShop", "Rival", "ScriptShop", "ServerShop"]
