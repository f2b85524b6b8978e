"""One module for each command or group of commands.

Each defines `app`, a Typer application, and imports heavy or optional packages inside its functions, so that
`highstreet --help` is quick and works with any extra missing.
"""
