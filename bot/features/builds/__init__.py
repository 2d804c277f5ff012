"""Starting, stopping and watching a pull request's builds."""
