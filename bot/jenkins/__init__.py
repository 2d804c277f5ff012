"""Jenkins in our own words. python-jenkins's objects and exceptions stop here.

A job is named by its path, such as `team/app/PR-12`. Every call raises `Unavailable` where a retry may help, and
`Refused` where it will not.
"""

from bot.jenkins.catalogue import Catalogue
from bot.jenkins.client import Jenkins, Queue
from bot.jenkins.values import Build, Item, JobState, branch_job

__all__ = ["Build", "Catalogue", "Item", "Jenkins", "JobState", "Queue", "branch_job"]
