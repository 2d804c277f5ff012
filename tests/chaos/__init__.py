"""The chaos run: real `prbot serve` processes, killed at random, between a GitHub and a Jenkins that keep failing.

`people` gives the commands and says what each must do, `weather` makes the trouble, and `run` joins them. Nothing here
imports the bot or reads its database: the verdict rests on what the simulators saw.
"""
