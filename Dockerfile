# Not BUILD_FROM: some Supervisors pass an Alpine image under that name, and LiteRT has no wheel for it.
ARG BASE=docker.io/library/debian:12.11-slim

FROM ${BASE} AS python
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates libasound2-data python3 \
 && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/hub/bin:$PATH INSENSION_MODELS=/opt/hub/models

FROM python AS build
RUN apt-get update && apt-get install -y --no-install-recommends python3-venv && python3 -m venv /opt/hub
COPY requirements/image.txt /source/
RUN pip install --no-cache-dir --only-binary :all: --no-deps -r /source/image.txt
COPY pyproject.toml README.md LICENSE /source/
COPY insension_hub /source/insension_hub
COPY blueprints /source/blueprints
# Model files put in /offline are checked by the same hashes, and then not downloaded.
RUN pip install --no-cache-dir --no-deps /source && mkdir -p /offline && insension-hub models fetch --from /offline

FROM python
COPY --from=build /opt/hub /opt/hub
ARG BUILD_VERSION BUILD_ARCH
LABEL io.hass.type=addon io.hass.version=${BUILD_VERSION} io.hass.arch=${BUILD_ARCH}
WORKDIR /data
CMD ["insension-hub", "run"]
