"""The three forms of `prbot report`: `data` for `--json`, `terminal`, and `page` for `--html`."""
