# prbot with PostgreSQL. The steps are in docs/deploy-docker.md.
name: prbot

services:
  prbot:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    stop_grace_period: 20s
    depends_on:
      database:
        condition: service_healthy
    ports:
      - 127.0.0.1:8080:8080 # For a proxy on this host, which adds TLS.
    environment:
      PRBOT_DATABASE_URL: postgresql://prbot@database/prbot
      PGPASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - type: bind # prbot.yml and prbot.env, which user 10001 must be able to read.
        source: ./config
        target: /etc/prbot
        read_only: true
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: prbot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image's first-run set-up does not listen on.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=prbot]
      interval: 5s
      start_period: 60s

volumes:
  database:
