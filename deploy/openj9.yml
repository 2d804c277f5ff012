# A prbot.yml for one trigger job that reads the comment itself, modelled on Eclipse OpenJ9's. See docs/migrating.md.
names: [openj9-bot]

jenkins:
  url: https://jenkins.example.org

repos:
  eclipse-openj9/openj9:
    ci:
      allow: committer
      jobs:
        build:  # It declares ghprbCommentBody, and starts a build for each platform that the line names.
          job: PullRequest-OpenJ9
          start: command
          status: false  # Each line asks for different tests, so no one result speaks for the commit.
        line-endings:
          job: PullRequest-LineEndingsCheck-OpenJ9
          status: Line Endings Check
          allow: author  # Only for a job that runs none of the pull request's code.
        copyright:
          job: PullRequest-CopyrightCheck-OpenJ9
          status: Copyright Check
          allow: author
      all: [line-endings, copyright]
      phrases:
        jenkins test *: run ci [build]
        jenkins compile *: run ci [build]
        jenkins line endings check: run ci [line-endings]
        jenkins copyright check: run ci [copyright]
