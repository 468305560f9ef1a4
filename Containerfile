# UNTESTED: no container engine has built or run this file. See docs/installing.md.
FROM debian:bookworm-slim AS build
COPY . /src
RUN /src/scripts/package

FROM debian:bookworm-slim
RUN --mount=from=build,source=/src/build-deb,target=/packages \
    apt-get update && \
    apt-get install --yes --no-install-recommends /packages/duly_*.deb ca-certificates && \
    rm -rf /var/lib/apt/lists/* && \
    useradd --uid 1000 --home-dir /var/lib/duly duly && \
    install -d -m 700 -o duly -g duly /var/lib/duly
USER duly
WORKDIR /var/lib/duly
ENV DULY_STORE=/var/lib/duly/duly.db DULY_LISTEN=0.0.0.0:7447
VOLUME /var/lib/duly
EXPOSE 7447
ENTRYPOINT ["duly"]
CMD ["serve", "--start-anyway", "/etc/duly/jobs.yaml"]
