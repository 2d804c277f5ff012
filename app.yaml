# App Engine standard. The steps are in docs/deploy-app-engine.md.
runtime: python313
entrypoint: python3 -m bot serve

# The bot works after it has answered a webhook, and only manual scaling keeps an instance running between requests.
instance_class: B1
manual_scaling:
  instances: 1

# The PRBOT_ variables, as env_variables. Git ignores that file.
includes:
  - env.yaml

handlers:
  - url: /.*
    script: auto
    secure: always
