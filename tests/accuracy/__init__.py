"""Measures `prbot why` on generated months of a project, in which the cause of every failure is known.

`causes` draws what can go wrong, `month` plays the project's people, `output` writes each build's log and report,
`replay` puts the builds into the simulated Jenkins and asks, and `scores` counts the answers.
"""
