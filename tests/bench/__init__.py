"""`make bench`: times the real `prbot serve`, and a Probot app beside it. The method is in docs/performance.md."""
