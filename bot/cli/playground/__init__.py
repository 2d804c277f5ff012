"""The parts of `prbot demo`.

`stage` sets up the simulators and the `server` between them. `script` or `prompt` acts on the simulators, `thread`
reads back what happened there, and `screen` draws it.
"""
