# From the top of the checkout: docker build --file deploy/Dockerfile --tag prbot .
FROM python:3.13-slim AS build
WORKDIR /src
COPY requirements.txt ./
RUN python -m venv /opt/prbot && /opt/prbot/bin/pip install --no-cache-dir --requirement requirements.txt
COPY README.md pyproject.toml ./
COPY bot bot
RUN /opt/prbot/bin/pip install --no-cache-dir --no-deps .

FROM python:3.13-slim
RUN useradd --uid 10001 --user-group --no-create-home --home-dir /var/lib/prbot --shell /usr/sbin/nologin prbot \
    && install --directory --owner prbot --group prbot --mode 700 /var/lib/prbot
COPY --from=build /opt/prbot /opt/prbot
ENV PATH=/opt/prbot/bin:$PATH
USER 10001:10001

# Without PRBOT_DATABASE_URL, the SQLite database is made here.
WORKDIR /var/lib/prbot
VOLUME /var/lib/prbot

EXPOSE 8080
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client, os, sys; c = http.client.HTTPConnection('127.0.0.1', int(os.environ.get('PORT') or 8080)); c.request('GET', '/ready'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["prbot"]
CMD ["serve", "--config", "/etc/prbot/prbot.yml"]
