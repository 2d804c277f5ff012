# A prbot.yml that behaves as Apache MXNet's bots do. See docs/migrating.md.
names: [mxnet-bot, mxnet-label-bot]  # It answers to both, and teaches the first.

jenkins:
  url: https://jenkins.example.org

repos:
  apache/mxnet:
    committers: [apache/mxnet-committers]  # Besides everyone with write access.
    ci:
      folder: mxnet-validation  # Each multibranch project in it is a job.
    labels:
      allow: anyone  # Protected labels, such as pr-awaiting-merge, still need a committer.
    status_labels: true
    show_logs: always  # Only where Jenkins' logs are public anyway.
