# Any Debian-like image will do that has Python 3.11 with venv, and SQLite 3.37. See docs/container.md.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
COPY pyproject.toml README.md /source/
COPY sidecar /source/sidecar
COPY systemd /source/systemd
COPY wordpress /source/wordpress
RUN python3 -m venv /opt/woo-sidecar && /opt/woo-sidecar/bin/pip install --no-cache-dir /source

FROM ${BASE}
COPY --from=build /opt/woo-sidecar /opt/woo-sidecar
RUN ln -s /opt/woo-sidecar/bin/woo-sidecar /usr/local/bin/woo-sidecar \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin woo-sidecar \
    && install -d -m 700 -o woo-sidecar -g woo-sidecar /data

# The database, its daily backups and any sidecar.toml are all here.
VOLUME /data
WORKDIR /data
USER 10001:10001
ENV WOO_SIDECAR_LISTEN=0.0.0.0:8787
EXPOSE 8787

# /healthz answers 503 when something is wrong, and that ends this with an error.
HEALTHCHECK --interval=60s --timeout=10s --start-period=60s CMD ["python3", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['WOO_SIDECAR_LISTEN'].rpartition(':')[2])); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]

ENTRYPOINT ["woo-sidecar"]
CMD ["serve"]
